#include "inventor_cuda/drawing/MeshCopy.h"

#include "interop/gl/Gl.h"

#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/bundles/SoMaterialBundle.h>
#include <Inventor/elements/SoGLLazyElement.h>
#include <Inventor/elements/SoGLMultiTextureEnabledElement.h>
#include <Inventor/elements/SoGLShapeHintsElement.h>
#include <Inventor/elements/SoModelMatrixElement.h>
#include <Inventor/elements/SoMultiTextureCoordinateElement.h>
#include <Inventor/elements/SoViewVolumeElement.h>

#include "inventor_cuda/drawing/GlScene.h"
#include "inventor_cuda/drawing/Postponing.h"
#include "inventor_cuda/drawing/View.h"

namespace inventor_cuda {
namespace {

bool isSeenFromAbove(SoState* state, const SbPlane& plane) {
  const SbViewVolume& view = SoViewVolumeElement::get(state);
  const SbMatrix toObject = SoModelMatrixElement::get(state).inverse();
  SbVec3f seen;
  if (view.getProjectionType() == SbViewVolume::PERSPECTIVE) {
    toObject.multVecMatrix(view.getProjectionPoint(), seen);
    return plane.isInHalfSpace(seen);
  }
  toObject.multDirMatrix(view.getProjectionDirection(), seen);
  return seen.dot(plane.getNormal()) < 0;
}

}  // namespace

void MeshCopy::plan(std::vector<GlWrite>& writes) {
  const bool mayDoWithout = mesh_->terrain || TriangleCopy::mayPay(*mesh_) || choice == Choice::KERNELS;
  const bool hasBricks = mesh_->terrain && mesh_->terrain->hasBricks();
  // A shape that was not drawn at all keeps what it has.
  const bool wereOnlyBuffersDrawn = !std::exchange(wasOtherDrawn_, false) && wereBuffersDrawn_;
  if (!mayDoWithout || wereOnlyBuffersDrawn) triangles_.reset();
  if (!mesh_->terrain || wereOnlyBuffersDrawn) terrain_.reset();
  if (terrain_) terrain_->plan(*mesh_->terrain, writes);
  if (!hasBricks && (wereBuffersDrawn_ || !mayDoWithout)) {
    (buffers_ ? *buffers_ : buffers_.emplace(*mesh_, *memo_)).plan(writes);
  } else {
    buffers_.reset();
  }
  wereBuffersDrawn_ = false;
}

void MeshCopy::sendState(SoGLRenderAction& action) const {
  SoState* state = action.getState();
  if (!mesh_->has(Mesh::NORMALS) && !mesh_->terrain) SoLazyElement::setLightModel(state, SoLazyElement::BASE_COLOR);
  if (!mesh_->has(Mesh::TEX_COORDS) &&
      SoMultiTextureCoordinateElement::getType(state, 0) != SoMultiTextureCoordinateElement::TEXGEN) {
    SoGLMultiTextureEnabledElement::disableAll(state);
  }
  SoMaterialBundle material(&action);
  material.sendFirst();
  if (mesh_->isTwoSided) {
    const bool lightsBack = !mesh_->ceiling || !isSeenFromAbove(state, *mesh_->ceiling);
    const bool isMirrored = SoModelMatrixElement::get(state).det3() < 0;
    SoGLShapeHintsElement::forceSend(state, mesh_->isClockwise == isMirrored, FALSE, lightsBack);
  }
}

void MeshCopy::draw(SoGLRenderAction& action) {
  sendState(action);
  if (glIsOn(GL_BLEND) || !drawsOpaquely()) showPostponed();
  if (Terrain* const terrain = mesh_->terrain) {
    if (terrain->hasBricks() || (choice != Choice::OPENGL && TerrainCopy::honoursState(action))) {
      wasOtherDrawn_ = true;
      return (terrain_ ? *terrain_ : terrain_.emplace(*memo_)).draw(action, *terrain, mesh_->origin);
    }
  } else if (choice == Choice::KERNELS || (choice == Choice::QUICKEST && TriangleCopy::mayPay(*mesh_))) {
    if (!triangles_) triangles_.emplace();
    if (triangles_->draw(action, *mesh_, *memo_, choice == Choice::KERNELS)) {
      wasOtherDrawn_ = true;
      return;
    }
  }
  if (!buffers_) {
    std::vector<GlWrite> writes;
    buffers_.emplace(*mesh_, *memo_).plan(writes);
    GlScene::of(action).fill(writes);
  }
  wereBuffersDrawn_ = true;
  buffers_->draw(action.getState());
}

}  // namespace inventor_cuda
