#pragma once

#include <span>
#include <vector>

#include "algorithms/segment/Components.h"
#include "algorithms/segment/Distance.h"

namespace inventor_cuda::algorithms {

struct WatershedRule {
  Connectivity connectivity = Connectivity::FACE;
  /// Without seeds, a minimum counts if it is deeper than this.
  float depth = 1;
  /// Without a landscape, the sample spacing for the mask's distance transform.
  std::array<double, 3> spacing{1, 1, 1};
};

/// Arrays of the same size, with one component. Each may be absent (null data), but a landscape or a mask is required.
struct WatershedInputs {
  ConstArrayView landscape;
  ConstArrayView seeds;  ///< UINT32.
  ConstArrayView mask;
};

/// The basins that a flood from the seeds would give, found with no queue of priorities:
///
/// 1. Borůvka's contraction finds the level at which the flood reaches each sample, in a few rounds.
/// 2. A breadth-first search finds how far each sample of a plateau of that level is from its shore.
/// 3. Each sample follows the neighbour that the flood reaches first.
///
/// None of these depends on the order of the threads. Only the samples of the mask take memory and time.
class Basins {
 public:
  /// For a mask of at most so many samples.
  static std::size_t workBytes(const Dimensions& size, std::int64_t maskSamples = INT64_MAX);

  /// `result` is UINT32, and serves as a work area. Waits for the device.
  void find(Stream stream, const WatershedRule& rule, const WatershedInputs& inputs, const ArrayView& result);

  /// Without seeds: the first sample of each basin's minimum. The basins are numbered in this order.
  std::vector<std::int64_t> firstSamples(Stream stream);
  /// If `numbers` is not empty, it gives each basin's label.
  void write(Stream stream, const ArrayView& result, std::span<const std::uint32_t> numbers = {});

 private:
  struct Graph;

  Graph graph() const;

  Connectivity connectivity_ = Connectivity::FACE;
  const std::uint32_t* seeds_ = nullptr;
  std::int64_t nodeCount_ = 0;
  std::int64_t basinCount_ = 0;
  DistanceWorkspace distance_;
  Buffer nodeEnds_;
  Buffer nodes_;
  Buffer counter_;
  Buffer scratch_;
};

}  // namespace inventor_cuda::algorithms
