#pragma once

#include <inventor_cuda/SoCuda.h>

#include "inventor_cuda/drawing/MeshCopy.h"
#include "tests/support/Canvas.h"

namespace test {

using Way = inventor_cuda::MeshCopy::Choice;

/// While it lives, meshes are drawn in this way wherever that honours the state.
struct ChosenWay {
  explicit ChosenWay(Way way) { inventor_cuda::MeshCopy::choice = way; }
  ChosenWay(const ChosenWay&) = delete;
  ~ChosenWay() { inventor_cuda::MeshCopy::choice = Way::QUICKEST; }
};

inline Picture drawnBy(Way way, Canvas& canvas, const TestScene& scene) {
  const ChosenWay chosen(way);
  return canvas.draw(scene);
}

inline std::int64_t handOversOf(Canvas& canvas, const TestScene& scene) {
  const std::int64_t before = SoCuda::getCounters().handOvers;
  canvas.draw(scene);
  return SoCuda::getCounters().handOvers - before;
}

}  // namespace test
