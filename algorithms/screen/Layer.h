#pragma once

#include <cstdint>

#include "algorithms/color/SampleColors.h"
#include "algorithms/mesh/Vectors.h"
#include "interop/Destination.h"

namespace inventor_cuda::algorithms {

/// Two words, each a window depth or a premultiplied colour.
struct alignas(8) LayerPixel {
  std::uint32_t first;
  std::uint32_t second;
};

/// A word holds a window depth times this.
inline constexpr float depthSteps = 1 << 24;

PORTABLE std::uint32_t packColor(Float3 color, float alpha) {
  return std::uint32_t{toByte(color.x)} | std::uint32_t{toByte(color.y)} << 8 | std::uint32_t{toByte(color.z)} << 16 |
         std::uint32_t{toByte(alpha)} << 24;
}

/// Pixels that a kernel draws, and OpenGL then lays over the frame. The first row is the lowest.
struct Layer {
  PORTABLE LayerPixel load(int x, int y) const {
#ifdef __CUDA_ARCH__
    if (!pixels.memory) {
      const auto words = surf2Dread<uint2>(pixels.surface, x * static_cast<int>(sizeof(LayerPixel)), y);
      return {words.x, words.y};
    }
#endif
    return static_cast<const LayerPixel*>(pixels.memory)[std::int64_t{y} * width + x];
  }

  PORTABLE void store(int x, int y, LayerPixel pixel) const {
#ifdef __CUDA_ARCH__
    if (!pixels.memory) {
      return surf2Dwrite(make_uint2(pixel.first, pixel.second), pixels.surface,
                         x * static_cast<int>(sizeof(LayerPixel)), y);
    }
#endif
    static_cast<LayerPixel*>(pixels.memory)[std::int64_t{y} * width + x] = pixel;
  }

  Destination pixels;
  int width;
  int height;
};

}  // namespace inventor_cuda::algorithms
