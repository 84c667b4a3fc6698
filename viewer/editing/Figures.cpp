#include "editing/Figures.h"

#include <Inventor/nodes/SoCamera.h>
#include <Inventor/nodes/SoMatrixTransform.h>
#include <Inventor/nodes/SoPolygonOffset.h>
#include <inventor_cuda/SoCudaAxes.h>
#include <inventor_cuda/SoCudaHeightField.h>
#include <inventor_cuda/SoCudaPanes.h>
#include <inventor_cuda/SoCudaScaleBar.h>
#include <inventor_cuda/SoCudaSlice.h>
#include <inventor_cuda/SoCudaTexture2.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/rendering/SceneQueries.h>
#include <inventor_cuda/toolkit/views/DataViews.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "Toolkit.h"
#include "editing/Anchors.h"
#include "editing/Arrays.h"
#include "editing/Visibility.h"

namespace viewer {
namespace {

void insertAt(Edit& edit, const Anchor& anchor, SoNode& node) {
  if (anchor.toGroup == SbMatrix::identity()) return edit.insertChild(*anchor.group, anchor.index, node);
  auto* group = new SoSeparator;
  add<SoMatrixTransform>(*group).matrix = anchor.toGroup;
  group->addChild(&node);
  edit.insertChild(*anchor.group, anchor.index, *group);
}

SoCudaColorMap* translucentLabels() {
  auto* map = new SoCudaColorMap;
  map->map = SoCudaColorMap::LABELS;
  map->opacity = 0.4F;
  return map;
}

SoCudaSlice& sliceOf(SoCudaNode& array, SoCudaColorMap* map, const std::string& name = "") {
  auto* slice = new SoCudaSlice;
  if (!name.empty()) slice->setName(name.c_str());
  slice->input = &array;
  if (map) slice->colorMap = map;
  return *slice;
}

/// A volume's colours are for looking into it, so a slice gets greys.
SoCudaSlice& baseLayerOf(const SceneIndex& scene, const Anchor& anchor) {
  SoCudaNode& array = valuesBehind(*anchor.array);
  const inventor_cuda::Layout layout = array.getLayout().value_or(anchor.layout);
  const auto* own = &array == anchor.array ? nodeIn<SoCudaColorMap>(*anchor.shape, "colorMap") : nullptr;
  const bool keepsColors =
      own && (dynamic_cast<SoCudaSlice*>(anchor.shape.get()) || own->map.getValue() == SoCudaColorMap::LABELS);
  SoCudaSlice& layer = sliceOf(array, nullptr, scene.freeName("layer"));
  if (layout.components > 1 && !keepsColors) return layer;
  auto* map = new SoCudaColorMap;
  map->setName(scene.freeName("window").c_str());
  layer.colorMap = map;
  for (const char* name : {"map", "colors", "range", "scale"}) {
    if (keepsColors && !own->getField(name)->isDefault()) map->getField(name)->copyFrom(*own->getField(name));
  }
  if (keepsColors || isSegmented(array)) return layer;
  adopt(windowLook(layout.description), *map);
  if (const Distribution values{Selection(array)}; values.varies()) adopt(plainLook(values), *map);
  return layer;
}

/// If the scene has slices along the array's axes, the panes start at the same positions.
void startAtSlices(SoCudaPanes& panes, const std::vector<Anchor>& anchors) {
  for (const Anchor& anchor : anchors) {
    const auto* slice = dynamic_cast<SoCudaSlice*>(anchor.shape.get());
    if (!slice || anchor.array != anchors[0].array || slice->index.isDefault() || !slice->plane.isDefault()) continue;
    SbVec3d index = indexAt(anchor.layout, panes.getPosition());
    index[slice->axis.getValue()] = slice->index.getValue();
    const SbVec3d place = placeIn(anchor.layout, {index[0], index[1], index[2]});
    panes.position.setExact({place[0], place[1], place[2]});
  }
}

SoCudaPanes& addPanes(Edit& edit, const SceneIndex& scene) {
  const Ref<SoGroup> layers(new SoGroup);
  std::set<const SoCudaNode*> taken;
  const std::vector<Anchor> anchors = anchorsUnder(scene.root());
  for (const Anchor& anchor : anchors) {
    if (!anchor.isGrid || !isVolume(anchor.layout) || !taken.insert(anchor.array).second) continue;
    const auto* channels = dynamic_cast<SoMFNode*>(anchor.shape->getField("channelMaps"));
    if (channels && channels->getNum() > 0) {
      SoCudaSlice& layer = sliceOf(*anchor.array, nullptr, taken.size() == 1 ? scene.freeName("layer") : "");
      layer.channelMaps.copyFrom(*channels);
      layers->addChild(&layer);
    } else if (taken.size() == 1) {
      layers->addChild(&baseLayerOf(scene, anchor));
    }
    if (isSegmented(*anchor.array) && (taken.size() > 1 || &valuesBehind(*anchor.array) != anchor.array))
      layers->addChild(&sliceOf(*anchor.array, translucentLabels()));
  }
  if (taken.empty()) throw Failure("three slices need a volume, and the scene shows none");
  for (SoCudaAnnotation* annotation : scene.all<SoCudaAnnotation>()) {
    if (isShown(scene, *annotation) == true) layers->addChild(annotation);
  }
  auto* panes = new SoCudaPanes;
  panes->setName(scene.freeName("panes").c_str());
  panes->layers = layers.get();
  startAtSlices(*panes, anchors);
  edit.insertChild(scene.root(), 0, *panes);
  return *panes;
}

void appendLayer(Edit& edit, const SceneIndex& scene, const std::function<SoNode&()>& make) {
  for (const SoCudaPanes* panes : scene.all<SoCudaPanes>()) {
    auto* layers = nodeIn<SoGroup>(*panes, "layers");
    if (layers && scene.includedFrom(*layers).empty()) edit.appendChild(*layers, make());
  }
}

/// Sets the box of axes around data that is not a grid.
void fitBox(SoCudaAxes& axes, SoNode& shapes) {
  const SbBox3f box = worldBoundsOf(shapes, {1, 1}).project();
  if (box.isEmpty()) return;
  axes.low = box.getMin();
  // The heights of a height field may be scaled.
  const bool hasHeights = !shapes.isOfType(SoCudaHeightField::getClassTypeId());
  axes.high.setValue(box.getMax()[0], box.getMax()[1], (hasHeights ? box.getMax() : box.getMin())[2]);
}

/// Whether the array has only 0 and one other value.
bool looksLikeMask(SoCudaNode& array) {
  const inventor_cuda::Statistics all = Overview(array).node().getStatistics().value_or(inventor_cuda::Statistics());
  const double meanSquare = all.stddev * all.stddev + all.mean * all.mean;
  return all.min == 0 && all.max >= 1 && std::abs(meanSquare - all.mean * all.max) < 1e-5 * meanSquare;
}

}  // namespace

bool showsFlat(const SoFieldContainer& shape) {
  return dynamic_cast<const SoCudaSlice*>(&shape) || dynamic_cast<const SoCudaTexture2*>(&shape);
}

SoType typeOf(Figure figure) {
  return figure == Figure::PANES  ? SoCudaPanes::getClassTypeId()
         : figure == Figure::AXES ? SoCudaAxes::getClassTypeId()
                                  : SoCudaScaleBar::getClassTypeId();
}

void addAnnotation(Edit& edit, const SceneIndex& scene, SoCudaAnnotation& annotation) {
  const std::vector<Anchor> anchors = anchorsUnder(scene.root());
  const std::vector<SoCudaPanes*> panes = scene.all<SoCudaPanes>();
  if (auto* axes = dynamic_cast<SoCudaAxes*>(&annotation);
      axes && (anchors.empty() ? panes.empty() : !anchors[0].isGrid))
    fitBox(*axes, anchors.empty() ? scene.root() : *anchors[0].shape);
  appendLayer(edit, scene, [&]() -> SoNode& { return annotation; });
  if (!anchors.empty()) {
    annotation.input = anchors[0].array;
    insertAt(edit, anchors[0], annotation);
  } else if (!panes.empty() && !panes[0]->getSlices().empty()) {
    annotation.input = panes[0]->getSlices()[0]->input.getValue();
  } else {
    // Insert after the camera and before the shapes, where no transform applies yet.
    const Ref<SoPath> camera = findFirst(scene.root(), SoCamera::getClassTypeId());
    auto* group = camera ? dynamic_cast<SoGroup*>(camera->getNodeFromTail(1)) : nullptr;
    group ? edit.insertChild(*group, camera->getIndexFromTail(0) + 1, annotation)
          : edit.insertChild(scene.root(), 0, annotation);
  }
}

SoNode& addFigure(Edit& edit, const SceneIndex& scene, Figure figure) {
  if (figure == Figure::PANES) return addPanes(edit, scene);
  if (std::ranges::any_of(anchorsUnder(scene.root()),
                          [](const Anchor& anchor) { return anchor.shape->getName() == "plot"; }))
    throw Failure("a plot is drawn to no scale, so it can have no axes or scale bar");
  const Ref annotation(static_cast<SoCudaAnnotation*>(typeOf(figure).createInstance()));
  annotation->setName(scene.freeName(figure == Figure::AXES ? "axes" : "scaleBar").c_str());
  addAnnotation(edit, scene, *annotation);
  return *annotation;
}

void addFigures(SoSeparator& root, const Options& options) {
  for (const auto& [figure, isWanted] : {std::pair(Figure::AXES, options.hasAxes),
                                         {Figure::SCALE_BAR, options.hasScaleBar},
                                         {Figure::PANES, options.hasPanes}}) {
    Edit forGood;
    if (isWanted && !findFirst(root, typeOf(figure))) addFigure(forGood, SceneIndex(root), figure);
  }
}

void addOverlays(Edit& edit, const SceneIndex& scene, SoCudaNode& labels, SoCudaNode& scan) {
  const Ref<SoCudaColorMap> map(translucentLabels());
  const std::vector<Anchor> anchors = anchorsUnder(scene.root());
  bool isSeen = std::ranges::count(anchors, &labels, &Anchor::array) > 0;
  // Go backwards, so that an insertion does not shift the indices of the remaining anchors.
  for (const Anchor& anchor : anchors | std::views::reverse) {
    auto* slice = dynamic_cast<SoCudaSlice*>(anchor.shape.get());
    if (!showsFlat(*anchor.shape) || !leadsTo(scan, *anchor.array)) continue;
    SoCudaSlice& overlay = sliceOf(labels, map.get());
    isSeen = true;
    if (slice) {
      overlay.like = slice->like.getValue() ? slice->like.getValue() : slice;
      insertAt(edit, anchor, overlay);
      continue;
    }
    auto* group = new SoSeparator;
    auto& inFront = add<SoPolygonOffset>(*group);
    inFront.factor = -1;
    inFront.units = -16;
    group->addChild(&overlay);
    insertAt(edit, anchor, *group);
  }
  const std::vector<SoCudaPanes*> panes = scene.all<SoCudaPanes>();
  if (!isSeen && panes.empty() && !anchors.empty() && anchors[0].isGrid && isVolume(anchors[0].layout))
    addPanes(edit, scene);
  if (!isSeen && !panes.empty() && isShown(scene, *panes[0]) == false) showChild(edit, scene, *panes[0]);
  appendLayer(edit, SceneIndex(scene.root()),
              [&]() -> SoNode& { return sliceOf(labels, map.get(), scene.freeName("overlay")); });
}

bool overlayIfMask(Edit& edit, const SceneIndex& scene, SoCudaNode& file) {
  const std::vector<Anchor> anchors = anchorsUnder(scene.root());
  const std::optional<inventor_cuda::Layout> layout = file.getLayout();
  if (anchors.empty() || !anchors[0].isGrid || !layout || layout->components > 1 ||
      isVolume(*layout) != isVolume(anchors[0].layout) || (!looksLikeLabels(file) && !looksLikeMask(file)))
    return false;
  file.setName(scene.freeName("mask").c_str());
  if (!areLabels(*layout)) file.meaning = SoCudaNode::LABELS;
  const inventor_cuda::Layout& scan = anchors[0].layout;
  const inventor_cuda::World& world = layout->description.world;
  // A mask of the scan's size that has no unit or coordinate system is aligned with the scan by index.
  if (layout->dimensions == scan.dimensions && world.space.empty() && world.lengthUnit() == inventor_cuda::Unit::NONE &&
      layout->matrix != scan.matrix) {
    std::array<double, 16> numbers{};
    for (int index = 0; index < 16; ++index) numbers[index] = scan.matrix[index % 4][index / 4];
    file.matrix.setExact(numbers);
    file.lengthUnit = nameOf(scan.description.world.lengthUnit());
  } else if (world.lengthUnit() == inventor_cuda::Unit::NONE &&
             scan.description.world.lengthUnit() == inventor_cuda::Unit::MILLIMETER) {
    // Programs that make masks often leave the unit out.
    file.lengthUnit = "mm";
  }

  addOverlays(edit, scene, file, *anchors[0].array);
  return true;
}

}  // namespace viewer
