#pragma once

#include <Inventor/actions/SoGLRenderAction.h>

#include <functional>

/// Delays showing opaque layers, so that the layers of several shapes share a hand-over. Coin has no callback for the
/// end of the opaque shapes. So postpone() replaces the action's abort callback, which Coin calls before each node. The
/// layers are shown before the first node that the delay could affect, or after the last node.
namespace inventor_cuda {

struct Postponed {
  const void* owner = nullptr;
  std::function<void(SoGLRenderAction&)> show;  ///< Must not throw.
  /// Whether transparent shapes are sure to come.
  std::function<bool(SoGLRenderAction&)> hasTransparentPass;
};

/// Returns false if the work cannot wait. The caller must then do it, together with its earlier postponed work.
bool postpone(SoGLRenderAction& action, Postponed work);

/// Shows the postponed work, unless its owner is `spared`.
void showPostponed(const void* spared = nullptr);

/// The action's own abort callback, even while postpone() has replaced it.
SoGLRenderAction::SoGLRenderAbortCB* abortCallbackOf(const SoGLRenderAction& action);

}  // namespace inventor_cuda
