#include "inventor_cuda/drawing/Sketch.h"

#include "interop/gl/Gl.h"

#include <Inventor/actions/SoGetBoundingBoxAction.h>
#include <Inventor/nodes/SoBaseColor.h>
#include <Inventor/nodes/SoDepthBuffer.h>
#include <Inventor/nodes/SoFaceSet.h>
#include <Inventor/nodes/SoLightModel.h>
#include <Inventor/nodes/SoOrthographicCamera.h>
#include <Inventor/nodes/SoText2.h>
#include <Inventor/nodes/SoTranslation.h>
#include <Inventor/nodes/SoVertexProperty.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace inventor_cuda {
namespace {

template <class Node>
Node& addTo(SoGroup& group) {
  auto* node = new Node;
  group.addChild(node);
  return *node;
}

void addCorners(SoFaceSet& quads, const std::array<SbVec2f, 4>& corners, const SbColor& color) {
  auto& vertices = *static_cast<SoVertexProperty*>(quads.vertexProperty.getValue());
  vertices.orderedRGBA.set1Value(quads.numVertices.getNum(), color.getPackedValue());
  for (const SbVec2f& corner : corners) vertices.vertex.set1Value(vertices.vertex.getNum(), corner[0], corner[1], 0);
  quads.numVertices.set1Value(quads.numVertices.getNum(), 4);
}

}  // namespace

SbColor backgroundColor() {
  std::array<GLfloat, 4> color{};
  glGetFloatv(GL_COLOR_CLEAR_VALUE, color.data());
  return {color[0], color[1], color[2]};
}

bool isLightColor(const SbColor& color) { return color.dot({0.21F, 0.72F, 0.07F}) > 0.5F; }

Sketch::Sketch(float fontSize, const SbColor& background) : background_(background) {
  root_->renderCaching = SoSeparator::OFF;
  auto& camera = addTo<SoOrthographicCamera>(*root_);
  camera.viewportMapping = SoCamera::LEAVE_ALONE;
  camera.nearDistance = 0;
  // The sketch is at the nearest depth, so that nothing drawn later covers it.
  auto& depth = addTo<SoDepthBuffer>(*root_);
  depth.function = SoDepthBuffer::ALWAYS;
  depth.range.setValue(0, 0);
  addTo<SoLightModel>(*root_).model = SoLightModel::BASE_COLOR;
  font_->name = "sans-serif";
  font_->size = fontSize;
  root_->addChild(font_);
  for (SoFaceSet* faces : {rims_, quads_}) {
    auto* vertices = new SoVertexProperty;
    vertices->materialBinding = SoVertexProperty::PER_FACE;
    faces->vertexProperty = vertices;
    faces->numVertices.setNum(0);
    root_->addChild(faces);
  }
}

void Sketch::rectangle(const SbBox2f& box, const SbColor& color) {
  const SbVec2f& low = box.getMin();
  const SbVec2f& high = box.getMax();
  addCorners(*quads_, {low, {high[0], low[1]}, high, {low[0], high[1]}}, color);
}

void Sketch::line(SbVec2f from, SbVec2f to, float width, const SbColor& color) {
  width = std::max(std::round(width), 1.0F);
  // On whole pixels a horizontal or vertical line is sharp.
  for (SbVec2f* end : {&from, &to}) {
    for (const int axis : {0, 1}) (*end)[axis] = std::round((*end)[axis] - width / 2) + width / 2;
  }
  if (from == to) return;
  const SbVec2f way = (to - from) / (to - from).length();
  const auto add = [&](SoFaceSet& quads, float reach, const SbColor& shade) {
    const SbVec2f along = way * reach;
    const SbVec2f across(-along[1], along[0]);
    addCorners(quads, {from - along - across, to + along - across, to + along + across, from - along + across}, shade);
  };
  if (hasRims_) add(*rims_, width / 2 + 1, background_);
  add(*quads_, width / 2, color);
}

SbBox2f Sketch::boxOf(const std::string& words, const SbVec2f& place, const SbVec2f& anchor) const {
  // Only Coin knows which font it has found.
  constexpr short side = 4096;
  const auto scene = held(new SoSeparator);
  auto& camera = addTo<SoOrthographicCamera>(*scene);
  camera.height = side;
  camera.nearDistance = 0;
  scene->addChild(font_);
  addTo<SoText2>(*scene).string = words.c_str();
  SoGetBoundingBoxAction action{SbViewportRegion(side, side)};
  action.apply(scene.get());
  const SbVec2f size(action.getBoundingBox().isEmpty() ? 0 : action.getBoundingBox().getMax()[0], 0.72F * em());
  const SbVec2f start = place - SbVec2f(size[0] * anchor[0], size[1] * anchor[1]);
  return {start, start + size};
}

void Sketch::text(const std::string& words, const SbBox2f& box, const SbColor& color) {
  auto& group = addTo<SoSeparator>(*root_);
  group.renderCaching = SoSeparator::OFF;
  addTo<SoBaseColor>(group).rgb = color;
  // The text starts in the middle of a pixel, so that rounding cannot move it to another.
  addTo<SoTranslation>(group).translation.setValue(std::floor(box.getMin()[0]) + 0.5F,
                                                   std::floor(box.getMin()[1]) + 0.5F, 0);
  addTo<SoText2>(group).string = words.c_str();
  const auto grown = [&](const SbVec2f& corner, float side) {
    return SbVec2f(std::round(corner[0] + side * 0.25F * em()), std::round(corner[1] + side * 0.25F * em()));
  };
  const SbBox2f& room = texts_.emplace_back(grown(box.getMin(), -1), grown(box.getMax(), 1));
  if (hasRims_) rectangle(room, background_);
}

bool Sketch::coversText(const SbBox2f& box) const {
  return std::ranges::any_of(texts_, [&](const SbBox2f& other) { return other.intersect(box); });
}

SoSeparator& Sketch::sceneFor(const SbVec2s& size, const SbVec2f& origin) {
  const SbVec2f extent(size);
  auto& camera = *static_cast<SoOrthographicCamera*>(root_->getChild(0));
  camera.height = extent[1];
  camera.aspectRatio = extent[0] / extent[1];
  camera.position.setValue(origin[0] + extent[0] / 2, origin[1] + extent[1] / 2, 1);
  return *root_;
}

}  // namespace inventor_cuda
