#pragma once

#include <span>
#include <vector>

#include "algorithms/segment/BitMask.h"

namespace inventor_cuda::algorithms {

/// Neighbours may differ along one axis (FACE), up to two (EDGE) or all three (CORNER).
enum class Connectivity { FACE, EDGE, CORNER };

/// For each axis, whether its start and its end count as the array's border.
using Sides = std::array<std::array<bool, 2>, 3>;

/// Both sides of each axis that is longer than 1, or of x if there is no such axis.
inline Sides sidesOf(const Dimensions& size) {
  const auto both = [](bool counts) { return std::array{counts, counts}; };
  return {both(size[0] > 1 || size[1] * size[2] == 1), both(size[1] > 1), both(size[2] > 1)};
}

/// Which samples make objects, and which objects count.
struct ObjectRule {
  static constexpr std::uint32_t largestMinSize = 1'000'000'000;
  /// A flag in an object's weight. The other bits count its samples, until they reach `minSize`.
  static constexpr std::uint32_t onBorder = 1U << 31;

  /// Selects the objects of the background that touch no side of the array.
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

  /// Returns each object's weight, on the device. A shared first slice is counted by the previous slab instead.
  std::uint32_t* weigh(Stream stream, const ObjectRule& rule, const Sides& border, bool sharesSlice);
  /// The object of each run of a slice.
  std::vector<std::uint32_t> objectsIn(Stream stream, std::int64_t slice) const;

  /// Drops the objects that the rule does not keep, and renumbers the others without gaps.
  void dropUnwanted(Stream stream, const ObjectRule& rule, const Sides& border);
  /// Gives each object a new number. The number 0 drops the object.
  void renumber(Stream stream, std::span<const std::uint32_t> numbers);

  /// Writes UINT32 labels, for as many slices as the result has. For objects of the background it writes a mask of any
  /// type instead, in which the kept objects are filled in.
  void write(Stream stream, const ObjectRule& rule, const ArrayView& result, std::int64_t firstSlice = 0);

 private:
  BitMask bits_;
  Buffer runEnds_;
  Buffer objects_;  ///< The object of each run.
  Buffer table_;    ///< The runs' parents, and then a number for each object.
  Buffer scratch_;
  std::int64_t runCount_ = 0;
  std::uint32_t count_ = 0;
};

}  // namespace inventor_cuda::algorithms
