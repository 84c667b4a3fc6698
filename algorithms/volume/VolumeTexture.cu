#include <limits>

#include "algorithms/color/SampleColors.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/volume/VolumeTexture.h"

#ifdef __CUDACC__
#include "algorithms/volume/CudaTexture.cuh"
#endif

namespace inventor_cuda::algorithms {
namespace {

constexpr int smallCell = 4;
constexpr int largeCell = 8;

/// A source loads in one step and converts in another, so that a thread can have several loads under way.
struct AnySource {
  using Texel = float;

  PORTABLE float load(std::int64_t index) const {
    float level = -INFINITY;
    NO_UNROLL
    for (int component = first; component < first + count && !std::isnan(level); ++component) {
      const float own = scale.finiteAt(values, index * stride + component);
      level = level > own ? level : own;
    }
    return level;
  }
  static PORTABLE float levelOf(float level) { return level; }
  static PORTABLE float texelOf(float level) { return level; }

  ElementReader values;
  ValueScale scale;
  int stride;
  int first;
  int count;
};

struct LabelSource {
  using Texel = std::uint8_t;

  PORTABLE std::uint8_t load(std::int64_t index) const { return labelAt(labels, index) != 0 ? 255 : 0; }
  static PORTABLE float levelOf(std::uint8_t texel) { return texel != 0 ? 1 : 0; }
  static PORTABLE std::uint8_t texelOf(std::uint8_t texel) { return texel; }

  LabelReader labels;
  float low = 0;
  float factor = 1.0F / 255;
};

template <class T>
struct LinearSource {
  using Texel =
      std::conditional_t<sizeof(T) == 4, float, std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint8_t>>;

  PORTABLE T load(std::int64_t index) const { return values[index * stride]; }

  PORTABLE float levelOf(T value) const {
    const auto number = static_cast<float>(value);
    constexpr float farthest = ValueScale::farthestLevel;
    return std::isfinite(number) ? clamped((number - low) * factor, -farthest, farthest) : NAN;
  }

  PORTABLE Texel texelOf(T value) const {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<Texel>(value - std::numeric_limits<T>::lowest());
    } else {
      return levelOf(value);
    }
  }

  const T* values;
  int stride;
  float low;
  float factor;
};

bool isReadLinearly(ElementType type, const ValueScale& scale, int count) {
  // A GPU interpolates 16 bits to 16 bits, which would leave a mask with no values between its two.
  return count == 1 && scale.suitsFloat && (sizeOf(type) != 2 || scale.factor < 1.0 / 256);
}

template <class Visitor>
void visitSource(const ConstArrayView& volume, const ValueScale& scale, int first, int count, const Visitor& visitor) {
  const int stride = volume.layout.components;
  visitType(volume.layout.type, [&](auto tag) {
    using T = typename decltype(tag)::Type;
    if constexpr (sizeof(T) <= 2 || std::is_same_v<T, float>) {
      if (isReadLinearly(volume.layout.type, scale, count)) {
        return visitor(
            LinearSource<T>{static_cast<const T*>(volume.data) + first, stride, scale.floatLow, scale.floatFactor});
      }
    }
    visitor(AnySource{ElementReader(volume), scale, stride, first, count});
  });
}

/// `levels` and `ranges` are at the part's origin.
template <class Source>
void copyOnHost(const Source& source, const VolumeTexture::Part& part, const CellGrid& grid, float* levels,
                LevelRange* ranges) {
  const Dimensions& size = part.samples.layout.dimensions;
  const auto cellsAlong = [&](int axis) { return divideRoundingUp<std::int64_t>(size[axis], grid.side); };
  const std::int64_t rows = cellsAlong(1);
#pragma omp parallel for
  for (std::int64_t cellRow = 0; cellRow < rows * cellsAlong(2); ++cellRow) {
    LevelRange* const row = ranges + grid.indexOf(0, cellRow % rows, cellRow / rows);
    std::fill_n(row, cellsAlong(0), LevelRange{});
    for (int line = 0; line < grid.side * grid.side; ++line) {
      const std::int64_t y = cellRow % rows * grid.side + line % grid.side;
      const std::int64_t z = cellRow / rows * grid.side + line / grid.side;
      if (y >= size[1] || z >= size[2]) continue;
      const std::int64_t first = (z * size[1] + y) * size[0];
      float* const written = levels + (z * part.whole[1] + y) * part.whole[0];
      const int shift = std::countr_zero<unsigned>(grid.side);
      for (std::int64_t x = 0; x < size[0]; ++x) {
        const float level = written[x] = source.levelOf(source.load(first + x));
        row[x >> shift].include(level, level);
      }
    }
  }
}

#ifdef __CUDACC__
constexpr int copyThreads = 128;

/// A block takes a row of cells, and a thread the samples in it that have one x.
template <int side, class Source>
__global__ void __launch_bounds__(copyThreads)
    copyKernel(const Source source, Int3 size, Int3 origin, const CellGrid grid, cudaSurfaceObject_t surface,
               LevelRange* ranges) {
  using Texel = typename Source::Texel;
  const int x = blockIdx.x * copyThreads + threadIdx.x;
  const int firstY = blockIdx.y * side;
  const int firstZ = blockIdx.z * side;
  LevelRange range;
  for (int z = firstZ; x < size.x && z < min(firstZ + side, size.z); ++z) {
    decltype(source.load(0)) values[side];
    UNROLL
    for (int row = 0; row < side; ++row) {
      values[row] = source.load((std::int64_t{z} * size.y + min(firstY + row, size.y - 1)) * size.x + x);
    }
    UNROLL
    for (int row = 0; row < side; ++row) {
      const float level = source.levelOf(values[row]);
      range.include(level, level);
      if (firstY + row < size.y)
        surf3Dwrite(source.texelOf(values[row]), surface, (origin.x + x) * sizeof(Texel), origin.y + firstY + row,
                    origin.z + z);
    }
  }
  UNROLL
  for (int lanes = 1; lanes < side; lanes *= 2) {
    range.include(__shfl_xor_sync(~0U, range.least, lanes), __shfl_xor_sync(~0U, range.most, lanes));
  }
  if (x < size.x && x % side == 0) ranges[grid.indexOf(x / side, blockIdx.y, blockIdx.z)] = range;
}

template <class Source>
void copyOnCuda(Stream stream, const Source& source, const VolumeTexture::Part& where, const CellGrid& grid,
                std::shared_ptr<CudaTexture>& texture, LevelRange* ranges, LevelReader& reader) {
  const Dimensions& part = where.samples.layout.dimensions;
  const Dimensions& size = where.whole;
  const auto toInt3 = [](const Dimensions& all) { return Vector3<std::int64_t>{all[0], all[1], all[2]}.as<int>(); };
  using Texel = typename Source::Texel;
  if (!texture || !texture->suits(stream.context(), size, sizeof(Texel))) {
    texture.reset();
    texture = std::make_shared<CudaTexture>(stream.context(), size, sizeof(Texel));
  }
  launch(stream, grid.side == smallCell ? copyKernel<smallCell, Source> : copyKernel<largeCell, Source>,
         dim3(divideRoundingUp<std::int64_t>(part[0], copyThreads), divideRoundingUp<std::int64_t>(part[1], grid.side),
              divideRoundingUp<std::int64_t>(part[2], grid.side)),
         copyThreads, source, toInt3(part), toInt3(where.origin), grid, texture->surface(), ranges);
  reader.texture = texture->texture();
  if constexpr (std::is_integral_v<Texel>) {
    reader.gain = source.factor * std::numeric_limits<Texel>::max();
    reader.bias = (std::numeric_limits<decltype(source.load(0))>::lowest() - source.low) * source.factor;
  }
}
#endif

struct ReadLevel {
  PORTABLE void operator()(std::int64_t index) const {
    const Float3 place = start + step * static_cast<float>(index);
    result[index] = levels.at(pages ? pages->find(place, 0, false).inAtlas(place) : place);
  }

