#pragma once

#include <Inventor/fields/SoSFBool.h>
#include <Inventor/fields/SoSFEnum.h>
#include <Inventor/fields/SoSFInt32.h>
#include <Inventor/fields/SoSFNode.h>
#include <Inventor/fields/SoSFPlane.h>
#include <inventor_cuda/Fields.h>
#include <inventor_cuda/SoCudaMeshShape.h>

/// A plane through a volume, in its true colours: it is not lit. A later slice in the same plane draws on top, so a
/// mask with an `opacity` in its colour map overlays a scan. NaN and infinite samples are transparent.
class INVENTOR_CUDA_API SoCudaSlice : public SoCudaMeshShape {
  SO_NODE_HEADER(SoCudaSlice);

 public:
  enum Axis { X, Y, Z };
  enum Interpolation { NEAREST, LINEAR };

  static void initClass();
  SoCudaSlice();

  SoSFNode input;
  SoSFNode colorMap;
  inventor_cuda::NodeListField channelMaps;
  SoSFEnum axis;
  SoSFInt32 index;
  SoSFPlane plane;
  SoSFNode like;
  SoSFEnum interpolation;
  SoSFBool outline;
  SoSFBool bricked;

 protected:
  ~SoCudaSlice() override = default;

 private:
  inventor_cuda::Mesh describe(inventor_cuda::Memo& run, bool isForDrawing) const override;
  std::unique_ptr<inventor_cuda::GlCopy> makeGlCopy() const override;
};
