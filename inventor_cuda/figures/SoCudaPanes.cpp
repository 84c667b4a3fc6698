#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/actions/SoRayPickAction.h>
#include <Inventor/elements/SoDrawStyleElement.h>
#include <Inventor/elements/SoPickStyleElement.h>
#include <Inventor/elements/SoViewportRegionElement.h>
#include <Inventor/nodes/SoDepthBuffer.h>
#include <Inventor/nodes/SoMatrixTransform.h>
#include <Inventor/nodes/SoOrthographicCamera.h>
#include <Inventor/nodes/SoSwitch.h>
#include <inventor_cuda/Fields.h>
#include <inventor_cuda/SoCudaAxes.h>
#include <inventor_cuda/SoCudaNode.h>
#include <inventor_cuda/SoCudaPanes.h>
#include <inventor_cuda/SoCudaRuler.h>
#include <inventor_cuda/SoCudaSlice.h>

#include <algorithm>
#include <cmath>

#include "inventor_cuda/core/FieldChecks.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/drawing/Inset.h"
#include "inventor_cuda/figures/PaneGeometry.h"

using namespace inventor_cuda;

namespace {

template <class Node>
void collectShown(SoNode* node, std::vector<Node*>& found) {
  if (auto* wanted = dynamic_cast<Node*>(node)) found.push_back(wanted);
  const auto* group = dynamic_cast<SoGroup*>(node);
  const auto* choice = dynamic_cast<SoSwitch*>(node);
  for (int index = 0; group && index < group->getNumChildren(); ++index) {
    if (!choice || choice->whichChild.getValue() == index || choice->whichChild.getValue() == SO_SWITCH_ALL)
      collectShown(group->getChild(index), found);
  }
}

template <class Node>
std::vector<Node*> shownIn(const SoSFNode& layers) {
  std::vector<Node*> found;
  collectShown(layers.getValue(), found);
  return found;
}

Layout firstLayoutOf(const SoCudaPanes& node) {
  const std::vector<SoCudaSlice*> slices = node.getSlices();
  auto* array = slices.empty() ? nullptr : dynamic_cast<SoCudaNode*>(slices[0]->input.getValue());
  return (array ? array->getLayout() : std::nullopt).value_or(Layout());
}

bool liesInPane(const SoCudaAnnotation& annotation, const SoCudaPanes::Pane& pane) {
  if (dynamic_cast<const SoCudaAxes*>(&annotation)) {
    // In an oblique plane a coordinate changes along both sides, so no tick would hold.
    return std::ranges::all_of(std::array{0, 1}, [&](int side) {
      const auto [x, y, z, shift] = pane.toPane[side];
      return std::abs(x) + std::abs(y) + std::abs(z) < 1.001 * std::hypot(x, y, z);
    });
  }
  const auto* ruler = dynamic_cast<const SoCudaRuler*>(&annotation);
  return !ruler || std::ranges::all_of(std::array{&ruler->start, &ruler->end}, [&](const ExactVec3f* end) {
    return std::abs(movedBy(pane.toPane, toDouble3(end->getExact())).z) < 0.501;
  });
}

/// A field that is set to the value that it has would still have the slice painted again.
template <class Field, class Value>
void setIfOther(Field& field, const Value& value) {
  if (field.isDefault() || field.getValue() != value) field = value;
}

/// A slice keeps one picture, so each pane has its own copies of the layers.
class PaneScene {
 public:
  void release() { copies_.clear(); }

  void draw(SoGLRenderAction& action, const SoCudaPanes& node, const SoCudaPanes::Pane& pane, const Layout& layout) {
    const auto root = held(new SoSeparator);
    auto* camera = new SoOrthographicCamera;
    camera->viewportMapping = SoCamera::LEAVE_ALONE;
    // Everything lies at a depth of 0, apart from the rounding of floats.
    camera->nearDistance = -1e4F;
    camera->farDistance = 1e4F;
    camera->focalDistance = 1;
    auto* inOrder = new SoDepthBuffer;
    inOrder->test = FALSE;
    auto* placement = new SoMatrixTransform;
    SbMatrix matrix;
    for (int index = 0; index < 16; ++index)
      matrix[index % 4][index / 4] = static_cast<float>(pane.toPane[index / 4][index % 4]);
    placement->matrix = matrix;
    for (SoNode* child : std::array<SoNode*, 3>{camera, inOrder, placement}) root->addChild(child);
    addCopies(*root, node.getSlices(), pane);
    for (SoCudaAnnotation* annotation : shownIn<SoCudaAnnotation>(node.layers)) {
      if (liesInPane(*annotation, pane)) root->addChild(annotation);
    }
    inset_.draw(action, *root, pane.viewport);

    Sheet sheet(pane.viewport.getViewportSizePixels(), pane.toPane, layout);
    labelPane(sheet, node, pane);
    inset_.draw(action, sheet.sketch.sceneFor(pane.viewport.getViewportSizePixels()), pane.viewport);
  }

 private:
  struct Copy {
    std::shared_ptr<SoCudaSlice> slice = held(new SoCudaSlice);
    SbUniqueId of = 0;
  };

