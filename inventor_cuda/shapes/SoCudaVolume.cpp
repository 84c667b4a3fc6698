#include "interop/gl/Gl.h"

#include <Inventor/SbLine.h>
#include <Inventor/SoPickedPoint.h>
#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/actions/SoRayPickAction.h>
#include <Inventor/elements/SoComplexityElement.h>
#include <Inventor/elements/SoCullElement.h>
#include <Inventor/elements/SoLazyElement.h>
#include <Inventor/elements/SoShapeStyleElement.h>
#include <inventor_cuda/Evaluation.h>
#include <inventor_cuda/SoCudaDetail.h>
#include <inventor_cuda/SoCudaVolume.h>

#include <algorithm>

#include "inventor_cuda/core/FieldChecks.h"
#include "inventor_cuda/drawing/CoinVectors.h"
#include "inventor_cuda/drawing/Coloring.h"
#include "inventor_cuda/drawing/Drawable.h"
#include "inventor_cuda/drawing/GlScene.h"
#include "inventor_cuda/drawing/LargeInput.h"
#include "inventor_cuda/drawing/PreparedVolume.h"
#include "inventor_cuda/drawing/Samples.h"
#include "inventor_cuda/drawing/Screen.h"
#include "inventor_cuda/drawing/View.h"

namespace inventor_cuda {

class Screen;

/// A volume in one GL context. OpenGL gets only its pixels.
class VolumeCopy final : public GlCopy {
 public:
  void plan(std::vector<GlWrite>& /*writes*/) override {}

  /// A volume that Coin has put off until the transparent shapes only joins the queue. Any other volume is cast
  /// together with the queued volumes that it overlaps, unless it was already cast with one of them.
  void draw(SoGLRenderAction& action, Context& context, const PreparedVolume& prepared, const Layout& layout,
            bool isLit, bool isPutOff);

 private:
  std::shared_ptr<Screen> screen_;
};

namespace {

using namespace algorithms;

/// At Coin's usual complexity a ray takes a step for each sample, and at least 128 along the longest side.
float stepFor(float complexity, const Dimensions& size) {
  return std::min(static_cast<float>(std::ranges::max(size)) / 128, 1.0F) * std::pow(4.0F, 1 - 2 * complexity);
}

int strideFor(float complexity) {
  constexpr std::array limits{0.5F, 0.3F, 0.15F};
  return 1 + static_cast<int>(std::ranges::count_if(limits, [&](float limit) { return complexity < limit; }));
}

}  // namespace

void VolumeCopy::draw(SoGLRenderAction& action, Context& context, const PreparedVolume& prepared, const Layout& layout,
                      bool isLit, bool isPutOff) {
  SoState* state = action.getState();
  const float complexity = clamped(SoComplexityElement::get(state), 0.0F, 1.0F);
  VolumeQueue::Entry entry{ScenePlace(action),
                           prepared.forRays(),
                           prepared.bricks(),
                           strideFor(complexity),
                           glViewportNow(),
                           {prepared.forRays()->front(), currentViewpoint(state).before(layout.matrix),
                            stepFor(complexity, layout.dimensions), 1 - SoLazyElement::getTransparency(state, 0)},
                           SoShapeStyleElement::getTransparencyType(state) == SoGLRenderAction::SORTED_OBJECT_BLEND};
  if (isLit && SoLazyElement::getLightModel(state) != SoLazyElement::BASE_COLOR) entry.placed.lights = currentLights();
  screen_ = GlScene::of(action).screenFor(context);
  isPutOff ? screen_->expect(action, std::move(entry)) : screen_->drawVolume(action, std::move(entry));
}

}  // namespace inventor_cuda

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

bool fitsBesideItsCopy(const dataflow::Step& step, std::size_t formerCopyBytes) {
  dataflow::Request request;
  // The result is held here, so that it counts as taken whether or not somebody else holds it.
  const std::shared_ptr<Array> there = request.isThere(step) ? request.whole(step) : nullptr;
  const std::size_t bytes =
      (there ? 0 : step.layout.byteCount()) + VolumeTexture::bytesFor(step.layout, step.context->isHost());
  return bytes <= request.roomBeside(step) + formerCopyBytes &&
         (step.context->isHost() || std::ranges::max(step.layout.dimensions) <= VolumeTexture::longestSide);
}

}  // namespace

struct SoCudaVolume::Body {
  ConstArrayView values;  ///< Has no samples if the volume is drawn from bricks.
  LargeInput* large = nullptr;
  Matrix toIndices{};
  PreparedVolume* prepared = nullptr;  ///< Null if there is nothing to draw.
};

SO_CUDA_NODE_SOURCE(SoCudaVolume, SoCudaBaseShape)

SoCudaVolume::SoCudaVolume() : body_(std::make_unique<Body>()) {
  SO_NODE_CONSTRUCTOR(SoCudaVolume);
  SO_CUDA_ADD_FIELD(input, (nullptr), "Values, labels, channels, or colours with or without an opacity");
  SO_CUDA_ADD_FIELD(colorMap, (nullptr),
                    "An SoCudaColorMap; if that has no opacity, the volume grows denser with the value");
  SO_CUDA_ADD_LIST(channelMaps,
                   "An SoCudaColorMap for each channel; with any, the components are channels that add up");
  SO_CUDA_ADD_FIELD(mode, (COMPOSITE), "How the samples along a ray make its pixel");
  SO_CUDA_ADD_FIELD(lighting, (TRUE), "Shades a COMPOSITE volume by its gradient", .countsWith = "mode COMPOSITE");
  SO_CUDA_ADD_FIELD(thickness, (0), "The length of ray that has the colour map's opacity; until it is set, one sample",
                    .range = FieldRange::above(0), .isCheckedOnUse = true, .span = FieldInfo::Span::THICKNESSES,
                    .quantity = FieldInfo::Quantity::LENGTH, .countsWith = "mode COMPOSITE");
  SO_CUDA_ADD_FIELD(bricked, (FALSE), "Reads only the bricks that the view needs, even if all would fit the budget");
  defineEnum(mode, {"COMPOSITE", "MAXIMUM", "AVERAGE"});
}

