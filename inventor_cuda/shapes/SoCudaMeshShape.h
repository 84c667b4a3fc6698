#pragma once

#include <Inventor/nodes/SoShape.h>
#include <inventor_cuda/ErrorSource.h>
#include <inventor_cuda/SceneFileIo.h>

#include <memory>

namespace inventor_cuda {
class Evaluator;
struct Mesh;
}  // namespace inventor_cuda

/// A shape whose vertices kernels write straight into OpenGL's buffers. It obeys transforms, lights, materials,
/// textures, draw style and clip planes. Picks and primitive callbacks copy the mesh to the host.
class INVENTOR_CUDA_API SoCudaMeshShape : public inventor_cuda::SceneFileIo<SoShape>,
                                          public inventor_cuda::ErrorSource {
  SO_NODE_ABSTRACT_HEADER(SoCudaMeshShape);

 public:
  static void initClass();

  /// Writes the mesh as PLY, in its own coordinates. It needs no OpenGL. A failure leaves an old file whole.
  bool save(const std::string& filename);

  std::string getErrorMessage() override;
  void notify(SoNotList* list) override;
  void GLRender(SoGLRenderAction* action) override;
  void getPrimitiveCount(SoGetPrimitiveCountAction* action) override;
  void computeBBox(SoAction* action, SbBox3f& box, SbVec3f& center) override;

 protected:
  SoCudaMeshShape();
  ~SoCudaMeshShape() override;
  void generatePrimitives(SoAction* action) override;

 private:
  class Geometry;

  /// For the library's own shapes. What serves only the lighting is left out unless `isForDrawing`.
  virtual inventor_cuda::Mesh describe(inventor_cuda::Evaluator& run, bool isForDrawing) const = 0;

  std::unique_ptr<Geometry> geometry_;
};
