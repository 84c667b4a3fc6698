#pragma once

#include <Inventor/fields/SoSFEnum.h>
#include <Inventor/fields/SoSFNode.h>
#include <inventor_cuda/ErrorSource.h>
#include <inventor_cuda/Fields.h>
#include <inventor_cuda/SceneFileIo.h>

#include <memory>

/// Textures the shapes after it with an image that a kernel writes into OpenGL's texture.
/// Channels add up, and labels get a colour each. Otherwise one component goes through the colour map, a second is its
/// opacity, and three or four are RGB and opacity.
class INVENTOR_CUDA_API SoCudaTexture2 : public inventor_cuda::SceneFileIo<SoNode>, public inventor_cuda::ErrorSource {
  SO_NODE_HEADER(SoCudaTexture2);

 public:
  /// As in SoTexture2.
  enum Model { MODULATE, DECAL, REPLACE };
  enum Wrap { REPEAT, CLAMP };

  static void initClass();
  SoCudaTexture2();

  SoSFNode input;
  SoSFNode colorMap;
  inventor_cuda::NodeListField channelMaps;
  SoSFEnum model;
  SoSFEnum wrapS;
  SoSFEnum wrapT;

  std::optional<inventor_cuda::NodeError> getError() override;
  void notify(SoNotList* list) override;
  void GLRender(SoGLRenderAction* action) override;
  /// Gives picks on the shapes after it their texture coordinates.
  void pick(SoPickAction* action) override;

 protected:
  ~SoCudaTexture2() override;

 private:
  class Texture;

  std::unique_ptr<Texture> texture_;
};
