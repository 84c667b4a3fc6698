#include <Inventor/actions/SoCallbackAction.h>
#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/actions/SoGetPrimitiveCountAction.h>
#include <Inventor/actions/SoRayPickAction.h>
#include <Inventor/elements/SoLazyElement.h>
#include <Inventor/elements/SoShapeStyleElement.h>
#include <inventor_cuda/SoCudaMeshShape.h>

#include <algorithm>
#include <climits>
#include <optional>

#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/drawing/HostMesh.h"
#include "inventor_cuda/drawing/MeshCopy.h"
#include "inventor_cuda/drawing/Overlays.h"
#include "inventor_cuda/drawing/Picking.h"
#include "inventor_cuda/files/ReadFiles.h"
#include "inventor_cuda/formats/Sink.h"

using namespace inventor_cuda;

namespace {

/// Coin would sort triangles on the host in every frame. Sorting the shape as a whole keeps it on the device.
void sortAsOneObject(SoState* state) {
  const int type = SoShapeStyleElement::getTransparencyType(state);
  if (type == SoGLRenderAction::SORTED_OBJECT_SORTED_TRIANGLE_BLEND) {
    SoShapeStyleElement::setTransparencyType(state, SoGLRenderAction::SORTED_OBJECT_BLEND);
  } else if (type == SoGLRenderAction::SORTED_OBJECT_SORTED_TRIANGLE_ADD) {
    SoShapeStyleElement::setTransparencyType(state, SoGLRenderAction::SORTED_OBJECT_ADD);
  }
}

}  // namespace

SO_CUDA_NODE_ABSTRACT_SOURCE(SoCudaMeshShape, SoCudaBaseShape)

SoCudaMeshShape::SoCudaMeshShape() : mesh_(std::make_unique<Mesh>()) { SO_NODE_CONSTRUCTOR(SoCudaMeshShape); }

SoCudaMeshShape::~SoCudaMeshShape() = default;

void SoCudaMeshShape::update() { *mesh_ = describe(memo(), true); }

const Mesh* SoCudaMeshShape::currentMesh() const {
  return memo().update() && mesh_->cornerCount() > 0 ? mesh_.get() : nullptr;
}

std::unique_ptr<GlCopy> SoCudaMeshShape::makeGlCopy() const { return std::make_unique<MeshCopy>(*mesh_, memo()); }

bool SoCudaMeshShape::visitMesh(const std::function<void(const MeshArrays&)>& visit) {
  std::optional<Memo> copying;
  copying.emplace(*this, nullptr, [&] {
    const Mesh mesh = describe(*copying, false);
    HostMesh(mesh, copying->context()).visitArrays(mesh, copying->context(), visit);
  });
  return copying->update();
}

bool SoCudaMeshShape::save(const std::string& filename) {
  const std::string name = inventor_cuda::describe(*this);
  std::optional<Sink> sink;
  if (!succeeds(name, [&] { sink.emplace(filename, filesReadBy(*this), Sink::MESH); })) return false;
  return visitMesh([&](const MeshArrays& mesh) {
    sink->write(mesh);
    if (mesh.indices.value_or(mesh.vertices).layout.sampleCount() == 0)
      postNotice(name, "the saved mesh is empty, as it is when an isosurface's level lies outside the values");
  });
}

std::optional<SoCudaMeshShape::Measures> SoCudaMeshShape::measure() {
  std::optional<Measures> measures;
  std::optional<Memo> measuring;
  measuring.emplace(*this, nullptr, [&] {
    const Mesh mesh = describe(*measuring, false);
    measures = HostMesh(mesh, measuring->context()).measure();
  });
  return measuring->update() ? measures : std::nullopt;
}

void SoCudaMeshShape::draw(SoGLRenderAction& action) {
  if (mesh_->cornerCount() == 0) return;
  Legend::show(action, mesh_->legends);
  if (mesh_->isTranslucent) SoShapeStyleElement::setTransparentMaterial(action.getState(), TRUE);
  sortAsOneObject(action.getState());
  const auto drawCopy = [&] {
    if (shouldGLRender(&action)) drawable().drawWith<ShapeCopy>(action, [&](ShapeCopy& copy) { copy.draw(action); });
  };
  mesh_->overlay ? drawAsOverlay(action, *mesh_->overlay, drawCopy) : drawCopy();
}

void SoCudaMeshShape::rayPick(SoRayPickAction* action) {
  const Mesh* mesh = shouldRayPick(action) ? currentMesh() : nullptr;
  if (!mesh) return;
  computeObjectSpaceRay(action);
  memo().use([&] { pickMesh(*action, *this, *mesh, memo().context()); });
}

void SoCudaMeshShape::getPrimitiveCount(SoGetPrimitiveCountAction* action) {
  const Mesh* mesh = shouldPrimitiveCount(action) ? currentMesh() : nullptr;
  if (!mesh) return;
  const auto corners = static_cast<int>(std::min<std::int64_t>(mesh->cornerCount(), INT_MAX));
  switch (mesh->primitive) {
    case Mesh::Primitive::POINTS: return action->addNumPoints(corners);
    case Mesh::Primitive::LINES: return action->addNumLines(corners / 2);
    case Mesh::Primitive::LINE_STRIP: return action->addNumLines(corners - 1);
    case Mesh::Primitive::TRIANGLES: return action->addNumTriangles(corners / 3);
    case Mesh::Primitive::TRIANGLE_STRIPS:
      return action->addNumTriangles(static_cast<int>(std::min<std::int64_t>(mesh->gridTriangles, INT_MAX)));
  }
}

void SoCudaMeshShape::computeBBox(SoAction* action, SbBox3f& box, SbVec3f& center) {
  box.makeEmpty();
  if (const Mesh* mesh = currentMesh()) memo().use([&] { box = mesh->bounds(); });
  cacheNoPreview(action);
  center = box.isEmpty() ? SbVec3f(0, 0, 0) : box.getCenter();
}

void SoCudaMeshShape::generatePrimitives(SoAction* action) {
  const Mesh* mesh = currentMesh();
  std::optional<HostMesh> host;
  if (mesh && mesh->has(Mesh::POSITIONS)) {
    memo().use([&] { host.emplace(*mesh, memo().context()); });
  } else if (mesh) {
    // A shape that is drawn from bricks has no positions, so its whole mesh is made now.
    std::optional<Memo> whole;
    whole.emplace(*this, nullptr, [&] { host.emplace(describe(*whole, false), whole->context()); }).update();
  }
  if (!host) return;

  SoState* state = action->getState();
  state->push();
  const std::vector<std::uint32_t>& colors = host->packedColors();
  if (!colors.empty() && action->isOfType(SoCallbackAction::getClassTypeId())) {
    SoLazyElement::setPacked(state, this, static_cast<int>(colors.size()), colors.data(), mesh->isTranslucent);
  }
  constexpr std::array kinds{POINTS, LINES, TRIANGLES};
  beginShape(action, kinds[mesh->cornersPerPrimitive() - 1]);
  host->forEachPrimitive([&](std::span<const std::uint32_t> corners) {
    for (const std::uint32_t corner : corners) {
      const SoPrimitiveVertex vertex = host->vertex(corner);
      shapeVertex(&vertex);
    }
  });
  endShape();
  state->pop();
}
