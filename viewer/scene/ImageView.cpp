#include <Inventor/errors/SoDebugError.h>
#include <Inventor/nodes/SoCoordinate3.h>
#include <Inventor/nodes/SoFaceSet.h>
#include <Inventor/nodes/SoTextureCoordinate2.h>
#include <inventor_cuda/SoCudaExtract.h>
#include <inventor_cuda/SoCudaReduce.h>
#include <inventor_cuda/SoCudaTexture2.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "scene/DataViews.h"

namespace viewer {
namespace {

using inventor_cuda::Layout;

/// How a texture lies on the screen. The texture has already turned each of its axes to run with the world's.
struct Frame {
  SbVec2f size;
  bool isTransposed = false;
  bool runsDownwards = false;
};

Frame frameOf(const Layout& array, bool isFile) {
  const Layout layout = array.asImage();
  const inventor_cuda::Matrix& m = layout.matrix;
  const auto extentOf = [&](int axis) {
    return static_cast<float>(static_cast<double>(layout.dimensions[axis]) * layout.spacing(axis));
  };
  // One row alone would be too thin to see.
  if (layout.dimensions[1] == 1) return {{extentOf(0), extentOf(0) / 10}};
  if (worldAxisOf(layout, 0) > worldAxisOf(layout, 1)) return {{extentOf(1), extentOf(0)}, true};
  // An array that has no orientation gets its first row at the top, as an image has.
  // One that is no file keeps that through a crop or a spacing.
  const bool isBare =
      m[0][0] > 0 && m[1][1] > 0 && array.description.world.space.empty() && !array.description.world.isPicture;
  return {{extentOf(0), extentOf(1)}, false, isFile ? !array.hasMatrix() : isBare};
}

void addQuad(SoGroup& scene, const Frame& frame) {
  const std::array<SbVec2f, 4> corners{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
  SoMFVec2f& places = add<SoTextureCoordinate2>(scene).point;
  SoMFVec3f& points = add<SoCoordinate3>(scene).point;
  for (int corner = 0; corner < 4; ++corner) {
    const float across = corners[corner][0];
    const float up = frame.runsDownwards ? 1 - corners[corner][1] : corners[corner][1];
    places.set1Value(corner, frame.isTransposed ? SbVec2f(up, across) : SbVec2f(across, up));
    points.set1Value(corner, across * frame.size[0], corners[corner][1] * frame.size[1], 0);
  }
  add<SoFaceSet>(scene);
}

SoCudaColorMap* colorMapFor(const DataFile& file) {
  SoCudaColorMap& map = file.colorMap;
  const int components = file.layout.components;
  if (components > 2 && (!map.map.isDefault() || !map.colors.isDefault()))
    SoDebugError::postWarning("colors", "a map colours one value, and this file's samples have %d", components);
  const bool hasScale = !map.range.isDefault() || !map.scale.isDefault();
  return components == 1 || hasScale || (components == 2 && !map.hasDefaultValues()) ? &map : nullptr;
}

/// The image, thinned out to what a texture holds on any current driver.
SoNode* fittingTexture(SoNode* image, const Layout& layout) {
  const auto stepAlong = [&](int axis) { return static_cast<int>((layout.dimensions[axis] - 1) / 16384 + 1); };
  const SbVec3i32 step(stepAlong(0), stepAlong(1), isVolume(layout) ? 1 : stepAlong(2));
  if (step == SbVec3i32(1, 1, 1)) return image;
  SoDebugError::postInfo("data", "it is larger than a texture, so the picture has one sample of each %d x %d", step[0],
                         step[1] * step[2]);
  auto* thinned = new SoCudaExtract;
  thinned->input = image;
  thinned->step = step;
  return thinned;
}

void addImage(const DataFile& file, SoNode* image, const Frame& frame) {
  auto& group = add<SoSeparator>(file.scene, "image");
  auto& texture = add<SoCudaTexture2>(group);
  texture.colorMap = colorMapFor(file);
  texture.model = SoCudaTexture2::REPLACE;
  texture.wrapS = SoCudaTexture2::CLAMP;
  texture.wrapT = SoCudaTexture2::CLAMP;
  texture.input = fittingTexture(image, file.layout);
  addQuad(group, frame);
}

SoNode* maximumOf(const DataFile& file) {
  auto* projection = new SoCudaReduce;
  projection->setName("projection");
  projection->input = &file.node;
  projection->operation = SoCudaReduce::MAX;
  projection->axis = SoCudaReduce::Z;
  return projection;
}

SoNode* middleLineOf(const DataFile& file) {
  auto* section = new SoCudaExtract;
  section->setName("section");
  section->input = &file.node;
  section->origin.setValue(0, 0, static_cast<int>(file.layout.dimensions[2] / 2));
  section->size.setValue(0, 0, 1);
  return section;
}

}  // namespace

void addImageView(const DataFile& file) {
  addImage(file, isVolume(file.layout) ? maximumOf(file) : &file.node,
           frameOf(file.layout, dynamic_cast<SoCudaFile*>(&file.node) != nullptr));
}

void addSectionView(const DataFile& file) {
  // Seconds and line numbers have no proportion. Time runs downwards.
  addImage(file, isVolume(file.layout) ? middleLineOf(file) : &file.node, {{3, 2}, true, true});
}

}  // namespace viewer
