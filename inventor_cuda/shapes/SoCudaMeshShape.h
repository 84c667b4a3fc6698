#pragma once

#include <inventor_cuda/FileFormat.h>
#include <inventor_cuda/SoCudaBaseShape.h>

namespace inventor_cuda {
struct Mesh;
}

/// A shape of points, lines or triangles that kernels make. Unless its class says otherwise, it obeys transforms,
/// lights, materials, textures, draw style and clip planes. Its box and its picks, which have an SoCudaDetail, are
/// found on the device. Primitive callbacks copy the mesh to the host.
class INVENTOR_CUDA_API SoCudaMeshShape : public SoCudaBaseShape {
  SO_NODE_ABSTRACT_HEADER(SoCudaMeshShape);

 public:
  static void initClass();

  /// Writes the mesh as PLY, STL or OBJ, in its own coordinates. It needs no OpenGL. A failure leaves an old file
  /// whole, and it replaces no file that its scene reads.
  bool save(const std::string& filename);

  /// Calls `visit` with the mesh that save() would write, in host memory that is valid during the call.
  bool visitMesh(const std::function<void(const inventor_cuda::MeshArrays&)>& visit);

  /// Measures of the mesh that save() would write.
  struct Measures {
    std::int64_t vertexCount = 0;
    std::int64_t triangleCount = 0;
    double area = 0;
    /// The enclosed volume, or nothing if the surface is not closed.
    std::optional<double> volume;
  };
  /// Copies the mesh to the host to measure it. Returns nothing if the shape has failed.
  std::optional<Measures> measure();

  void rayPick(SoRayPickAction* action) override;
  void getPrimitiveCount(SoGetPrimitiveCountAction* action) override;
  void computeBBox(SoAction* action, SbBox3f& box, SbVec3f& center) override;

 protected:
  SoCudaMeshShape();
  ~SoCudaMeshShape() override;
  void generatePrimitives(SoAction* action) override;

 private:
  /// What serves only the lighting is left out unless `isForDrawing`.
  virtual inventor_cuda::Mesh describe(inventor_cuda::Memo& run, bool isForDrawing) const = 0;

  void update() override;
  /// The usual copy is the mesh in OpenGL's buffers.
  std::unique_ptr<inventor_cuda::GlCopy> makeGlCopy() const override;
  void draw(SoGLRenderAction& action) override;
  /// Null if there is nothing to draw.
  const inventor_cuda::Mesh* currentMesh() const;

  std::unique_ptr<inventor_cuda::Mesh> mesh_;
};
