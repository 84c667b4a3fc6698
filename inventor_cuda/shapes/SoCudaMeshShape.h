#pragma once

#include <Inventor/nodes/SoShape.h>
#include <inventor_cuda/ErrorSource.h>
#include <inventor_cuda/SceneFileIo.h>

#include <memory>

namespace inventor_cuda {
class Memo;
class ShapeCopy;
struct Mesh;
}  // namespace inventor_cuda

/// A shape of points, lines or triangles that kernels make. Unless its class says otherwise, it obeys transforms,
/// lights, materials, textures, draw style and clip planes. Its box and its picks, which have an SoCudaDetail, are
/// found on the device. Primitive callbacks copy the mesh to the host.
class INVENTOR_CUDA_API SoCudaMeshShape : public inventor_cuda::SceneFileIo<SoShape>,
                                          public inventor_cuda::ErrorSource {
  SO_NODE_ABSTRACT_HEADER(SoCudaMeshShape);

 public:
  static void initClass();

  /// Writes the mesh as PLY, in its own coordinates. It needs no OpenGL. A failure leaves an old file whole,
  /// and it replaces no file that its scene reads.
  bool save(const std::string& filename);

  std::string getErrorMessage() override;
  void notify(SoNotList* list) override;
  void GLRender(SoGLRenderAction* action) override;
  void rayPick(SoRayPickAction* action) override;
  void getPrimitiveCount(SoGetPrimitiveCountAction* action) override;
  void computeBBox(SoAction* action, SbBox3f& box, SbVec3f& center) override;

 protected:
  SoCudaMeshShape();
  ~SoCudaMeshShape() override;
  void generatePrimitives(SoAction* action) override;

 private:
  class Geometry;

  /// For the library's own shapes. What serves only the lighting is left out unless `isForDrawing`.
  virtual inventor_cuda::Mesh describe(inventor_cuda::Memo& run, bool isForDrawing) const = 0;
  /// The usual copy is the mesh in OpenGL's buffers.
  virtual std::unique_ptr<inventor_cuda::ShapeCopy> makeGlCopy(const inventor_cuda::Mesh& mesh,
                                                               inventor_cuda::Memo& run) const;

  std::unique_ptr<Geometry> geometry_;
};
