#include "inventor_cuda/drawing/View.h"

#include "interop/gl/Gl.h"

#include <Inventor/elements/SoModelMatrixElement.h>
#include <Inventor/elements/SoViewingMatrixElement.h>

#include "inventor_cuda/core/CoinMatrix.h"

namespace inventor_cuda {
namespace {

using namespace algorithms;

Matrix glMatrix(GLenum name) {
  SbMatrix matrix;
  glGetFloatv(name, matrix[0]);
  return toMatrix(matrix);
}

/// OpenGL's product is in floats, which would make map coordinates jitter by half a metre even if a translation takes
/// them to the origin. It differs by more than that from Coin's only under a camera that is itself transformed.
Matrix toEyeOf(SoState* state) {
  const Matrix rounded = glMatrix(GL_MODELVIEW_MATRIX);
  const Matrix viewing = toMatrix(SoViewingMatrixElement::get(state));
  const Matrix model = toMatrix(SoModelMatrixElement::get(state));
  const Matrix exact = product(viewing, model);
  for (int column = 0; column < 4; ++column) {
    const double size = lengthOf(columnOf(model, column)) + lengthOf(columnOf(viewing, 3)) * model[3][column];
    if (lengthOf(columnOf(exact, column) - columnOf(rounded, column)) > 1e-5 * size) return rounded;
  }
  return exact;
}

}  // namespace

Viewpoint currentViewpoint(SoState* state) {
  std::array<GLint, 4> viewport{};
  glGetIntegerv(GL_VIEWPORT, viewport.data());
  Viewpoint view{toEyeOf(state), glMatrix(GL_PROJECTION_MATRIX), viewport[2], viewport[3]};
  glGetFloatv(GL_DEPTH_RANGE, view.depthRange.data());
  for (int index = 0, count = glInteger(GL_MAX_CLIP_PLANES); index < count; ++index) {
    if (glIsEnabled(GL_CLIP_PLANE0 + index) == GL_FALSE) continue;
    Vector4 plane{};
    glGetClipPlane(GL_CLIP_PLANE0 + index, plane.data());
    view.clipPlanes.push_back(planeBefore(view.toEye, plane));
  }
  return view;
}

ShiftedOrigin::ShiftedOrigin(SoState* state, Double3 origin) : isShifted_(lengthOf(origin) > 0) {
  if (!isShifted_) return;
  glMatrixMode(GL_MODELVIEW);
  glPushMatrix();
  glLoadMatrixd(transposed(product(toEyeOf(state), translationBy(origin)))[0].data());
}

ShiftedOrigin::~ShiftedOrigin() {
  if (!isShifted_) return;
  glMatrixMode(GL_MODELVIEW);
  glPopMatrix();
}

std::vector<Light> currentLights() {
  std::vector<Light> lights;
  for (GLenum name = GL_LIGHT0; name < GL_LIGHT0 + maxLights; ++name) {
    if (glIsEnabled(name) == GL_FALSE) continue;
    std::array<GLfloat, 4> place{};
    std::array<GLfloat, 4> color{};
    glGetLightfv(name, GL_POSITION, place.data());
    glGetLightfv(name, GL_DIFFUSE, color.data());
    lights.push_back({{place[0], place[1], place[2], place[3]}, {color[0], color[1], color[2]}});
  }
  return lights;
}

}  // namespace inventor_cuda
