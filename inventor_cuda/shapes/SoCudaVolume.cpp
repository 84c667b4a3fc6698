#include <Inventor/SbLine.h>
#include <Inventor/SoPickedPoint.h>
#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/actions/SoRayPickAction.h>
#include <Inventor/elements/SoCacheElement.h>
#include <Inventor/elements/SoShapeStyleElement.h>
#include <inventor_cuda/Evaluation.h>
#include <inventor_cuda/SoCudaDetail.h>
#include <inventor_cuda/SoCudaVolume.h>

#include "inventor_cuda/core/NodeFields.h"
#include "inventor_cuda/drawing/CoinVectors.h"
#include "inventor_cuda/drawing/Coloring.h"
#include "inventor_cuda/drawing/Medium.h"
#include "inventor_cuda/drawing/Samples.h"
#include "inventor_cuda/drawing/VolumeCopy.h"

using namespace inventor_cuda;
using namespace inventor_cuda::algorithms;

namespace {

static_assert(SoCudaVolume::AVERAGE == static_cast<int>(RayMode::AVERAGE));

/// Rays end at the opaque shapes, so those must come first, whatever the transparency type.
void drawAfterOpaqueShapes(SoState* state) {
  const int type = SoShapeStyleElement::getTransparencyType(state);
  if (type != SoGLRenderAction::DELAYED_BLEND && type != SoGLRenderAction::DELAYED_ADD)
    SoShapeStyleElement::setTransparencyType(state, SoGLRenderAction::SORTED_OBJECT_BLEND);
  SoShapeStyleElement::setTransparentMaterial(state, TRUE);
}

}  // namespace

class SoCudaVolume::Body final : public Drawable {
 public:
  explicit Body(SoCudaVolume& node) : Drawable(node), node_(&node) {}

  std::unique_ptr<GlCopy> makeGlCopy() override { return std::make_unique<VolumeCopy>(); }

  bool shows() { return memo().update() && medium_; }
  SbBox3f bounds() { return memo().update() ? boxAround(values_.layout) : SbBox3f(); }
  const std::vector<LegendSource>& legends() const { return medium_->legends(); }

  void draw(SoGLRenderAction& action, bool isPutOff) {
    drawWith<VolumeCopy>(action, [&](VolumeCopy& copy) {
      copy.draw(action, memo().context(), *medium_, values_.layout, node_->lighting.getValue(), isPutOff);
    });
  }

  void pick(SoRayPickAction& action) {
    const SbLine& line = action.getLine();
    const Stream stream = memo().context().stream();
    const auto inObject = [&](Double3 place) { return toSbVec(movedBy(values_.layout.matrix, place).as<float>()); };
    const std::optional<Double3> place =
        medium_->placeSeen(stream, movedBy(toIndices_, toDouble3(line.getPosition())),
                           Basis<double>::of(toIndices_) * toDouble3(line.getDirection()),
                           [&](Double3 candidate) { return action.isBetweenPlanes(inObject(candidate)); });
    if (!place) return;
    SoPickedPoint* point = action.addIntersection(inObject(*place));
    if (!point) return;
    point->setObjectNormal(-line.getDirection());
    const Dimensions& size = values_.layout.dimensions;
    const std::int64_t sample = sampleNearest(size, *place);
    if (values_.data) return point->setDetail(detailOf(stream, values_, sample), node_);
    const Box one{{sample % size[0], sample / size[0] % size[1], sample / size[0] / size[1]}, {1, 1, 1}};
    large_->follow(memo().describe(node_->input));
    point->setDetail(detailOf(stream, large_->read(one), 0, one.origin), node_);
  }

 private:
  /// If not, rays get their copy slab by slab. A copy that is too large in itself leaves the blame to the input.
  bool fitsBesideItsCopy(const dataflow::Step& step) const {
    dataflow::Request request;
    const std::size_t copyBytes = Levels::bytesFor(step.layout, step.context->isHost());
    const std::size_t room = request.roomBeside(step) + (hadCopy_ ? Levels::bytesFor(values_.layout, step.context->isHost()) : 0);
    return request.isThere(step) || step.layout.byteCount() + copyBytes <= room || copyBytes > room + room / 4;
  }

