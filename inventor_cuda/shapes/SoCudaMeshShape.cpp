#include <Inventor/actions/SoCallbackAction.h>
#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/actions/SoGetPrimitiveCountAction.h>
#include <Inventor/actions/SoRayPickAction.h>
#include <Inventor/elements/SoCacheElement.h>
#include <Inventor/elements/SoLazyElement.h>
#include <Inventor/elements/SoShapeStyleElement.h>
#include <inventor_cuda/SoCudaMeshShape.h>

#include <algorithm>
#include <climits>
#include <optional>

#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/drawing/HostMesh.h"
#include "inventor_cuda/drawing/MeshBuffers.h"
#include "inventor_cuda/drawing/Overlays.h"
#include "inventor_cuda/drawing/Picking.h"
#include "inventor_cuda/files/ReadFiles.h"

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

class SoCudaMeshShape::Geometry final : public Drawable {
 public:
  explicit Geometry(SoCudaMeshShape& node) : Drawable(node), node_(&node) {}

  /// Null if there is nothing to draw.
  const Mesh* mesh() { return memo().update() && mesh_.cornerCount() > 0 ? &mesh_ : nullptr; }

  void draw(SoGLRenderAction& action) {
    drawWith<ShapeCopy>(action, [&](ShapeCopy& copy) { copy.draw(action); });
  }

  std::unique_ptr<GlCopy> makeGlCopy() override { return node_->makeGlCopy(mesh_, memo()); }

 private:
  void describe() override { mesh_ = node_->describe(memo(), true); }

  SoCudaMeshShape* node_;
  Mesh mesh_;
};

SO_CUDA_NODE_ABSTRACT_SOURCE(SoCudaMeshShape, SoShape)

SoCudaMeshShape::SoCudaMeshShape() : geometry_(std::make_unique<Geometry>(*this)) {
  SO_NODE_CONSTRUCTOR(SoCudaMeshShape);
}

SoCudaMeshShape::~SoCudaMeshShape() = default;

std::unique_ptr<ShapeCopy> SoCudaMeshShape::makeGlCopy(const Mesh& mesh, Memo& run) const {
  return std::make_unique<MeshBuffers>(mesh, run);
}

void SoCudaMeshShape::notify(SoNotList* list) {
  geometry_->notice(*list);
  SoShape::notify(list);
}

bool SoCudaMeshShape::save(const std::string& filename) {
  std::optional<Memo> saving;
  saving.emplace(*this, nullptr, [&] {
    const Sink sink(filename, filesReadBy(*this), Sink::MESH);
    const Mesh mesh = describe(*saving, false);
    HostMesh(mesh, saving->context()).save(sink, mesh, saving->context());
    if (mesh.cornerCount() == 0) postNotice(inventor_cuda::describe(*this), "the mesh is empty, and was saved so");
  });
  return saving->update();
}

std::string SoCudaMeshShape::getErrorMessage() { return geometry_->errorMessage(); }

void SoCudaMeshShape::GLRender(SoGLRenderAction* action) {
  SoState* state = action->getState();
  // A display list would freeze the shape, and hold a second copy of it.
  SoCacheElement::invalidate(state);
  if ((SoShapeStyleElement::get(state)->getFlags() & SoShapeStyleElement::INVISIBLE) != 0) return;
  const Mesh* mesh = geometry_->mesh();
  if (!mesh) return;
  Legend::show(*action, mesh->legends);
  state->push();
  if (mesh->isTranslucent) SoShapeStyleElement::setTransparentMaterial(state, TRUE);
  sortAsOneObject(state);
  const auto draw = [&] {
    if (shouldGLRender(action)) geometry_->draw(*action);
  };
  mesh->overlay ? drawAsOverlay(*action, *mesh->overlay, draw) : draw();
  state->pop();
}

void SoCudaMeshShape::rayPick(SoRayPickAction* action) {
  const Mesh* mesh = shouldRayPick(action) ? geometry_->mesh() : nullptr;
  if (!mesh) return;
  computeObjectSpaceRay(action);
  geometry_->memo().use([&] { pickMesh(*action, *this, *mesh, geometry_->memo().context()); });
}

void SoCudaMeshShape::getPrimitiveCount(SoGetPrimitiveCountAction* action) {
  const Mesh* mesh = shouldPrimitiveCount(action) ? geometry_->mesh() : nullptr;
  if (!mesh) return;
  const auto corners = static_cast<int>(std::min<std::int64_t>(mesh->cornerCount(), INT_MAX));
  switch (mesh->primitive) {
    case Mesh::Primitive::POINTS: return action->addNumPoints(corners);
    case Mesh::Primitive::LINES: return action->addNumLines(corners / 2);
    case Mesh::Primitive::LINE_STRIP: return action->addNumLines(corners - 1);
    case Mesh::Primitive::TRIANGLES: return action->addNumTriangles(corners / 3);
    case Mesh::Primitive::TRIANGLE_STRIPS: return action->addNumTriangles(static_cast<int>(mesh->gridTriangles));
  }
}

void SoCudaMeshShape::computeBBox(SoAction* /*action*/, SbBox3f& box, SbVec3f& center) {
  box.makeEmpty();
  if (const Mesh* mesh = geometry_->mesh()) geometry_->memo().use([&] { box = mesh->bounds(); });
  center = box.isEmpty() ? SbVec3f(0, 0, 0) : box.getCenter();
}

void SoCudaMeshShape::generatePrimitives(SoAction* action) {
  const Mesh* mesh = geometry_->mesh();
  std::optional<HostMesh> host;
  if (mesh) geometry_->memo().use([&] { host.emplace(*mesh, geometry_->memo().context()); });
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
