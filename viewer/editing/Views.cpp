#include "editing/Views.h"

#include <Inventor/actions/SoGetBoundingBoxAction.h>
#include <Inventor/nodes/SoClipPlane.h>
#include <Inventor/nodes/SoShape.h>
#include <inventor_cuda/SoCudaHeightField.h>
#include <inventor_cuda/SoCudaIsosurface.h>
#include <inventor_cuda/SoCudaPointCloud.h>
#include <inventor_cuda/SoCudaShape.h>
#include <inventor_cuda/SoCudaSlice.h>
#include <inventor_cuda/SoCudaVolume.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/views/DataViews.h>

#include <algorithm>
#include <array>

#include "Toolkit.h"
#include "editing/Arrays.h"
#include "editing/ColorFitting.h"
#include "editing/Visibility.h"

namespace viewer {
namespace {

using inventor_cuda::Layout;

bool isList(const Layout& layout) { return layout.sampleCount() == std::ranges::max(layout.dimensions); }
bool isImage(const Layout& layout) { return !isList(layout) && !isVolume(layout); }
bool isScalarVolume(const Layout& layout) { return isVolume(layout) && layout.components == 1; }
bool isRealVectors(const Layout& layout) { return layout.components > 1 && !isComplex(layout.type); }

template <class Shape>
Shape& addColored(SoGroup& group, SoCudaNode& array, const Layout& layout) {
  auto& shape = add<Shape>(group);
  shape.input = &array;
  if (layout.components == 1) shape.colorMap = new SoCudaColorMap;
  if constexpr (requires { shape.channelMaps; }) {
    if (layout.description.meaning == inventor_cuda::Meaning::CHANNELS) addChannelMaps(shape.channelMaps, array, -1);
    if (looksLikeLabels(array)) nodeIn<SoCudaColorMap>(shape, "colorMap")->map = SoCudaColorMap::LABELS;
  }
  return shape;
}

SoNode& addVolume(SoGroup& group, SoCudaNode& array, const Layout& layout) {
  auto& volume = addColored<SoCudaVolume>(group, array, layout);
  if (thicknessFor(layout) > 0) volume.thickness = thicknessFor(layout);
  return volume;
}

SoNode& addSlice(SoGroup& group, SoCudaNode& array, const Layout& layout) {
  auto& slice = addColored<SoCudaSlice>(group, array, layout);
  if (!isVolume(layout) && layout.dimensions[2] > 1)
    slice.axis = layout.dimensions[0] == 1 ? SoCudaSlice::X : SoCudaSlice::Y;
  return slice;
}

SoNode& addHeightField(SoGroup& group, SoCudaNode& array, const Layout& layout) {
  auto& field = addColored<SoCudaHeightField>(group, array, layout);
  nodeIn<SoCudaColorMap>(field, "colorMap")->map = SoCudaColorMap::VIRIDIS;
  return field;
}

SoNode& addIsosurface(SoGroup& group, SoCudaNode& array, const Layout& /*layout*/) {
  SoCudaIsosurface& surface = addSurface(group, array);
  if (!looksLikeLabels(array)) return surface;
  auto* map = new SoCudaColorMap;
  map->map = SoCudaColorMap::LABELS;
  surface.colorMap = map;
  return surface;
}

SoNode& addCloud(SoGroup& group, SoCudaNode& array, const Layout& /*layout*/) {
  auto& cloud = add<SoCudaPointCloud>(group);
  cloud.vertices = &array;
  return cloud;
}

SoNode& addLines(SoGroup& group, SoCudaNode& array, const Layout& layout) {
  auto& shape = add<SoCudaShape>(group);
  shape.vertices = &array;
  shape.shapeType = isList(layout) ? SoCudaShape::LINE_STRIP : SoCudaShape::GRID;
  return shape;
}

SoNode& addCurve(SoGroup& group, SoCudaNode& array, const Layout& /*layout*/) { return addPlot(group, array); }

struct Way {
  const char* name;
  const char* nodeName;
  const char* summary;
  bool (*suits)(const Layout&);
  SoNode& (*add)(SoGroup&, SoCudaNode&, const Layout&);
};

constexpr std::array<Way, 8> ways{{
    {"Volume", "volume", "See into it", isVolume, addVolume},
    {"Slice", "slice", "A plane through it, which you can drag", isVolume, addSlice},
    {"Isosurface", "surface", "The surface at one level", isScalarVolume, addIsosurface},
    {"Image", "picture", "Flat, in its place in the world", isImage, addSlice},
    {"Height field", "heights", "A lit surface that is as high as the values",
     [](const Layout& layout) { return isImage(layout) && layout.components == 1; }, addHeightField},
    {"Plot", "plot", "A curve", isSignal, addCurve},
    {"Points", "cloud", "A point for each sample, at its x, y and z", isRealVectors, addCloud},
    {"Joined points", "mesh", "A line through the samples, or a grid over those of an image",
     [](const Layout& layout) { return isRealVectors(layout) && !isVolume(layout); }, addLines},
}};
constexpr const char* clipPlaneName = "Clip plane";

/// A node that draws the array or, if there is none, one of the array's inputs.
SoFieldContainer* neighbourFor(const SceneIndex& scene, SoCudaNode& array) {
  std::vector<SoFieldContainer*> shapes = scene.objects();
  std::erase_if(shapes, [&](const SoFieldContainer* object) {
    return !drawsArray(*object) || !scene.includedFrom(*object).empty() || scene.placesOf(*object).empty() ||
           liesInPanes(scene, *object);
  });
  for (const SoCudaNode* source : thoseOfType<SoCudaNode>(objectsUnder(array))) {
    const auto found = std::ranges::find_if(shapes, [&](SoFieldContainer* shape) { return leadsTo(*shape, *source); });
    if (found != shapes.end()) return *found;
  }
  return nullptr;
}

/// The place is after a shape, but before a texture, which would also apply to the new shape.
Place placeBeside(const SceneIndex& scene, const SoFieldContainer* neighbour) {
  const std::vector<Place> places = neighbour ? outerPlacesOf(scene, *neighbour) : std::vector<Place>();
  if (places.empty()) return {&scene.root(), scene.root().getNumChildren()};
  const Place place = places.front();
  const bool isShape = dynamic_cast<const SoShape*>(neighbour) != nullptr;
  const std::vector<Place> outer = outerPlacesOf(scene, *place.group);
  // A group that starts with the texture belongs to it and may be hidden as a whole, so insert outside the group.
  const bool isNeighboursOwn = place.index == 0 && !isShape;
  if (isNeighboursOwn && !outer.empty()) return outer.front();
  return {place.group, place.index + (isShape ? 1 : 0)};
}

SoNode& addClipPlane(Edit& edit, const SceneIndex& scene, SoCudaNode& array, const SbVec3f& sight) {
  auto* shape = dynamic_cast<SoShape*>(neighbourFor(scene, array));
  if (!shape) throw Failure("no shape shows " + labelOf(array) + ", so there is nothing to clip");
  SoGetBoundingBoxAction bounds{SbViewportRegion()};
  bounds.apply(shape);
  auto* clip = new SoClipPlane;
  clip->setName(scene.freeName("clip").c_str());
  clip->plane = SbPlane(sight.getClosestAxis(),
                        bounds.getBoundingBox().isEmpty() ? SbVec3f(0, 0, 0) : bounds.getBoundingBox().getCenter());
  const Place place = outerPlacesOf(scene, *shape).front();
  edit.insertChild(*place.group, place.index, *clip);
  return *clip;
}

}  // namespace

std::vector<Offer> viewOffers(const Layout& layout) {
  std::vector<Offer> offers;
  for (const Way& way : ways) {
    if (way.suits(layout)) offers.push_back({way.name, way.summary});
  }
  offers.push_back({clipPlaneName, "Cuts away the near half of what shows it"});
  return offers;
}

SoNode& addView(Edit& edit, const SceneIndex& scene, SoCudaNode& array, const std::string& name, const SbVec3f& sight) {
  if (name == clipPlaneName) return addClipPlane(edit, scene, array, sight);
  const std::optional<Layout> layout = layoutOf(array);
  if (!layout) throw Failure(labelOf(array) + " has no array to show");
  const auto* way = std::ranges::find(ways, name, [](const Way& known) { return std::string_view(known.name); });
  if (way == ways.end() || !way->suits(*layout)) throw Failure(labelOf(array) + " cannot be shown as \"" + name + '"');

  const Ref<SoSeparator> group(new SoSeparator);
  SoNode& shape = way->add(*group, array, *layout);
  shape.setName(scene.freeName(way->nodeName).c_str());
  fitToValues(edit, {&array, &shape, nodeIn<SoCudaColorMap>(shape, "colorMap")});
  const Place place = placeBeside(scene, neighbourFor(scene, array));
  edit.insertChild(*place.group, place.index, group->getNumChildren() > 1 ? *group : shape);
  return shape;
}

}  // namespace viewer
