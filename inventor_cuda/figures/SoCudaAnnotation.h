#pragma once

#include <Inventor/fields/SoSFNode.h>
#include <inventor_cuda/SceneFileIo.h>

#include <memory>

namespace inventor_cuda {
class Inset;
struct Sheet;
}  // namespace inventor_cuda

/// Lines and text in front of the picture, which tell of the coordinates at their place in the scene. They are dark
/// or light, to suit OpenGL's clear colour, and grow with the picture.
class INVENTOR_CUDA_API SoCudaAnnotation : public inventor_cuda::SceneFileIo<SoNode> {
  SO_NODE_ABSTRACT_HEADER(SoCudaAnnotation);

 public:
  static void initClass();

  SoSFNode input;

  SbBool affectsState() const override { return FALSE; }
  void GLRender(SoGLRenderAction* action) override;

 protected:
  SoCudaAnnotation();
  ~SoCudaAnnotation() override;

 private:
  virtual void draw(inventor_cuda::Sheet& sheet) const = 0;

  std::unique_ptr<inventor_cuda::Inset> inset_;
  SbUniqueId failedAs_ = 0;
};
