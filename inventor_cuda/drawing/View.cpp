#include "inventor_cuda/drawing/View.h"

#include "interop/gl/Gl.h"

#include <Inventor/elements/SoModelMatrixElement.h>
#include <Inventor/elements/SoViewingMatrixElement.h>

#include <numbers>

#include "inventor_cuda/core/CoinMatrix.h"

namespace inventor_cuda {
namespace {

using namespace algorithms;

Matrix glMatrix(GLenum name) {
  SbMatrix matrix;
  glGetFloatv(name, matrix[0]);
  return toMatrix(matrix);
}

/// OpenGL multiplies matrices in floats, which would make map coordinates jitter by half a metre even if a translation
/// takes them to the origin. So Coin's matrices are multiplied in doubles. OpenGL's product is used only if it differs
/// by more than rounding, as under a camera that is itself transformed.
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

template <class Query, class... Names>
Float3 glTriple(Query query, Names... names) {
  std::array<GLfloat, 4> values{};
  query(names..., values.data());
  return {values[0], values[1], values[2]};
}

Appearance::Lamp lampAt(int index, Float3 ambient, Float3 specular) {
  const auto get = [&](GLenum name) { return glTriple(glGetLightfv, GL_LIGHT0 + index, name); };
  const auto unit = [](Float3 way) { return way * (1 / lengthOf(way)); };
  std::array<GLfloat, 4> place{};
  glGetLightfv(GL_LIGHT0 + index, GL_POSITION, place.data());
  const Float3 position{place[0], place[1], place[2]};
  const float cutoff = get(GL_SPOT_CUTOFF).x;
  return {
      .index = index,
      .isLocal = place[3] != 0,
      .position = place[3] != 0 ? position * (1 / place[3]) : unit(position),
      .ambient = get(GL_AMBIENT) * ambient,
      .diffuse = get(GL_DIFFUSE),
      .specular = get(GL_SPECULAR) * specular,
      .attenuation = {get(GL_CONSTANT_ATTENUATION).x, get(GL_LINEAR_ATTENUATION).x, get(GL_QUADRATIC_ATTENUATION).x},
      .isSpot = cutoff < 180,
      .spotDirection = unit(get(GL_SPOT_DIRECTION)),
      .spotCosine = std::cos(cutoff * std::numbers::pi_v<float> / 180),
      .spotExponent = get(GL_SPOT_EXPONENT).x};
}

}  // namespace

Viewpoint currentViewpoint(SoState* state) {
  const GlViewport viewport = glViewportNow();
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

Appearance currentAppearance() {
  std::array<GLfloat, 4> color{};
  glGetFloatv(GL_CURRENT_COLOR, color.data());
  const GLint culled = glIsOn(GL_CULL_FACE) ? glInteger(GL_CULL_FACE_MODE) : GL_NONE;
  Appearance appearance{.color = {color[0], color[1], color[2]},
                        .opacity = color[3],
                        .isLit = glIsOn(GL_LIGHTING),
                        .lightsBack = glInteger(GL_LIGHT_MODEL_TWO_SIDE) != 0,
                        .isFrontClockwise = glInteger(GL_FRONT_FACE) == GL_CW,
                        .cullsFront = culled == GL_FRONT || culled == GL_FRONT_AND_BACK,
                        .cullsBack = culled == GL_BACK || culled == GL_FRONT_AND_BACK};
  if (!appearance.isLit) return appearance;
  const auto material = [](GLenum name) { return glTriple(glGetMaterialfv, GL_FRONT, name); };
  const Float3 ambient = material(GL_AMBIENT);
  const Float3 specular = material(GL_SPECULAR);
  appearance.isShiny = lengthOf(specular) > 0;
  appearance.glow = material(GL_EMISSION) + ambient * glTriple(glGetFloatv, GL_LIGHT_MODEL_AMBIENT);
  appearance.shininess = material(GL_SHININESS).x;
  for (int index = 0; index < maxLights; ++index) {
    if (glIsOn(GL_LIGHT0 + index)) appearance.lamps.at(appearance.lampCount++) = lampAt(index, ambient, specular);
  }
  return appearance;
}

bool hasPlainAppearance() {
  std::array<GLint, 2> modes{};
  glGetIntegerv(GL_POLYGON_MODE, modes.data());
  const bool hasProgram = glInteger(GL_CURRENT_PROGRAM) != 0 ||
                          (GLEW_ARB_fragment_program && glIsOn(GL_FRAGMENT_PROGRAM_ARB)) ||
                          (GLEW_ARB_vertex_program && glIsOn(GL_VERTEX_PROGRAM_ARB));
  return !hasProgram && modes[0] == GL_FILL && modes[1] == GL_FILL && glInteger(GL_RENDER_MODE) == GL_RENDER &&
         glInteger(GL_SHADE_MODEL) == GL_SMOOTH && glInteger(GL_LIGHT_MODEL_LOCAL_VIEWER) == 0 &&
         glInteger(GL_LIGHT_MODEL_COLOR_CONTROL) == GL_SINGLE_COLOR && glIsOn(GL_COLOR_MATERIAL) &&
         glInteger(GL_COLOR_MATERIAL_PARAMETER) == GL_DIFFUSE;
}

bool drawsOpaquely() {
  const GLint test = glInteger(GL_DEPTH_FUNC);
  return glIsOn(GL_DEPTH_TEST) && glInteger(GL_DEPTH_WRITEMASK) != 0 && (test == GL_LESS || test == GL_LEQUAL) &&
         !glIsOn(GL_STENCIL_TEST);
}

}  // namespace inventor_cuda
