#include "inventor_cuda/formats/samples/StoredArray.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "interop/Text.h"

namespace inventor_cuda {
namespace {

using Role = StoredAxis::Role;

/// Where one frame's elements lie among the stored ones.
struct Placement {
  std::int64_t first = 0;
  std::int64_t span = 1;  ///< From the first to the last.
  std::array<std::int64_t, Role::FRAME> strides{};
  bool isInOrder = true;
};

Placement placementOf(const StoredArray& stored, std::int64_t frame, std::int64_t channel) {
  Placement placement;
  std::int64_t stride = 1;
  int lastRank = 0;
  for (const auto [role, length, holdsChannels] : stored.axes) {
    if (length == 1) continue;
    const int rank = role == Role::COMPONENT ? 0 : std::min(role, Role::FRAME) + 1;
    placement.isInOrder &= rank >= lastRank;
    lastRank = rank;
    if (role == Role::FRAME) {
      placement.first += frame % length * stride;
      frame /= length;
    } else if (role == Role::CHANNEL) {
      placement.first += channel * stride;
    } else {
      placement.strides[role] = stride;
      placement.span += (length - 1) * stride;
    }
    stride *= length;
  }
  return placement;
}

template <std::size_t elementBytes>
void gatherOfSize(const char* source, const Placement& placement, const Layout& layout, char* result) {
  // Cubes that fit the cache keep a transposition from fetching a line for every element.
  constexpr std::int64_t edge = 16;
  const Dimensions size = layout.dimensions;
  const auto strides = placement.strides;
  const int components = layout.components;
  const auto copyCube = [=](std::int64_t x0, std::int64_t y0, std::int64_t z0) {
    for (std::int64_t z = z0; z < std::min(z0 + edge, size[2]); ++z) {
      for (std::int64_t y = y0; y < std::min(y0 + edge, size[1]); ++y) {
        char* out = result + ((z * size[1] + y) * size[0] + x0) * components * elementBytes;
        for (std::int64_t x = x0; x < std::min(x0 + edge, size[0]); ++x) {
          const std::int64_t sample = x * strides[0] + y * strides[1] + z * strides[2];
          for (int component = 0; component < components; ++component, out += elementBytes)
            std::memcpy(out, source + (sample + component * strides[3]) * elementBytes, elementBytes);
        }
      }
    }
  };
#pragma omp parallel for collapse(3) if (layout.sampleCount() > 1 << 16)
  for (std::int64_t z = 0; z < size[2]; z += edge) {
    for (std::int64_t y = 0; y < size[1]; y += edge) {
      for (std::int64_t x = 0; x < size[0]; x += edge) copyCube(x, y, z);
    }
  }
}

/// `source` is the frame's first element.
void gather(const char* source, std::size_t elementBytes, const Placement& placement, HostArray& result) {
  if (placement.isInOrder) {
    std::memcpy(result.bytes(), source, placement.span * elementBytes);
    return;
  }
  const auto gatherer = elementBytes == 1   ? gatherOfSize<1>
                        : elementBytes == 2 ? gatherOfSize<2>
                        : elementBytes == 3 ? gatherOfSize<3>
                        : elementBytes == 4 ? gatherOfSize<4>
                        : elementBytes == 8 ? gatherOfSize<8>
                                            : gatherOfSize<16>;
  gatherer(source, placement, result.layout, result.bytes());
}

bool isWorthKeeping(const Reading& reading, const Input& source, const StoredArray& stored, bool isInOrder) {
  if (!reading.allFrames || !reading.options.frame || stored.frameCount() == 1) return false;
  if (reading.allFrames->bytes.data()) return true;
  return (source.isCompressed() || !isInOrder) && stored.byteCount() < hostContext()->freeMemory() / 4;
}

HostArray readSamples(Reading& reading, Input& source, const StoredArray& stored, std::int64_t frame) {
  const Layout layout = stored.layout();
  const std::size_t allBytes = stored.byteCount();
  const std::string origin =
      concat(reading.openedFiles, allBytes, ' ', reading.options.offset, ' ', reading.options.array);
  if (reading.allFrames && reading.allFrames->source != origin) *reading.allFrames = KeptFrames();
  if (!reading.allFrames || !reading.allFrames->bytes.data()) source.probe(allBytes);
  HostArray array(layout);
  if (allBytes == 0) return array;

  const Placement placement = placementOf(stored, frame, reading.options.channel.value_or(0));
  const std::size_t before = placement.first * stored.type.bytes;
  const std::size_t spanBytes = placement.span * stored.type.bytes;
  if (isWorthKeeping(reading, source, stored, placement.isInOrder)) {
    if (!reading.allFrames->bytes.data()) {
      Buffer all;
      source.read(all.reserve(*hostContext(), allBytes), allBytes);
      if (stored.endsFile) reading.finish(source);
      *reading.allFrames = {std::move(all), origin};
    }
    gather(static_cast<const char*>(reading.allFrames->bytes.data()) + before, stored.type.bytes, placement, array);
  } else {
    Buffer unordered;
    source.skip(before);
    source.read(placement.isInOrder ? array.bytes() : unordered.reserve(*hostContext(), spanBytes), spanBytes);
    source.skip(allBytes - before - spanBytes);
    if (stored.endsFile) reading.finish(source);
    if (!placement.isInOrder) gather(static_cast<const char*>(unordered.data()), stored.type.bytes, placement, array);
  }
  decodeElements(array, stored.type, reading.facts);
  return array;
}

}  // namespace

std::size_t StoredArray::byteCount() const {
  // A zero counts as one, so that no partial product overflows either. The widened elements must fit too.
  std::int64_t bound = 2 * static_cast<std::int64_t>(type.bytes);
  std::size_t bytes = type.bytes;
  for (const StoredAxis& axis : axes) {
    if (axis.length < 0) throw Error(concat("its header gives the negative size ", axis.length));
    if (__builtin_mul_overflow(bound, std::max<std::int64_t>(axis.length, 1), &bound))
      throw Error("the size in its header is too large: the bytes overflow 64 bits");
    bytes *= static_cast<std::size_t>(axis.length);
  }
  return bytes;
}

std::int64_t StoredArray::frameCount() const {
  byteCount();
  std::int64_t count = 1;
  for (const StoredAxis& axis : axes) count *= axis.role == Role::FRAME ? axis.length : 1;
  return count;
}

Layout StoredArray::layout() const {
  byteCount();
  const std::optional<ElementType> element = type.widened();
  if (!element) throw Error(concat("numbers of ", 8 * type.bytes, " bits are not supported for its kind of sample"));
  Layout result{*element, {1, 1, 1}, 1, matrix, description};
  for (const auto [role, length, holdsChannels] : axes) {
    if (role == Role::COMPONENT) result.components = static_cast<int>(length);
    if (role < Role::COMPONENT) result.dimensions[role] = length;
  }
  return result;
}

void StoredArray::chooseChannel(Reading& reading) {
  const auto axis =
      std::ranges::find_if(axes, [](const StoredAxis& one) { return one.holdsChannels && one.length > 1; });
  if (axis != axes.end() && reading.chooseChannel(axis->length)) axis->role = Role::CHANNEL;
}

Source sourceOf(Reading& reading, StoredArray stored, std::function<std::shared_ptr<Input>()> openData) {
  stored.chooseChannel(reading);
  const Layout layout = stored.layout();
  const std::int64_t frame = reading.chooseFrame(stored.frameCount());
  return {layout, [&reading, stored, frame, openData = std::move(openData)] {
            return readSamples(reading, openData ? *openData() : *reading.input, stored, frame);
          }};
}

void setSpacing(Matrix& matrix, int axis, double step) { matrix[axis][axis] = std::isnormal(step) ? step : 1; }

bool isUsable(const Matrix& matrix) {
  const auto isFinite = [](const auto& row) {
    return std::ranges::all_of(row, [](double number) { return std::isfinite(number); });
  };
  return std::ranges::all_of(matrix, isFinite) && std::isnormal(Layout{.matrix = matrix}.signedSampleVolume());
}

}  // namespace inventor_cuda
