#pragma once

#include <cstdint>
#include <memory>

#include "algorithms/bricks/PageTable.h"
#include "algorithms/color/ValueScale.h"
#include "algorithms/mesh/Vectors.h"
#include "interop/Buffer.h"

namespace inventor_cuda::algorithms {

/// A level is a sample's value, scaled so that the colour map's range goes from 0 to 1.
/// This interpolates levels at any place among the samples, which lie at whole numbers. Next to a NaN it gives NaN.
struct LevelReader {
  PORTABLE float at(Float3 place) const {
#ifdef __CUDA_ARCH__
    return tex3D<float>(texture, place.x + 0.5F, place.y + 0.5F, place.z + 0.5F) * gain + bias;
#else
    const Float3 inside{clamped(place.x, 0.0F, last.x), clamped(place.y, 0.0F, last.y), clamped(place.z, 0.0F, last.z)};
    const Int3 below = inside.as<int>();
    const Float3 weight = inside - below.as<float>();
    const float* const first = memory + below.x + below.y * rowLength + below.z * sliceLength;
    const std::int64_t x = weight.x > 0 ? 1 : 0;
    const std::int64_t y = weight.y > 0 ? rowLength : 0;
    const std::int64_t z = weight.z > 0 ? sliceLength : 0;
    const auto mix = [](float from, float to, float share) { return from + (to - from) * share; };
    const auto inRow = [&](const float* row) { return mix(row[0], row[x], weight.x); };
    const auto inSlice = [&](const float* slice) { return mix(inRow(slice), inRow(slice + y), weight.y); };
    return mix(inSlice(first), inSlice(first + z), weight.z) * gain + bias;
#endif
  }

  std::uint64_t texture = 0;
  float gain = 1;
  float bias = 0;
  const float* memory = nullptr;
  std::int64_t rowLength = 0;
  std::int64_t sliceLength = 0;
  Float3 last{};  ///< The place of the last sample.
};

/// The least and the greatest of some levels, NaN apart.
struct alignas(8) LevelRange {
  PORTABLE void include(float low, float high) {
    least = lesserOf(least, low);
    most = greaterOf(most, high);
  }

  float least = INFINITY;
  float most = -INFINITY;
};

/// Takes the levels of one linear scale to those of another.
struct Rescaling {
  bool operator==(const Rescaling&) const = default;

  LevelReader of(LevelReader reader) const {
    reader.bias = reader.bias * gain + bias;
    reader.gain *= gain;
    return reader;
  }

  float gain = 1;
  float bias = 0;
};

/// Cubes of samples.
struct CellGrid {
  PORTABLE std::int64_t indexOf(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return (z * count[1] + y) * count[0] + x;
  }
  PORTABLE int indexOf(Int3 cell) const {
    return (cell.z * static_cast<int>(count[1]) + cell.y) * static_cast<int>(count[0]) + cell.x;
  }
  std::int64_t total() const { return count[0] * count[1] * count[2]; }

  int side = 0;
  Dimensions count{};
};

class CudaTexture;

/// A copy of a volume that rays can sample: a 3D texture on a GPU, where 8 and 16 bits stay as small as they are.
class VolumeTexture {
 public:
  /// A volume, or one brick of an atlas.
  struct Part {
    ConstArrayView samples;
    Dimensions origin{};  ///< In multiples of `alignment`, like a brick's sides.
    Dimensions whole = samples.layout.dimensions;
  };
  static constexpr int alignment = 8;
  /// The longest side of a 3D texture on current GPUs.
  static constexpr std::int64_t longestSide = 16384;

  /// The bytes of one sample of the copy. A `count` of 0 stands for labels.
  static std::size_t texelBytes(ElementType type, const ValueScale& scale, int count, bool isHost);
  /// About what a copy of all components takes.
  static std::size_t bytesFor(const Layout& layout, bool isHost) {
    return layout.elementCount() * (isHost || sizeOf(layout.type) > 2 ? 4 : sizeOf(layout.type)) +
           layout.elementCount() / 32;
  }

  /// Takes the greatest level of `count` components. Neither the volume nor the scale is empty.
  void copy(Stream stream, const Part& part, const ValueScale& scale, int first, int count = 1);
  /// The level is 0 in the background, and 1 in every label.
  void copyLabels(Stream stream, const Part& labels);

  const LevelReader& reader() const { return reader_; }
  const CellGrid& grid() const { return grid_; }
  /// The range of levels among each cell's own samples.
  const LevelRange* ranges() const { return static_cast<const LevelRange*>(ranges_.data()); }

 private:
  template <class Source>
  void copyFrom(Stream stream, const Source& source, const Part& part);

  LevelReader reader_;
  CellGrid grid_;
  Buffer ranges_;
  Buffer hostLevels_;
  std::shared_ptr<CudaTexture> texture_;
};

/// Writes the levels at `count` places on a line to the host. `pages` may be null. Waits for the device.
void readLevels(Stream stream, const LevelReader& levels, const PageTable* pages, Float3 start, Float3 step,
                std::int64_t count, float* host);

}  // namespace inventor_cuda::algorithms
