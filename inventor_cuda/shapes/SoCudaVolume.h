#pragma once

#include <Inventor/fields/SoSFBool.h>
#include <Inventor/fields/SoSFEnum.h>
#include <Inventor/fields/SoSFFloat.h>
#include <Inventor/fields/SoSFNode.h>
#include <inventor_cuda/Fields.h>
#include <inventor_cuda/SoCudaBaseShape.h>

#include <memory>

/// A volume, drawn by casting a ray for each pixel. Opaque shapes hide it and show through it, and it obeys transforms,
/// clip planes, lights, the material's transparency and SoComplexity. NaN and infinite samples are transparent.
/// Volumes that overlap mix sample by sample.
class INVENTOR_CUDA_API SoCudaVolume : public SoCudaBaseShape {
  SO_NODE_HEADER(SoCudaVolume);

 public:
  /// MAXIMUM and AVERAGE show the colour and the opacity of that value along each ray.
  enum Mode { COMPOSITE, MAXIMUM, AVERAGE };

  static void initClass();
  SoCudaVolume();

  SoSFNode input;
  SoSFNode colorMap;
  inventor_cuda::NodeListField channelMaps;
  SoSFEnum mode;
  SoSFBool lighting;
  SoSFFloat thickness;
  SoSFBool bricked;

  void rayPick(SoRayPickAction* action) override;
  void computeBBox(SoAction* action, SbBox3f& box, SbVec3f& center) override;

 protected:
  ~SoCudaVolume() override;

  /// A volume has no primitives.
  void generatePrimitives(SoAction* /*action*/) override {}

 private:
  struct Body;

  void update() override;
  /// Returns whether there is anything to draw.
  bool prepareRays();
  std::unique_ptr<inventor_cuda::GlCopy> makeGlCopy() const override;
  void draw(SoGLRenderAction& action) override;

  std::unique_ptr<Body> body_;
};
