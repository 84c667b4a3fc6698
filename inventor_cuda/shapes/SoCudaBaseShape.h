#pragma once

#include <Inventor/nodes/SoShape.h>
#include <inventor_cuda/ErrorSource.h>
#include <inventor_cuda/SceneFileIo.h>

#include <memory>

namespace inventor_cuda {
class Drawable;
class GlCopy;
class Memo;
}  // namespace inventor_cuda

/// A shape that is drawn from arrays. For one of your own, derive from SoCudaCustomShape.
class INVENTOR_CUDA_API SoCudaBaseShape : public inventor_cuda::SceneFileIo<SoShape>,
                                          public inventor_cuda::ErrorSource {
  SO_NODE_ABSTRACT_HEADER(SoCudaBaseShape);

 public:
  static void initClass();

  std::optional<inventor_cuda::NodeError> getError() override;
  void notify(SoNotList* list) override;
  void GLRender(SoGLRenderAction* action) override;

 protected:
  SoCudaBaseShape();
  ~SoCudaBaseShape() override;

  inventor_cuda::Drawable& drawable() const { return *drawable_; }
  inventor_cuda::Memo& memo() const;
  /// Keeps Coin from caching a preview's bounding box, since nobody is notified when the full result replaces it.
  void cacheNoPreview(SoAction* action) const;

 private:
  /// Gets the inputs, and works out what is to be drawn. It is called after a change, and makes no OpenGL call.
  virtual void update() = 0;
  virtual std::unique_ptr<inventor_cuda::GlCopy> makeGlCopy() const = 0;
  /// Is called while the shape is visible and up to date, with the action's state pushed.
  virtual void draw(SoGLRenderAction& action) = 0;

  std::unique_ptr<inventor_cuda::Drawable> drawable_;
};
