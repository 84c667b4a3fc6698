#pragma once

#include "inventor_cuda/scenes/GraphFold.h"

namespace inventor_cuda {

/// Holds objects to the limits of depth, visits and notices. It remembers those that have passed.
class SceneSize {
 public:
  SceneSize();
  SceneSize(const SceneSize&) = delete;
  SceneSize& operator=(const SceneSize&) = delete;

  /// Throws an Error if the object, or one that it leads to, exceeds a limit or holds itself.
  void check(SoFieldContainer& object) { depths_.add(object); }

 private:
  GraphFold visits_;
  GraphFold notices_;
  GraphFold depths_;
};

}  // namespace inventor_cuda