  void describe() override {
    hadCopy_ = medium_ && !memo().failure();
    medium_ = nullptr;
    const auto* map = settingsIn<SoCudaColorMap>(node_->colorMap);

    const float given = node_->thickness.getValue();
    const bool isThicknessValid = !isSet(node_->thickness) || (given > 0 && std::isfinite(given));
    if (!isThicknessValid) throw FieldError(node_->thickness, concat("it must be above 0 and finite, and is ", given));
    const dataflow::StepPtr step = memo().describe(node_->input);
    large_ = &Evaluation(memo()).state<LargeInput>();
    Array& values = fitsBesideItsCopy(*step) || holdsLabels(step->layout, map) ? memo().input(node_->input, step) : large_->standInFor(step);
    values_ = values.view();

    toIndices_ = toIndicesOf(values_.layout, node_->input);
    if (values_.layout.sampleCount() == 0) return;

    const double thickness = isSet(node_->thickness) ? given : std::cbrt(std::abs(values_.layout.signedSampleVolume()));
    const Medium::Settings settings{map, channelRampsOf(values_.layout, map, node_->channelMaps),
                                    static_cast<RayMode>(node_->mode.getValue()), thickness, large_};
    auto& medium = Evaluation(memo()).state<Medium>();
    blaming(node_->input, [&] { medium.update(values, settings); });
    if (!medium.forRays()->empty()) medium_ = &medium;
  }

  SoCudaVolume* node_;
  ConstArrayView values_;  ///< It has no samples if `large_` does.
 LargeInput* large_ = nullptr;
 bool hadCopy_ = false;
  Matrix toIndices_{};
  const Medium* medium_ = nullptr;  ///< Null if there is nothing to draw.
};

SO_CUDA_NODE_SOURCE(SoCudaVolume, SoShape)

SoCudaVolume::SoCudaVolume() : body_(std::make_unique<Body>(*this)) {
  SO_NODE_CONSTRUCTOR(SoCudaVolume);
  SO_NODE_ADD_FIELD(input, (nullptr));
  SO_NODE_ADD_FIELD(colorMap, (nullptr));
  SO_NODE_ADD_EMPTY_MFIELD(channelMaps);
  SO_NODE_ADD_FIELD(mode, (COMPOSITE));
  SO_NODE_ADD_FIELD(lighting, (TRUE));
  SO_NODE_ADD_FIELD(thickness, (0));
  defineEnum(mode, {"COMPOSITE", "MAXIMUM", "AVERAGE"});
}

SoCudaVolume::~SoCudaVolume() = default;

void SoCudaVolume::notify(SoNotList* list) {
  body_->notice(*list);
  SoShape::notify(list);
}

std::string SoCudaVolume::getErrorMessage() { return body_->errorMessage(); }

void SoCudaVolume::GLRender(SoGLRenderAction* action) {
  SoState* state = action->getState();
  SoCacheElement::invalidate(state);
  const bool isInvisible = (SoShapeStyleElement::get(state)->getFlags() & SoShapeStyleElement::INVISIBLE) != 0;
  if (isInvisible || action->isRenderingTranspBackfaces() || !body_->shows()) return;
  Legend::show(*action, body_->legends());
  state->push();
  drawAfterOpaqueShapes(state);
  const bool isBox = (SoShapeStyleElement::get(state)->getFlags() & SoShapeStyleElement::BBOXCMPLX) != 0;
  const bool isDue = shouldGLRender(action);
  if (isDue || (!isBox && !action->isRenderingTranspPaths())) body_->draw(*action, !isDue);
  state->pop();
}

void SoCudaVolume::rayPick(SoRayPickAction* action) {
  if (!shouldRayPick(action) || !body_->shows()) return;
  computeObjectSpaceRay(action);
  body_->memo().use([&] { body_->pick(*action); });
}

void SoCudaVolume::computeBBox(SoAction* /*action*/, SbBox3f& box, SbVec3f& center) {
  box = body_->bounds();
  center = box.isEmpty() ? SbVec3f(0, 0, 0) : box.getCenter();
}
