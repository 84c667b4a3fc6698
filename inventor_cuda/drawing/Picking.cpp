#include "inventor_cuda/drawing/Picking.h"

#include <Inventor/SbLine.h>
#include <Inventor/SoPickedPoint.h>
#include <Inventor/actions/SoRayPickAction.h>
#include <Inventor/elements/SoModelMatrixElement.h>
#include <Inventor/elements/SoPickStyleElement.h>
#include <Inventor/elements/SoShapeHintsElement.h>
#include <Inventor/elements/SoViewVolumeElement.h>
#include <Inventor/elements/SoViewportRegionElement.h>
#include <Inventor/nodes/SoNode.h>
#include <inventor_cuda/SoCudaDetail.h>

#include <algorithm>
#include <climits>

#include "algorithms/core/Matrices.h"
#include "interop/Buffer.h"
#include "interop/HostContext.h"
#include "inventor_cuda/core/CoinMatrix.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/drawing/CoinVectors.h"
#include "inventor_cuda/drawing/Samples.h"

namespace inventor_cuda {
namespace {

using namespace algorithms;

/// Coin does not tell how wide its ray is, so this ray is at least as wide, and Coin confirms each hit.
PickRay rayOf(SoRayPickAction& action) {
  SoState* state = action.getState();
  PickRay ray{toMatrix(SoModelMatrixElement::get(state))};
  const SbLine& line = action.getLine();
  const Double3 direction = Basis<double>::of(ray.toWorld) * toDouble3(line.getDirection());
  ray.origin = movedBy(ray.toWorld, toDouble3(line.getPosition()));
  ray.direction = direction * (1 / lengthOf(direction));

  const auto* camera =
      static_cast<const SoReplacedElement*>(state->getConstElement(SoViewVolumeElement::getClassStackIndex()));
  constexpr double radiusWithoutCamera = 0.01;
  constexpr double slack = 1.01;
  ray.radius = slack * radiusWithoutCamera;
  if (camera->getNodeId() == 0) return ray;
  const SbViewVolume& view = SoViewVolumeElement::get(state);
  const int pixels = std::max<int>(SoViewportRegionElement::get(state).getViewportSizePixels()[1], 1);
  ray.radius = slack * view.getHeight() / pixels * std::max(action.getRadius(), 0.01F);
  if (view.getProjectionType() == SbViewVolume::PERSPECTIVE) ray.widening = ray.radius / view.getNearDist();
  return ray;
}

class MeshPick {
 public:
  MeshPick(SoRayPickAction& action, const Mesh& mesh, Context& context)
      : action_(&action), mesh_(&mesh), stream_(context.stream()), ray_(rayOf(action)) {
    const Layout written{ElementType::FLOAT, {mesh.vertexCount, 1, 1}, 3};
    primitives_ = {mesh.positions ? *mesh.positions : ConstArrayView{partOf<void>(Mesh::POSITIONS), written},
                   partOf<std::uint32_t>(Mesh::INDICES), mesh.cornerCount(), mesh.cornersPerPrimitive(),
                   mesh.isStrip()};
    if (!mesh.positions) origin_ = mesh.origin;
    ray_.toWorld = product(ray_.toWorld, translationBy(origin_));
    SoState* state = action.getState();
    const bool isHintedClockwise = SoShapeHintsElement::getVertexOrdering(state) == SoShapeHintsElement::CLOCKWISE;
    isReversed_ =
        (mesh.isTwoSided ? mesh.isClockwise : isHintedClockwise) != (SoModelMatrixElement::get(state).det3() < 0);
  }

  std::vector<Hit> findHits() {
    const HitSurvey survey = surveyHits(stream_, primitives_, ray_);
    if (survey.count == 0) return {};
    primitives_.normals = partOf<Float3>(Mesh::NORMALS);
    primitives_.texCoords = partOf<Float2>(Mesh::TEX_COORDS);
    if (!action_->isPickAll()) {
      std::vector<Hit> nearest = describe({&survey.nearest, 1});
      if (counts(nearest[0])) return nearest;
    }
    std::vector<Hit> hits = describe(listHits(stream_, primitives_, ray_, survey.count));
    std::erase_if(hits, [&](const Hit& hit) { return !counts(hit); });
    // A ray through an edge meets both of its triangles.
    const auto isSamePlace = [&](const Hit& a, const Hit& b) {
      return primitives_.cornersEach > 1 && a.isFront == b.isFront && toSbVec(a.point) == toSbVec(b.point);
    };
    hits.erase(std::ranges::unique(hits, isSamePlace).begin(), hits.end());
    if (!action_->isPickAll() && !hits.empty()) hits.erase(hits.begin() + 1, hits.end());
    return hits;
  }