  void addCopies(SoGroup& root, const std::vector<SoCudaSlice*>& layers, const SoCudaPanes::Pane& pane) {
    copies_.resize(layers.size());
    for (std::size_t index = 0; index < layers.size(); ++index) {
      SoCudaSlice& copy = *copies_[index].slice;
      if (std::exchange(copies_[index].of, layers[index]->getNodeId()) != layers[index]->getNodeId()) {
        for (const char* name : {"input", "colorMap", "channelMaps", "interpolation", "outline", "bricked"})
          copy.getField(name)->copyFrom(*layers[index]->getField(name));
      }
      setIfOther(copy.axis, pane.arrayAxis);
      if (index == 0) setIfOther(copy.index, static_cast<int>(pane.index));
      if (index > 0) setIfOther(copy.like, copies_[0].slice.get());
      root.addChild(&copy);
    }
  }

  std::vector<Copy> copies_;
  Inset inset_;
};

}  // namespace

struct SoCudaPanes::Drawing {
  std::array<PaneScene, 3> panes;
  SbUniqueId failedAs = 0;
};

SO_CUDA_NODE_SOURCE(SoCudaPanes, SoNode)

SoCudaPanes::SoCudaPanes() : drawing_(std::make_unique<Drawing>()) {
  SO_NODE_CONSTRUCTOR(SoCudaPanes);
  SO_CUDA_ADD_FIELD(layers, (nullptr), "An SoCudaSlice, or a group of them and of annotations");
  SO_CUDA_ADD_FIELD(position, (0, 0, 0), "Where the planes meet; until it is set, in the first array's middle",
                    .range = FieldRange::finite());
  SO_CUDA_ADD_FIELD(center, (0, 0, 0), "What lies in the middle of each pane; until it is set, that of the array",
                    .range = FieldRange::finite());
  SO_CUDA_ADD_FIELD(zoom, (1), "At 1 the array just fits", .range = {{0.01, 1e5}}, .slider = {{0.5, 20}});
  SO_CUDA_ADD_FIELD(shown, (ALL), "The pane across one axis can have the whole viewport");
  SO_CUDA_ADD_FIELD(crosshair, (TRUE), "Marks where the planes meet");
  defineEnum(shown, {"X", "Y", "Z", "ALL"});
}

SoCudaPanes::~SoCudaPanes() = default;

SbVec3d SoCudaPanes::Pane::placeAt(const SbVec2f& point) const {
  const auto [x, y, z] = movedBy(algorithms::inverse(toPane).value_or(identityMatrix),
                                 algorithms::Double3{2.0 * point[0] - 1, 2.0 * point[1] - 1, 0});
  return {x, y, z};
}

std::vector<SoCudaSlice*> SoCudaPanes::getSlices() const { return shownIn<SoCudaSlice>(layers); }

std::vector<SoCudaPanes::Pane> SoCudaPanes::getPanes(const SbViewportRegion& whole) const {
  return panesOf(*this, firstLayoutOf(*this), whole, !shownIn<SoCudaAxes>(layers).empty());
}

std::optional<SbViewportRegion> SoCudaPanes::getSceneViewport(const SbViewportRegion& whole) const {
  return shown.getValue() == ALL ? std::optional(quarterOf(whole, 3)) : std::nullopt;
}

SbVec3d SoCudaPanes::getPosition() const {
  const Layout layout = firstLayoutOf(*this);
  const auto [x, y, z] = movedBy(layout.matrix, crossingOf(*this, layout));
  return {x, y, z};
}

SbVec3d SoCudaPanes::getCenter() const {
  const auto [x, y, z] = centerOf(*this, firstLayoutOf(*this));
  return {x, y, z};
}

void SoCudaPanes::GLRender(SoGLRenderAction* action) {
  SoState* state = action->getState();
  const SbViewportRegion whole = SoViewportRegionElement::get(state);
  if (!Inset::canShow(*action, *this)) return;
  // Coin comes by again on its way to each shape that it has put off.
  if (!action->isRenderingTranspPaths() && !action->isRenderingDelayedPaths() && drawing_->failedAs != getNodeId()) {
    try {
      requireValidFields(*this);
      for (int axis = 0; axis < 3; ++axis) {
        if (shown.getValue() != ALL && shown.getValue() != axis) drawing_->panes.at(axis).release();
      }
      for (const Pane& pane : getPanes(whole))
        drawing_->panes.at(pane.axis).draw(*action, *this, pane, firstLayoutOf(*this));
    } catch (const std::exception& error) {
      drawing_->failedAs = getNodeId();
      postError(describe(*this), errorOf(error, this).detail());
    }
  }
  if (const std::optional<SbViewportRegion> rest = getSceneViewport(whole))
    return SoViewportRegionElement::set(state, *rest);
  SoDrawStyleElement::set(state, this, SoDrawStyleElement::INVISIBLE);
}

void SoCudaPanes::rayPick(SoRayPickAction* action) {
  SoState* state = action->getState();
  const std::optional<SbViewportRegion> rest = getSceneViewport(SoViewportRegionElement::get(state));
  if (!rest) return SoPickStyleElement::set(state, this, SoPickStyleElement::UNPICKABLE);
  SoViewportRegionElement::set(state, *rest);
  if (action->hasWorldSpaceRay()) action->computeWorldSpaceRay();
}
