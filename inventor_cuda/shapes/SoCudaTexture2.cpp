#include "interop/gl/Bindings.h"
#include "interop/gl/Gl.h"

#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/actions/SoRayPickAction.h>
#include <Inventor/elements/SoCacheElement.h>
#include <Inventor/elements/SoGLDisplayList.h>
#include <Inventor/elements/SoGLMultiTextureEnabledElement.h>
#include <Inventor/elements/SoGLMultiTextureImageElement.h>
#include <Inventor/elements/SoTextureOverrideElement.h>
#include <Inventor/elements/SoTextureQualityElement.h>
#include <Inventor/elements/SoTextureUnitElement.h>
#include <Inventor/misc/SoGLImage.h>
#include <Inventor/misc/SoState.h>
#include <Inventor/system/gl.h>
#include <inventor_cuda/Evaluation.h>
#include <inventor_cuda/Fields.h>
#include <inventor_cuda/SoCudaTexture2.h>

#include <algorithm>
#include <utility>

#include "algorithms/color/Colorize.h"
#include "interop/gl/SharedObjects.h"
#include "inventor_cuda/core/FieldChecks.h"
#include "inventor_cuda/drawing/Coloring.h"
#include "inventor_cuda/drawing/Drawable.h"
#include "inventor_cuda/drawing/Samples.h"

class SoGLImage;
class SoState;

namespace inventor_cuda {

/// What a texture shows.
struct Picture {
  ConstArrayView image;
  const SoField* source = nullptr;  ///< The field to blame if the texture is too large.
  algorithms::Colors colors;
  bool isTranslucent = false;
};

/// A picture in one GL context.
class TextureCopy final : public GlCopy {
 public:
  TextureCopy(const Picture& picture, Memo& memo) : picture_(&picture), memo_(&memo) {}

  void plan(std::vector<GlWrite>& writes) override;
  void releaseCoinObjects() override;

  /// The texture as Coin's elements take it.
  SoGLImage* imageFor(SoState* state, const TextureSampling& sampling);

 private:
  const Picture* picture_;
  Memo* memo_;
  SharedTexture texture_;
  SoGLImage* image_ = nullptr;
};

void TextureCopy::plan(std::vector<GlWrite>& writes) {
  const Layout& layout = picture_->image.layout;
  blaming(*picture_->source, [&] { texture_.resize(layout.dimensions[0], layout.dimensions[1]); });
  writes.push_back({&texture_, &memo_->context(), [picture = picture_](Stream stream, Destination destination) {
                      algorithms::colorize(stream, picture->image, picture->colors, mirroringOf(picture->image.layout),
                                           destination);
                    }});
}

void TextureCopy::releaseCoinObjects() {
  if (image_) std::exchange(image_, nullptr)->unref();
}

SoGLImage* TextureCopy::imageFor(SoState* state, const TextureSampling& sampling) {
  texture_.prepare(sampling);
  if (!image_) {
    // Coin cannot adopt a texture, and would delete one of its own while it was still registered.
    // So it gets a display list that binds ours.
    auto* binder = new SoGLDisplayList(state, SoGLDisplayList::DISPLAY_LIST);
    glNewList(binder->getFirstIndex(), GL_COMPILE);
    glBindTexture(GL_TEXTURE_2D, texture_.name());
    glEndList();
    image_ = new SoGLImage;
    image_->setGLDisplayList(binder, state);
  }
  image_->setFlags(picture_->isTranslucent ? SoGLImage::FORCE_TRANSPARENCY_TRUE : SoGLImage::FORCE_TRANSPARENCY_FALSE);
  return image_;
}

}  // namespace inventor_cuda

using namespace inventor_cuda;

class SoCudaTexture2::Texture {
 public:
  explicit Texture(SoCudaTexture2& node)
      : node_(&node),
        drawable_(node, [this] { describe(); }, [this] { return std::make_unique<TextureCopy>(picture_, memo()); }) {}

  Memo& memo() { return drawable_.memo(); }

