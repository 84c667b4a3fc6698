#include <cstring>

#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/extract/Extract.h"

namespace inventor_cuda::algorithms {
namespace {

template <class T>
struct Extract {
  /// The first sample of the source's row, or -1 for zeros.
  PORTABLE std::int64_t rowStart(std::int64_t y, std::int64_t z) const {
    const std::int64_t fromY = resolve(origin[1] + step[1] * y, sourceSize[1], boundary);
    const std::int64_t fromZ = resolve(origin[2] + step[2] * z, sourceSize[2], boundary);
    return fromY < 0 || fromZ < 0 ? -1 : (fromZ * sourceSize[1] + fromY) * sourceSize[0];
  }

  PORTABLE void copySample(std::int64_t row, std::int64_t x, T* to) const {
    const std::int64_t fromX = resolve(origin[0] + step[0] * x, sourceSize[0], boundary);
    for (int component = 0; component < components; ++component)
      to[component] = row < 0 || fromX < 0 ? T{} : source[(row + fromX) * components + component];
  }

  PORTABLE T* resultAt(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return result + ((z * size[1] + y) * size[0] + x) * components;
  }

  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    copySample(rowStart(y, z), x, resultAt(x, y, z));
  }

  const T* source;
  T* result;
  Dimensions sourceSize;
  Dimensions size;
  Dimensions origin;
  Dimensions step;
  int components;
  Boundary boundary;
};

/// A row at a time, so that the part inside the source is one copy or one plain loop.
template <class T>
void extractOnHost(const Extract<T>& box) {
  const std::int64_t width = box.size[0];
  const std::int64_t step = box.step[0];
  const std::int64_t first = lesserOf(divideRoundingUp(greaterOf<std::int64_t>(-box.origin[0], 0), step), width);
  const std::int64_t end = greaterOf(lesserOf(divideRoundingUp(box.sourceSize[0] - box.origin[0], step), width), first);
#pragma omp parallel for collapse(2) schedule(static) if (width * box.size[1] * box.size[2] > 1 << 14)
  for (std::int64_t z = 0; z < box.size[2]; ++z) {
    for (std::int64_t y = 0; y < box.size[1]; ++y) {
      const std::int64_t row = box.rowStart(y, z);
      const bool isCopied = row >= 0 && end > first && (step == 1 || box.components == 1);
      for (std::int64_t x = 0; x < (isCopied ? first : end); ++x) box.copySample(row, x, box.resultAt(x, y, z));
      for (std::int64_t x = end; x < width; ++x) box.copySample(row, x, box.resultAt(x, y, z));
      if (!isCopied) continue;
      const T* const from = box.source + (row + box.origin[0] + first * step) * box.components;
      T* const to = box.resultAt(first, y, z);
      if (step == 1) std::memcpy(to, from, (end - first) * box.components * sizeof(T));
      for (std::int64_t x = 0; step > 1 && x < end - first; ++x) to[x] = from[x * step];
    }
  }
}

}  // namespace

void extract(Stream stream, const ConstArrayView& source, const ArrayView& result, const Dimensions& origin,
             const Dimensions& step, Boundary boundary) {
  if (result.layout.sampleCount() == 0) return;
  visitType(source.layout.type, [&](auto tag) {
    using T = typename decltype(tag)::Type;
    const Extract<T> box{static_cast<const T*>(source.data),
                         static_cast<T*>(result.data),
                         source.layout.dimensions,
                         result.layout.dimensions,
                         origin,
                         step,
                         source.layout.components,
                         boundary};
    stream.isHost() ? extractOnHost(box) : forEach(stream, box.size, box);
  });
}

}  // namespace inventor_cuda::algorithms
