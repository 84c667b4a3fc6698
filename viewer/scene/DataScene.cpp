#include "scene/DataScene.h"

#include <Inventor/errors/SoDebugError.h>
#include <Inventor/nodes/SoCoordinate3.h>
#include <Inventor/nodes/SoFaceSet.h>
#include <Inventor/nodes/SoTextureCoordinate2.h>
#include <inventor_cuda/SoCudaColorMap.h>
#include <inventor_cuda/SoCudaFile.h>
#include <inventor_cuda/SoCudaReduce.h>
#include <inventor_cuda/SoCudaShape.h>
#include <inventor_cuda/SoCudaTexture2.h>

#include <array>
#include <cmath>

#include "Failure.h"

namespace viewer {
namespace {

using inventor_cuda::Layout;

template <class Node>
Node& add(SoGroup& group) {
  auto* node = new Node;
  group.addChild(node);
  return *node;
}

float extentOf(const Layout& layout, int axis) {
  const inventor_cuda::Matrix& m = layout.matrix;
  return static_cast<float>(static_cast<double>(layout.dimensions[axis]) *
                            std::hypot(m[0][axis], m[1][axis], m[2][axis]));
}

void addImage(SoSeparator& scene, SoCudaNode& data, SoNode* colorMap, const Layout& layout) {
  auto& texture = add<SoCudaTexture2>(scene);
  texture.input = &data;
  texture.colorMap = colorMap;
  texture.model = SoCudaTexture2::REPLACE;
  texture.wrapS = SoCudaTexture2::CLAMP;
  texture.wrapT = SoCudaTexture2::CLAMP;
  if (layout.dimensions[2] > 1) {
    auto* projection = new SoCudaReduce;
    projection->input = &data;
    projection->operation = SoCudaReduce::MAX;
    projection->axis = SoCudaReduce::Z;
    texture.input = projection;
  }
  const float width = extentOf(layout, 0);
  // One row alone would be too thin to see.
  const float height = layout.dimensions[1] > 1 ? extentOf(layout, 1) : width / 10;
  const std::array<SbVec2f, 4> corners{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
  // An array that has no orientation gets its first row at the top, as an image has.
  const std::array<SbVec2f, 4> flipped{corners[3], corners[2], corners[1], corners[0]};
  const bool isOriented = layout.matrix != inventor_cuda::identityMatrix;
  add<SoTextureCoordinate2>(scene).point.setValues(0, corners.size(), (isOriented ? corners : flipped).data());
  SoMFVec3f& points = add<SoCoordinate3>(scene).point;
  for (int corner = 0; corner < 4; ++corner)
    points.set1Value(corner, corners[corner][0] * width, corners[corner][1] * height, 0);
  add<SoFaceSet>(scene);
}

}  // namespace

Ref<SoSeparator> makeDataScene(const std::string& path) {
  Ref<SoSeparator> scene(new SoSeparator);
  auto& data = add<SoCudaFile>(*scene);
  data.setName("data");
  data.filename = path.c_str();
  add<SoCudaColorMap>(*scene).setName("colors");
  return scene;
}

void addDataView(SoSeparator& scene) {
  auto& data = *static_cast<SoCudaFile*>(scene.getChild(0));
  auto& colorMap = *static_cast<SoCudaColorMap*>(scene.getChild(1));
  const std::optional<inventor_cuda::ConstArrayView> output = data.getOutput();
  if (!output) throw ReportedFailure();
  const Layout& layout = output->layout;
  const bool hasPalette = !colorMap.map.isDefault() || !colorMap.colors.isDefault();
  if (layout.components > 2 && hasPalette) {
    SoDebugError::postWarning("colors", "a map colours one value, and this file's samples have %d", layout.components);
  }
  const bool isList = layout.dimensions[1] == 1 && layout.dimensions[2] == 1;
  if (isList && layout.components > 1 && layout.type != inventor_cuda::ElementType::UINT8 && !isComplex(layout.type)) {
    add<SoCudaShape>(scene).vertices = &data;
  } else {
    const bool hasScale = !colorMap.range.isDefault() || !colorMap.scale.isDefault();
    const bool usesMap = layout.components == 1 || hasScale || (layout.components == 2 && !colorMap.hasDefaultValues());
    addImage(scene, data, usesMap ? &colorMap : nullptr, layout);
  }
}

}  // namespace viewer
