#pragma once

#include "inventor_cuda/core/Memo.h"
#include "inventor_cuda/drawing/Mesh.h"

class SoGLRenderAction;

namespace inventor_cuda {

class Screen;

/// A mesh of small triangles in the device's memory, which kernels draw. OpenGL gets only its pixels.
class TriangleCopy {
 public:
  /// Whether that may be quicker on some card.
  static bool mayPay(const Mesh& mesh);

  /// Returns false if it leaves the mesh to OpenGL: for a state that kernels cannot honour, for want of memory, or,
  /// unless it `insists`, since that is quicker.
  bool draw(SoGLRenderAction& action, const Mesh& mesh, Memo& memo, bool insists);

 private:
  struct Part {
    Buffer memory;
    std::optional<Mesh::Stamp> stamp;
  };

  template <class Item>
  const Item* partOf(const Mesh& mesh, Mesh::Part kind, Context& context);

  std::array<Part, Mesh::PART_COUNT> parts_;
  std::shared_ptr<Screen> screen_;
  int drawsToSkip_ = 0;  ///< After one that kernels gave up, since the next view will be much the same.
};

}  // namespace inventor_cuda
