#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "inventor_cuda/drawing/Drawable.h"

namespace inventor_cuda {

class Screen;

/// This module's objects in one OpenGL context. They live until Coin is told that the context is being destroyed.
class GlScene {
 public:
  static GlScene& of(SoGLRenderAction& action);

  /// Frees a drawable's objects in every context, as soon as each context is current again.
  static void forget(Drawable& drawable);

  /// If the drawable is stale, so are probably others, and a hand-over costs the same for all as for one.
  /// So this updates every stale drawable that has been drawn since its last update.
  GlCopy* currentCopy(Drawable& drawable);

  /// Runs the writes of objects that depend on the view or the state, in one hand-over. Throws if a write fails.
  void fill(std::span<GlWrite> writes);

  /// The screen lives as long as some copy holds it.
  std::shared_ptr<Screen> screenFor(Context& context);

  ~GlScene();

 private:
  struct Entry {
    std::unique_ptr<GlCopy> copy;
    std::uint64_t version = 0;
    bool isShown = false;
  };

  GlScene();
  void update(const std::vector<Drawable*>& drawables);
  std::vector<Drawable*> shown() const;
  static void drop(Entry& entry);

  GlBridge bridge_;
  std::map<Drawable*, Entry> entries_;
  std::uint64_t nodeIdAtUpdate_ = 0;  ///< Coin hands out a new id whenever any node changes.
  std::map<const Context*, std::weak_ptr<Screen>> screens_;
};

}  // namespace inventor_cuda