  LevelReader levels;
  const PageTable* pages;
  Float3 start;
  Float3 step;
  float* result;
};

}  // namespace

template <class Source>
void VolumeTexture::copyFrom(Stream stream, const Source& source, const Part& part) {
  const Dimensions& size = part.whole;
  const auto [x, y, z] = part.origin;
  const std::int64_t samples = size[0] * size[1] * size[2];
  // Small cells fit more tightly around what is visible, but cost more to update.
  grid_.side = samples <= 1 << 25 ? smallCell : largeCell;
  for (int axis = 0; axis < 3; ++axis) grid_.count[axis] = divideRoundingUp<std::int64_t>(size[axis], grid_.side);
  reader_ = {.rowLength = size[0],
             .sliceLength = size[0] * size[1],
             .last = Vector3<std::int64_t>{size[0] - 1, size[1] - 1, size[2] - 1}.as<float>()};
  LevelRange* const ranges = ranges_.reserveFor<LevelRange>(stream.context(), grid_.total()) +
                             grid_.indexOf(x / grid_.side, y / grid_.side, z / grid_.side);
#ifdef __CUDACC__
  if (!stream.isHost()) return copyOnCuda(stream, source, part, grid_, texture_, ranges, reader_);
#endif
  auto* const levels = hostLevels_.reserveFor<float>(stream.context(), samples);
  copyOnHost(source, part, grid_, levels + z * reader_.sliceLength + y * reader_.rowLength + x, ranges);
  reader_.memory = levels;
}

std::size_t VolumeTexture::texelBytes(ElementType type, const ValueScale& scale, int count, bool isHost) {
  if (isHost) return sizeof(float);
  return count == 0 ? 1 : sizeOf(type) <= 2 && isReadLinearly(type, scale, count) ? sizeOf(type) : sizeof(float);
}

void VolumeTexture::copy(Stream stream, const Part& part, const ValueScale& scale, int first, int count) {
  visitSource(part.samples, scale, first, count, [&](const auto& source) { this->copyFrom(stream, source, part); });
}

void VolumeTexture::copyLabels(Stream stream, const Part& labels) {
  copyFrom(stream, LabelSource{LabelReader(labels.samples)}, labels);
}

void readLevels(Stream stream, const LevelReader& levels, const PageTable* pages, Float3 start, Float3 step,
                std::int64_t count, float* host) {
  Buffer result;
  forEachIndex(stream, count, ReadLevel{levels, pages, start, step, result.reserveFor<float>(stream.context(), count)});
  stream.download(host, result.data(), count * sizeof(float));
}

}  // namespace inventor_cuda::algorithms
