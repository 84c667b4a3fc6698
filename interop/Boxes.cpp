#include "interop/Boxes.h"

#include <algorithm>

#include "interop/Context.h"

namespace inventor_cuda {

Box overlapOf(const Box& a, const Box& b) {
  Box both;
  for (int axis = 0; axis < 3; ++axis) {
    both.origin[axis] = std::max(a.origin[axis], b.origin[axis]);
    both.size[axis] = std::max<std::int64_t>(std::min(a.end(axis), b.end(axis)) - both.origin[axis], 0);
  }
  return both;
}

Box hullOf(const Box& a, const Box& b) {
  Box hull;
  for (int axis = 0; axis < 3; ++axis) {
    hull.origin[axis] = std::min(a.origin[axis], b.origin[axis]);
    hull.size[axis] = std::max(a.end(axis), b.end(axis)) - hull.origin[axis];
  }
  return hull;
}

std::int64_t offsetIn(const Box& outer, const Dimensions& place) {
  return ((place[2] - outer.origin[2]) * outer.size[1] + place[1] - outer.origin[1]) * outer.size[0] + place[0] -
         outer.origin[0];
}

bool isRunOf(const Box& inner, const Box& outer) {
  const bool hasWholeRows = inner.size[0] == outer.size[0];
  return inner.size[2] == 1 ? hasWholeRows || inner.size[1] == 1 : hasWholeRows && inner.size[1] == outer.size[1];
}

void forEachPart(const Box& box, const Dimensions& size, const std::function<void(const Box&)>& visit) {
  for (std::int64_t z = box.origin[2]; z < box.end(2) && box.sampleCount() > 0; z += size[2]) {
    for (std::int64_t y = box.origin[1]; y < box.end(1); y += size[1]) {
      for (std::int64_t x = box.origin[0]; x < box.end(0); x += size[0]) visit(overlapOf({{x, y, z}, size}, box));
    }
  }
}

Dimensions runSizeFor(const Dimensions& size, std::int64_t samples) {
  Dimensions run{};
  for (int axis = 0; axis < 3; ++axis) {
    run[axis] = std::max<std::int64_t>(std::min(samples, size[axis]), 1);
    samples /= std::max<std::int64_t>(size[axis], 1);
  }
  return run;
}

void copyBox(Stream stream, const Box& both, std::size_t sampleBytes, const void* source, const Box& from,
             void* destination, const Box& to) {
  // Where rows are whole in both, a slice is one long row.
  const bool hasWholeRows = both.size[0] == from.size[0] && both.size[0] == to.size[0];
  const auto pitchOf = [&](const Box& box) { return sampleBytes * box.size[0] * (hasWholeRows ? box.size[1] : 1); };
  forEachPart(both, {both.size[0], both.size[1], hasWholeRows ? both.size[2] : 1}, [&](const Box& part) {
    stream.context().copy(stream.handle(), static_cast<char*>(destination) + offsetIn(to, part.origin) * sampleBytes,
                          pitchOf(to), static_cast<const char*>(source) + offsetIn(from, part.origin) * sampleBytes,
                          pitchOf(from), {pitchOf(part), static_cast<std::size_t>(part.size[hasWholeRows ? 2 : 1])});
  });
}

}  // namespace inventor_cuda
