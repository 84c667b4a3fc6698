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

  SoSFNode vertices;
  SoSFNode colors;
  SoSFNode colorMap;
  SoSFBool depthShading;

 protected:
  ~SoCudaPointCloud() override = default;

 private:
  inventor_cuda::Mesh describe(inventor_cuda::Memo& run, bool isForDrawing) const override;
  std::unique_ptr<inventor_cuda::GlCopy> makeGlCopy() const override;
};