  void add(const Hit& hit, SoNode& node) const {
    SoPickedPoint* point = action_->addIntersection(toSbVec(hit.point), isFront(hit));
    if (!point) return;
    const float length = lengthOf(hit.normal);
    point->setObjectNormal(length > 0 ? toSbVec(hit.normal) / length : SbVec3f(0, 0, 1));
    point->setObjectTextureCoords({hit.texCoord.x, hit.texCoord.y, 0, 1});
    point->setMaterialIndex(mesh_->has(Mesh::COLORS) ? static_cast<int>(hit.nearestVertex) : 0);
    const std::int64_t sample = mesh_->sampleOf ? mesh_->sampleOf(stream_, hit) : hit.nearestVertex;
    SoCudaDetail* detail = mesh_->readDetail     ? mesh_->readDetail(sample)
                           : mesh_->sampled.data ? detailOf(stream_, mesh_->sampled, sample, mesh_->sampledOrigin)
                                                 : new SoCudaDetail({static_cast<int>(sample), 0, 0}, {});
    if (mesh_->primitive != Mesh::Primitive::TRIANGLE_STRIPS) detail->setPrimitiveIndex(hit.primitive);
    point->setDetail(detail, &node);
  }

 private:
  template <class Item>
  const Item* partOf(Mesh::Part part) {
    if (!mesh_->has(part)) return nullptr;
    if (const void* const items = mesh_->parts[part].onHost) return static_cast<const Item*>(items);
    mesh_->parts[part].write(stream_, parts_[part].reserve(stream_.context(), mesh_->bytes(part)));
    return static_cast<const Item*>(parts_[part].data());
  }

  std::vector<Hit> describe(std::span<const HitKey> keys) const {
    std::vector<Hit> hits = describeHits(stream_, primitives_, ray_, keys);
    for (Hit& hit : hits) hit.point = (hit.point.as<double>() + origin_).as<float>();
    return hits;
  }

  bool isFront(const Hit& hit) const { return primitives_.cornersEach < 3 || hit.isFront != isReversed_; }

  bool counts(const Hit& hit) const {
    const bool wantsFront = SoPickStyleElement::get(action_->getState()) == SoPickStyleElement::SHAPE_FRONTFACES;
    return action_->isBetweenPlanes(toSbVec(hit.point)) && (isFront(hit) || !wantsFront) &&
           (primitives_.cornersEach == 3 || action_->intersect(toSbVec(hit.point)));
  }

  SoRayPickAction* action_;
  const Mesh* mesh_;
  Stream stream_;
  PickRay ray_;
  Primitives primitives_;
  std::array<Buffer, Mesh::PART_COUNT> parts_;
  Double3 origin_{};
  bool isReversed_ = false;
};

}  // namespace

void pickMesh(SoRayPickAction& action, SoNode& node, const Mesh& mesh, Context& context) {
  const auto pickIn = [&](const Mesh& part) {
    // Searching a mesh on the host takes about as long as copying it would, and none of the device's memory.
    MeshPick pick(action, part, part.parts[Mesh::POSITIONS].onHost ? *hostContext() : context);
    const std::vector<Hit> hits = pick.findHits();
    for (const Hit& hit : hits) pick.add(hit, node);
    return !hits.empty() && !action.isPickAll();
  };
  if (mesh.forEachPartAlong) return mesh.forEachPartAlong(action.getLine(), mesh, pickIn);
  if (mesh.cornerCount() > INT_MAX) return postNotice(describe(node), "a shape of over 2^31 vertices cannot be picked");
  // The box test saves writing the triangles. Points and lines skip it, since Coin's test is not exact for a wide ray.
  if (mesh.cornersPerPrimitive() < 3 || action.intersect(mesh.bounds(), TRUE)) pickIn(mesh);
}

}  // namespace inventor_cuda
