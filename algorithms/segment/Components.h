#pragma once

#include <span>
#include <vector>

#include "algorithms/segment/BitMask.h"

namespace inventor_cuda::algorithms {

/// Along how many axes at once a neighbour may differ, less one.
enum class Connectivity { FACE, EDGE, CORNER };

/// For each axis, whether its start and its end count.
using Sides = std::array<std::array<bool, 2>, 3>;

/// Those of the axes that are longer than 1, or of x if none is.
inline Sides sidesOf(const Dimensions& size) {
  const auto both = [](bool counts) { return std::array{counts, counts}; };
  return {both(size[0] > 1 || size[1] * size[2] == 1), both(size[1] > 1), both(size[2] > 1)};
}

/// Which samples make objects, and which objects count.
struct ObjectRule {
  static constexpr std::uint32_t largestMinSize = 1'000'000'000;
  /// In a weight, whose other bits count samples until there are enough.
  static constexpr std::uint32_t onBorder = 1U << 31;

  /// The background's objects that no side of the array opens.
  static ObjectRule holes() { return {.clearsBorder = true, .isOfBackground = true}; }

  bool keepsAll() const { return minSize <= 1 && !clearsBorder; }
  PORTABLE bool keeps(std::uint32_t weight) const { return weight >= minSize && weight < onBorder; }

  Connectivity connectivity = Connectivity::FACE;
  std::uint32_t minSize = 0;
  bool clearsBorder = false;
  bool isOfBackground = false;
};

/// The connected objects of a mask, numbered from 1 by their first samples. It joins runs of packed bits along x, so
/// only the packing and the writing touch every sample.
class Components {
 public:
  static std::size_t workBytes(const Dimensions& size);

  /// Finds all objects, whether or not the rule keeps them. Waits for the device.
  void find(Stream stream, const ConstArrayView& mask, const ObjectRule& rule);
  std::uint32_t count() const { return count_; }

  /// Of each object, on the device. A shared first slice is left to the slab before.
  std::uint32_t* weigh(Stream stream, const ObjectRule& rule, const Sides& border, bool sharesSlice);
  /// The object of each run of a slice.
  std::vector<std::uint32_t> objectsIn(Stream stream, std::int64_t slice) const;

  /// Leaves no gaps in the numbers.
  void dropUnwanted(Stream stream, const ObjectRule& rule, const Sides& border);
  /// Takes a number for each object. 0 drops it.
  void renumber(Stream stream, std::span<const std::uint32_t> numbers);

  /// UINT32 labels, for as many slices as the result has. For objects of the background it is a mask of any type,
  /// with those that are left filled in.
  void write(Stream stream, const ObjectRule& rule, const ArrayView& result, std::int64_t firstSlice = 0);

 private:
  BitMask bits_;
  Buffer runEnds_;
  Buffer objects_;  ///< Of each run.
  Buffer table_;    ///< The runs' parents, and then a number for each object.
  Buffer scratch_;
  std::int64_t runCount_ = 0;
  std::uint32_t count_ = 0;
};

}  // namespace inventor_cuda::algorithms
