#pragma once

#include <Inventor/fields/SoSFBool.h>
#include <Inventor/fields/SoSFEnum.h>
#include <Inventor/fields/SoSFFloat.h>
#include <Inventor/fields/SoSFNode.h>
#include <Inventor/nodes/SoShape.h>
#include <inventor_cuda/ErrorSource.h>
#include <inventor_cuda/Fields.h>
#include <inventor_cuda/SceneFileIo.h>

#include <memory>

/// A volume, drawn by casting a ray for each pixel. Opaque shapes hide it and show through it, and it obeys transforms,
/// clip planes, lights, the material's transparency and SoComplexity. NaN and infinite samples are transparent.
/// Volumes that overlap mix sample by sample.
class INVENTOR_CUDA_API SoCudaVolume : public inventor_cuda::SceneFileIo<SoShape>, public inventor_cuda::ErrorSource {
  SO_NODE_HEADER(SoCudaVolume);

 public:
  /// MAXIMUM and AVERAGE show the colour and the opacity of that value along each ray.
  enum Mode { COMPOSITE, MAXIMUM, AVERAGE };

  static void initClass();
  SoCudaVolume();

  /// Values, labels, channels, or colours with or without an opacity.
  SoSFNode input;

  /// An SoCudaColorMap. If it has no `opacity`, a COMPOSITE volume grows denser with the value.
  SoSFNode colorMap;

  /// An SoCudaColorMap for each channel, which add up. With any here, the components are channels whatever they mean.
  inventor_cuda::NodeListField channelMaps;

  SoSFEnum mode;

  /// Shades a COMPOSITE volume by its gradient.
  SoSFBool lighting;

  /// The length of ray that has the colour map's opacity, in the units of the array's matrix.
  /// Until it is set, it is the side of a cube as large as a sample.
  SoSFFloat thickness;

  std::string getErrorMessage() override;
  void notify(SoNotList* list) override;
  void GLRender(SoGLRenderAction* action) override;
  void rayPick(SoRayPickAction* action) override;
  void computeBBox(SoAction* action, SbBox3f& box, SbVec3f& center) override;

 protected:
  ~SoCudaVolume() override;

  /// A volume has none.
  void generatePrimitives(SoAction* /*action*/) override {}

 private:
  class Body;

  std::unique_ptr<Body> body_;
};
