#pragma once

#include "interop/gl/Bindings.h"

#include <functional>
#include <memory>
#include <vector>

#include "interop/gl/GlBridge.h"
#include "inventor_cuda/core/Memo.h"

class SoGLRenderAction;

namespace inventor_cuda {

/// The OpenGL objects of one drawable in one GL context. That context is current when the copy is destroyed.
class GlCopy {
 public:
  GlCopy() = default;
  GlCopy(const GlCopy&) = delete;
  GlCopy& operator=(const GlCopy&) = delete;
  virtual ~GlCopy() = default;

  /// Sizes the objects for the drawable's present result, and adds a write for each stale one.
  virtual void plan(std::vector<GlWrite>& writes) = 0;

  /// Releases the objects that Coin manages. No GL context needs to be current.
  virtual void releaseCoinObjects() {}
};

/// A copy that draws a shape.
class ShapeCopy : public GlCopy {
 public:
  /// May change elements of the action's state, so the caller pushes the state first.
  virtual void draw(SoGLRenderAction& action) = 0;
};

/// The part of a node that is drawn from objects which kernels write.
class Drawable {
 public:
  /// `describe` gets the inputs, and works out what is to be drawn. It makes no GL call.
  Drawable(SoFieldContainer& node, std::function<void()> describe, std::function<std::unique_ptr<GlCopy>()> makeCopy);
  Drawable(const Drawable&) = delete;
  Drawable& operator=(const Drawable&) = delete;
  ~Drawable();

  Memo& memo() { return memo_; }
  std::unique_ptr<GlCopy> makeGlCopy() const { return makeCopy_(); }

  /// Calls `draw` with the up-to-date objects, if there is anything to draw. If `draw` throws, the node fails.
  template <class Copy, class Draw>
  void drawWith(SoGLRenderAction& action, const Draw& draw) {
    const DisplayListPause pause(isListOpen(action));
    auto* const copy = static_cast<Copy*>(glCopyFor(action));
    if (copy) memo_.use([&] { memo_.times().timeDrawing(memo_.context(), [&] { draw(*copy); }); });
  }

  /// The up-to-date objects for the action's GL context, or null if there is nothing to draw.
  /// No display list may be open.
  GlCopy* glCopyFor(SoGLRenderAction& action);

 private:
  static bool isListOpen(SoGLRenderAction& action);

  std::function<std::unique_ptr<GlCopy>()> makeCopy_;
  Memo memo_;
};

}  // namespace inventor_cuda
