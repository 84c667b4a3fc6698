#pragma once

#include <inventor_cuda/toolkit/rendering/Renderer.h>

#include <array>
#include <functional>
#include <optional>

#include "Toolkit.h"
#include "editing/Exchange.h"

namespace viewer {

/// Draws pictures into two textures in turn, so that another context can show one while the next is made.
class SwapChain {
 public:
  explicit SwapChain(int samples);
  SwapChain(const SwapChain&) = delete;
  SwapChain& operator=(const SwapChain&) = delete;
  ~SwapChain();

  /// The picture is complete on return, and overwrites the one before the last. Returns nothing if `draw` returns
  /// false.
  std::optional<Picture> render(const SbVec2s& size, bool smoothsEdges, const std::function<bool()>& draw);
  std::int64_t count() const { return count_; }

 private:
  int samples_;
  std::array<std::optional<Framebuffer>, 2> targets_;  ///< Without and with multisampling.
  std::array<Picture, 2> pictures_;
  std::int64_t count_ = 0;
};

}  // namespace viewer
