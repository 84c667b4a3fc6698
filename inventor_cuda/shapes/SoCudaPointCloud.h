#pragma once

#include <Inventor/fields/SoSFBool.h>
#include <Inventor/fields/SoSFNode.h>
#include <inventor_cuda/SoCudaMeshShape.h>

/// Points that kernels draw, many times faster than OpenGL does. A pixel shows its nearest point. They are squares of
/// the draw style's point size, and hide and are hidden by other shapes. Points that are not finite are left out.
class INVENTOR_CUDA_API SoCudaPointCloud : public SoCudaMeshShape {
  SO_NODE_HEADER(SoCudaPointCloud);

 public:
  static void initClass();
  SoCudaPointCloud();

  /// x and y, or x, y and z. A fourth component is ignored.
  SoSFNode vertices;

  /// RGB or RGBA (UINT8 up to 255, floats up to 1), or a scalar for `colorMap`.
  SoSFNode colors;

  /// Without `colors` it colours the points by their z. With neither, the material gives the colour.
  SoSFNode colorMap;

  /// Darkens the points that lie behind their neighbours on the screen, which shows a shape that has no normals.
  SoSFBool depthShading;

 protected:
  ~SoCudaPointCloud() override = default;

 private:
  inventor_cuda::Mesh describe(inventor_cuda::Memo& run, bool isForDrawing) const override;
  std::unique_ptr<inventor_cuda::ShapeCopy> makeGlCopy(const inventor_cuda::Mesh& mesh,
                                                       inventor_cuda::Memo& run) const override;
};
