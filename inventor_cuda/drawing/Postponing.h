#pragma once

#include <Inventor/actions/SoGLRenderAction.h>

#include <functional>

/// Puts off showing opaque layers, so that those of several shapes share a hand-over. Coin has no call for the end of
/// the opaque shapes. So this stands in for the action's abort callback, which is asked before each node, and ends the
/// wait before the first that could tell the difference, or after the last.
namespace inventor_cuda {

struct Postponed {
  const void* owner = nullptr;
  std::function<void(SoGLRenderAction&)> show;  ///< It throws nothing.
  /// Whether transparent shapes are sure to come.
  std::function<bool(SoGLRenderAction&)> hasTransparentPass;
};

/// Returns false if the work cannot wait, and then the caller does it, with whatever else of its own has waited.
bool postpone(SoGLRenderAction& action, Postponed work);

/// Shows what waits, unless it belongs to `spared`.
void showPostponed(const void* spared = nullptr);

/// The action's callback, which postpone() may have taken the place of.
SoGLRenderAction::SoGLRenderAbortCB* abortCallbackOf(const SoGLRenderAction& action);

}  // namespace inventor_cuda