SoCudaVolume::~SoCudaVolume() = default;

void SoCudaVolume::update() {
  body_->prepared = nullptr;
  const auto* map = settingsIn<SoCudaColorMap>(colorMap);
  if (isSet(thickness)) requireInRange(thickness);
  const dataflow::StepPtr full = memo().describe(input);
  auto& prepared = Evaluation(memo()).state<PreparedVolume>();
  const bool isWhole =
      full->layout.sampleCount() == 0 || (!bricked.getValue() && fitsBesideItsCopy(*full, prepared.bytes()));
  const dataflow::StepPtr step = isWhole ? memo().toDraw(input, full) : full;
  const Layout& layout = step->layout;
  auto& large = Evaluation(memo()).state<LargeInput>();
  // The old bricks are freed first, since the whole volume may need their room.
  if (isWhole && prepared.bricks()) prepared = {};
  Array& values = isWhole ? memo().input(input, step) : large.standInFor(step);
  *body_ = {values.view(), &large, toIndicesOf(layout, input)};
  if (layout.sampleCount() == 0) return;

  // Without opacities the density goes by the volume's own size in samples.
  const Layout& measured = map && map->opacity.getNum() > 0 ? full->layout : layout;
  const double length = isSet(thickness) ? thickness.getValue() : std::cbrt(std::abs(measured.signedSampleVolume()));
  const PreparedVolume::Settings settings{map, channelRampsOf(layout, map, channelMaps),
                                          static_cast<RayMode>(mode.getValue()), length};
  blaming(input, [&] { prepared.update(values, settings); });
  if (!isWhole) prepared.follow(step, &memo());
  body_->prepared = &prepared;
}

bool SoCudaVolume::prepareRays() {
  if (!body_->prepared) return false;
  const auto prepareBricks = [&] {
    // Since the update, an equal step of other nodes may have replaced the input's step.
    const dataflow::StepPtr step = memo().describe(input);
    const DeviceScope scope(step->context->device().cudaIndex);
    body_->large->follow(step);
    body_->prepared->follow(step, &memo());
    body_->prepared->prepare();
  };
  return (!body_->prepared->bricks() || memo().use(prepareBricks)) && !body_->prepared->forRays()->empty();
}

std::unique_ptr<GlCopy> SoCudaVolume::makeGlCopy() const { return std::make_unique<VolumeCopy>(); }

void SoCudaVolume::draw(SoGLRenderAction& action) {
  if (action.isRenderingTranspBackfaces() || !prepareRays()) return;
  const std::shared_ptr<Bricks> bricks = body_->prepared->bricks();
  Legend::show(action, body_->prepared->legends());
  SoState* state = action.getState();
  drawAfterOpaqueShapes(state);
  const bool isSeen = !SoCullElement::cullTest(state, boxAround(body_->values.layout));
  const bool isDue = isSeen && shouldGLRender(&action);
  const unsigned others = SoShapeStyleElement::BBOXCMPLX | SoShapeStyleElement::SHADOWMAP;
  const bool isPutOff = isSeen && !isDue && (SoShapeStyleElement::get(state)->getFlags() & others) == 0 &&
                        !action.isRenderingTranspPaths();
  if (isDue || isPutOff) {
    drawable().drawWith<VolumeCopy>(action, [&](VolumeCopy& copy) {
      copy.draw(action, memo().context(), *body_->prepared, body_->values.layout, lighting.getValue(), isPutOff);
    });
  }
  if (bricks && !isPutOff) bricks->expectNoPicture();
}

void SoCudaVolume::rayPick(SoRayPickAction* action) {
  if (!shouldRayPick(action) || !memo().update() || !prepareRays()) return;
  computeObjectSpaceRay(action);
  memo().use([&, &values = body_->values, &toIndices = body_->toIndices] {
    const SbLine& line = action->getLine();
    const Stream stream = memo().context().stream();
    const auto inObject = [&](Double3 place) { return toSbVec(movedBy(values.layout.matrix, place).as<float>()); };
    const std::optional<Double3> place =
        body_->prepared->placeSeen(stream, movedBy(toIndices, toDouble3(line.getPosition())),
                                   Basis<double>::of(toIndices) * toDouble3(line.getDirection()),
                                   [&](Double3 candidate) { return action->isBetweenPlanes(inObject(candidate)); });
    if (body_->prepared->bricks()) body_->prepared->bricks()->expectNoPicture();
    if (!place) return;
    SoPickedPoint* point = action->addIntersection(inObject(*place));
    if (!point) return;
    point->setObjectNormal(-line.getDirection());
    const std::int64_t sample = sampleNearest(values.layout.dimensions, *place);
    point->setDetail(values.data ? detailOf(stream, values, sample) : readDetail(*memo().describe(input), sample),
                     this);
  });
}

void SoCudaVolume::computeBBox(SoAction* action, SbBox3f& box, SbVec3f& center) {
  box = memo().update() ? boxAround(body_->values.layout) : SbBox3f();
  cacheNoPreview(action);
  center = box.isEmpty() ? SbVec3f(0, 0, 0) : box.getCenter();
}
