#include <algorithm>
#include <cstring>
#include <functional>

#include "algorithms/core/Elements.h"
#include "algorithms/extract/BoxCopy.h"
#include "algorithms/extract/Extract.h"

namespace inventor_cuda::algorithms {
namespace {

template <class T>
void copyStrided(const T* from, std::int64_t step, std::int64_t count, T* to) {
  for (std::int64_t index = 0; index < count; ++index) to[index] = from[index * step];
}

/// The samples from `first` to `end` lie inside the source's row, and are one copy or one plain loop.
template <class T>
void extractRow(const T* from, T* to, const SampledBox& box, std::int64_t first, std::int64_t end) {
  const std::int64_t step = box.step[0];
  const int components = box.components;
  const auto copySample = [&](std::int64_t x) {
    const std::int64_t fromX = box.sourceIndex(0, x);
    for (int part = 0; part < components; ++part)
      to[x * components + part] = fromX < 0 ? T{} : from[fromX * components + part];
  };
  const bool isRun = end > first && (step == 1 || components == 1);
  for (std::int64_t x = 0; x < (isRun ? first : end); ++x) copySample(x);
  for (std::int64_t x = end; x < box.size[0]; ++x) copySample(x);
  if (!isRun) return;
  from += (box.origin[0] + first * step) * components;
  to += first * components;
  if (step == 1) {
    std::memcpy(to, from, (end - first) * components * sizeof(T));
  } else if (step == 2) {
    copyStrided(from, 2, end - first, to);  // As a constant, the usual step becomes vector shuffles.
  } else {
    copyStrided(from, step, end - first, to);
  }
}

template <class T>
void extractOnHost(const T* source, T* result, const SampledBox& box) {
  const std::int64_t width = box.size[0];
  const std::int64_t step = box.step[0];
  const std::int64_t first = lesserOf(divideRoundingUp(greaterOf<std::int64_t>(-box.origin[0], 0), step), width);
  const std::int64_t end = greaterOf(lesserOf(divideRoundingUp(box.sourceSize[0] - box.origin[0], step), width), first);
#pragma omp parallel for collapse(2) schedule(static) if (width * box.size[1] * box.size[2] > 1 << 14)
  for (std::int64_t z = 0; z < box.size[2]; ++z) {
    for (std::int64_t y = 0; y < box.size[1]; ++y) {
      const std::int64_t fromY = box.sourceIndex(1, y);
      const std::int64_t fromZ = box.sourceIndex(2, z);
      T* const to = result + (z * box.size[1] + y) * width * box.components;
      if (fromY < 0 || fromZ < 0) {
        std::fill_n(to, width * box.components, T{});
      } else {
        const std::int64_t row = fromZ * box.sourceSize[1] + fromY;
        extractRow(source + row * box.sourceSize[0] * box.components, to, box, first, end);
      }
    }
  }
}

}  // namespace

void extract(Stream stream, const ConstArrayView& source, const ArrayView& result, const Dimensions& origin,
             const Dimensions& step, Boundary boundary) {
  if (result.layout.sampleCount() == 0) return;
  const SampledBox box{
      source.layout.dimensions, result.layout.dimensions, origin, step, source.layout.components, boundary};
  visitType(source.layout.type, [&](auto tag) {
    using T = typename decltype(tag)::Type;
    const auto* const from = static_cast<const T*>(source.data);
    auto* const to = static_cast<T*>(result.data);
    stream.isHost() ? extractOnHost(from, to, box) : copyBox<std::identity>(stream, from, to, box);
  });
}

}  // namespace inventor_cuda::algorithms
