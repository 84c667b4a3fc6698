#pragma once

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

  /// Its components show as in SoCudaTexture2.
  SoSFNode input;
  SoSFNode colorMap;

  /// An SoCudaColorMap for each channel, which add up. With any here, the components are channels whatever they mean.
  inventor_cuda::NodeListField channelMaps;

  /// One of the array's own axes.
  SoSFEnum axis;

  /// Until it is set, it is the middle one.
  SoSFInt32 index;

  /// When set, replaces `axis` and `index`. It is in the world that the array's matrix leads to.
  SoSFPlane plane;

  /// Labels are never interpolated.
  SoSFEnum interpolation;

 protected:
  ~SoCudaSlice() override = default;

 private:
  inventor_cuda::Mesh describe(inventor_cuda::Memo& run, bool isForDrawing) const override;
  std::unique_ptr<inventor_cuda::ShapeCopy> makeGlCopy(const inventor_cuda::Mesh& mesh,
                                                       inventor_cuda::Memo& run) const override;
};