  /// Null if there is nothing to show.
  SoGLImage* imageFor(SoGLRenderAction& action, float quality) {
    const DisplayListPause pause(action.getState()->isCacheOpen());
    auto* copy = static_cast<TextureCopy*>(drawable_.glCopyFor(action));
    if (!copy || picture_.image.layout.sampleCount() == 0) return nullptr;
    Legend::show(action, legends_);
    // The thresholds are those of Coin's own textures.
    return copy->imageFor(action.getState(), {.linear = quality >= 0.2F && !holdsLabels_,
                                              .mipmapped = quality >= 0.5F && !holdsLabels_,
                                              .repeatS = node_->wrapS.getValue() == REPEAT,
                                              .repeatT = node_->wrapT.getValue() == REPEAT});
  }

 private:
  void describe() {
    const auto* colorMap = settingsIn<SoCudaColorMap>(node_->colorMap);
    Array& values = memo().inputToDraw(node_->input);
    const ConstArrayView image = asImage(values.view(), node_->input);
    auto& coloring = Evaluation(memo()).state<Coloring>();
    coloring.updateImage(values, colorMap, node_->channelMaps);
    holdsLabels_ = holdsLabels(image.layout, colorMap);
    const bool hasHoles =
        coloring.colors().kind == algorithms::Colors::Kind::LABELS ||
        (!isInteger(image.layout.type) &&
         std::ranges::any_of(values.bounds(), [](const Statistics& finite) { return finite.nanCount > 0; }));
    picture_ = {image, &node_->input, coloring.colors(), coloring.isTranslucent() || hasHoles};
    legends_ = coloring.legends(image.layout.description.valueUnit);
  }

  SoCudaTexture2* node_;
  Drawable drawable_;
  Picture picture_;
  bool holdsLabels_ = false;
  std::vector<LegendSource> legends_;
};

SO_CUDA_NODE_SOURCE(SoCudaTexture2, SoNode)

SoCudaTexture2::SoCudaTexture2() : texture_(std::make_unique<Texture>(*this)) {
  SO_NODE_CONSTRUCTOR(SoCudaTexture2);
  SO_CUDA_ADD_FIELD(input, (nullptr), "An image");
  SO_CUDA_ADD_FIELD(colorMap, (nullptr),
                    "An SoCudaColorMap; without one UINT8 shows as it is, and other scalars from black to white");
  SO_CUDA_ADD_LIST(channelMaps,
                   "An SoCudaColorMap for each channel; with any, the components are channels that add up");
  SO_CUDA_ADD_FIELD(model, (MODULATE), "How it combines with the material, as in Texture2");
  SO_CUDA_ADD_FIELD(wrapS, (REPEAT), "What lies beyond its left and right edges");
  SO_CUDA_ADD_FIELD(wrapT, (REPEAT), "What lies beyond its lower and upper edges");
  defineEnum(model, {"MODULATE", "DECAL", "REPLACE"});
  defineEnum(wrapS, {"REPEAT", "CLAMP"});
  defineEnum(wrapT, {"REPEAT", "CLAMP"});
}

SoCudaTexture2::~SoCudaTexture2() = default;

void SoCudaTexture2::notify(SoNotList* list) {
  texture_->memo().noticeTouch(*list);
  SoNode::notify(list);
}

std::optional<NodeError> SoCudaTexture2::getError() { return texture_->memo().error(); }

void SoCudaTexture2::pick(SoPickAction* action) {
  if (!action->isOfType(SoRayPickAction::getClassTypeId())) return;
  SoState* state = action->getState();
  SoMultiTextureEnabledElement::set(state, this, SoTextureUnitElement::get(state), TRUE);
}

void SoCudaTexture2::GLRender(SoGLRenderAction* action) {
  using Image = SoMultiTextureImageElement;
  SoState* state = action->getState();
  SoCacheElement::invalidate(state);
  const int unit = SoTextureUnitElement::get(state);
  if (unit == 0 && SoTextureOverrideElement::getImageOverride(state)) return;

  const float quality = SoTextureQualityElement::get(state);
  SoGLImage* image = quality > 0 ? texture_->imageFor(*action, quality) : nullptr;
  constexpr std::array models{Image::MODULATE, Image::DECAL, Image::REPLACE};
  SoGLMultiTextureImageElement::set(state, this, unit, image, image ? models[model.getValue()] : Image::MODULATE,
                                    SbColor(0, 0, 0));
  SoGLMultiTextureEnabledElement::set(state, this, unit, image != nullptr);
  if (isOverride() && unit == 0) SoTextureOverrideElement::setImageOverride(state, TRUE);
}
