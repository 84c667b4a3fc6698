#include "inventor_cuda/drawing/MeshBuffers.h"

#include "interop/gl/Bindings.h"

#include <Inventor/elements/SoGLLazyElement.h>
#include <Inventor/elements/SoGLMultiTextureEnabledElement.h>
#include <fmt/format.h>
#include <inventor_cuda/Fields.h>

#include <climits>

#include "interop/Error.h"
#include "inventor_cuda/drawing/View.h"

namespace inventor_cuda {
namespace {

/// A colour array replaces the material's opacity, so a texture of one texel multiplies that back in.
class OpacityTexture {
 public:
  OpacityTexture(SoState* state, float opacity) {
    int lastUnit = -1;
    SoMultiTextureEnabledElement::getEnabledUnits(state, lastUnit);
    GLint units = 0;
    glGetIntegerv(GL_MAX_TEXTURE_UNITS, &units);
    glPushAttrib(GL_TEXTURE_BIT);
    if (lastUnit + 1 >= units) return;
    glActiveTexture(GL_TEXTURE0 + lastUnit + 1);
    glGenTextures(1, &name_);
    glBindTexture(GL_TEXTURE_2D, name_);
    const PackedPixels packing;
    glTexImage2D(GL_TEXTURE_2D, 0, GL_ALPHA8, 1, 1, 0, GL_ALPHA, GL_FLOAT, &opacity);
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_MODULATE);
    glEnable(GL_TEXTURE_2D);
  }
  OpacityTexture(const OpacityTexture&) = delete;
  OpacityTexture& operator=(const OpacityTexture&) = delete;
  ~OpacityTexture() {
    glPopAttrib();
    glDeleteTextures(1, &name_);
  }

 private:
  GLuint name_ = 0;
};

}  // namespace

void MeshBuffers::plan(std::vector<GlWrite>& writes) {
  if (mesh_->cornerCount() > INT_MAX || mesh_->vertexCount > INT_MAX) {
    throw Error(fmt::format("a mesh of {} vertices is more than OpenGL can draw in one piece", mesh_->vertexCount));
  }
  for (int index = 0; index < Mesh::PART_COUNT; ++index) {
    const auto kind = static_cast<Mesh::Part>(index);
    const Mesh::Recipe& recipe = mesh_->parts[kind];
    Part& part = parts_[kind];
    const std::optional<Mesh::Stamp> stamp = mesh_->has(kind) ? std::optional(recipe.stamp) : std::nullopt;
    const bool isKept = part.buffer.resize(mesh_->bytes(kind), mesh_->roomBytes(kind)) && stamp == part.stamp;
    part.stamp = stamp;
    if (isKept || !stamp) continue;
    if (recipe.onHost) {
      part.buffer.fillFrom(recipe.onHost);
      continue;
    }
    writes.push_back({&part.buffer, &memo_->context(),
                      [&recipe](Stream stream, Destination destination) { recipe.write(stream, destination.memory); }});
  }
}

void MeshBuffers::draw(SoState* state) const {
  std::optional<OpacityTexture> opacity;
  const float transparency = SoLazyElement::getTransparency(state, 0);
  if (mesh_->has(Mesh::COLORS) && transparency > 0) opacity.emplace(state, 1 - transparency);
  const ShiftedOrigin shifted(state, mesh_->origin);
  glPushClientAttrib(GL_CLIENT_VERTEX_ARRAY_BIT);
  bindArrays(state);
  drawPrimitives();
  glPopClientAttrib();
  if (mesh_->has(Mesh::COLORS)) SoGLLazyElement::getInstance(state)->reset(state, SoLazyElement::DIFFUSE_MASK);
}

bool MeshBuffers::bind(Mesh::Part part) const {
  if (mesh_->has(part))
    glBindBuffer(part == Mesh::INDICES ? GL_ELEMENT_ARRAY_BUFFER : GL_ARRAY_BUFFER, parts_[part].buffer.name());
  return mesh_->has(part);
}

void MeshBuffers::bindArrays(SoState* state) const {
  bind(Mesh::POSITIONS);
  glEnableClientState(GL_VERTEX_ARRAY);
  glVertexPointer(3, GL_FLOAT, 0, nullptr);
  if (bind(Mesh::NORMALS)) {
    glEnableClientState(GL_NORMAL_ARRAY);
    glNormalPointer(GL_FLOAT, 0, nullptr);
  }
  if (bind(Mesh::COLORS)) {
    glEnableClientState(GL_COLOR_ARRAY);
    glColorPointer(4, GL_UNSIGNED_BYTE, 0, nullptr);
  }
  int lastUnit = -1;
  const SbBool* isEnabled = SoMultiTextureEnabledElement::getEnabledUnits(state, lastUnit);
  for (int unit = 0; isEnabled && unit <= lastUnit; ++unit) {
    if (!isEnabled[unit] || !bind(Mesh::TEX_COORDS)) continue;
    glClientActiveTexture(GL_TEXTURE0 + unit);
    glEnableClientState(GL_TEXTURE_COORD_ARRAY);
    glTexCoordPointer(2, GL_FLOAT, 0, nullptr);
  }
}

void MeshBuffers::drawPrimitives() const {
  constexpr std::array<GLenum, 5> modes{GL_POINTS, GL_LINES, GL_LINE_STRIP, GL_TRIANGLES, GL_TRIANGLE_STRIP};
  const GLenum mode = modes.at(static_cast<std::size_t>(mesh_->primitive));
  const auto corners = static_cast<GLsizei>(mesh_->cornerCount());
  if (!bind(Mesh::INDICES)) return glDrawArrays(mode, 0, corners);
  glEnable(GL_PRIMITIVE_RESTART);
  glPrimitiveRestartIndex(algorithms::restartIndex);
  glDrawElements(mode, corners, GL_UNSIGNED_INT, nullptr);
  glDisable(GL_PRIMITIVE_RESTART);
}

void requireVertexCount(const SoSFNode& field, const Array* array, const Array& vertices) {
  const std::int64_t count = vertices.layout().sampleCount();
  if (array && array->layout().sampleCount() != count)
    throw FieldError(field, fmt::format("there are {} samples for {} vertices", array->layout().sampleCount(), count));
}

void requireVectors(const SoSFNode& field, const Array* array, int fewestComponents) {
  if (!array) return;
  if (isComplex(array->layout().type)) throw FieldError(field, "the array must be real, and is complex");
  if (array->layout().components < fewestComponents) {
    throw FieldError(field, fmt::format("it needs {} to 4 components, and the array has {}", fewestComponents,
                                        array->layout().components));
  }
}

}  // namespace inventor_cuda
