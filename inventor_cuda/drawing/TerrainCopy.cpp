#include "inventor_cuda/drawing/TerrainCopy.h"

#include "interop/gl/Bindings.h"

#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/elements/SoComplexityElement.h>
#include <Inventor/elements/SoMultiTextureEnabledElement.h>
#include <fmt/format.h>

#include <algorithm>

#include "inventor_cuda/drawing/GlScene.h"
#include "inventor_cuda/drawing/TerrainShaders.h"
#include "inventor_cuda/drawing/View.h"

namespace inventor_cuda {

using namespace algorithms;

namespace {

constexpr Grid patchGrid{patchCells + 1, patchCells + 1};

int textureUnitsOf(SoGLRenderAction& action) {
  int lastUnit = -1;
  SoMultiTextureEnabledElement::getEnabledUnits(action.getState(), lastUnit);
  return lastUnit + 1;
}

/// Axes at right angles in eye space, of which the first two span the grid.
Basis<double> axesOfGrid(const Matrix& toEye) {
  const auto unit = [](Double3 way) { return way * (1 / lengthOf(way)); };
  const Double3 x = unit(columnOf(toEye, 0));
  const Double3 z = unit(cross(x, columnOf(toEye, 1)));
  return {x, cross(z, x), z};
}

HeightFrame shapeOf(const Matrix& toEye) {
  const Basis<double> axes = axesOfGrid(toEye);
  const auto along = [&](int axis) {
    const Double3 step = columnOf(toEye, axis) * (1 / lengthOf(columnOf(toEye, 0)));
    return Double3{dot(step, axes.x), dot(step, axes.y), dot(step, axes.z)}.as<float>();
  };
  return {{}, along(0), along(1), along(2), false};
}

bool isAlike(const HeightFrame& a, const HeightFrame& b) {
  const auto isNear = [](Float3 one, Float3 other) { return lengthOf(one - other) <= 2e-3F * lengthOf(one); };
  return isNear(a.stepY, b.stepY) && isNear(a.rise, b.rise);
}

void setMatrix(const Program& program, const char* name, const Matrix& matrix) {
  std::array<float, 16> numbers{};
  for (int index = 0; index < 16; ++index) numbers[index] = static_cast<float>(matrix[index % 4][index / 4]);
  glUniformMatrix4fv(program.placeOf(name), 1, GL_FALSE, numbers.data());
}

/// From the array's indices to the middles of an image's texels.
Matrix toTextureOf(const Terrain::Settings& settings) {
  Matrix matrix = identityMatrix;
  matrix[2][2] = 0;
  for (int axis = 0; const bool isMirrored : {settings.mirroring.x, settings.mirroring.y}) {
    matrix[axis][axis] = (isMirrored ? -1 : 1) / static_cast<double>(settings.image.layout.dimensions[axis]);
    matrix[axis][3] = (isMirrored ? 1 : 0) + matrix[axis][axis] / 2;
    ++axis;
  }
  return matrix;
}

/// Makes a program current, and sets up the patches' vertex arrays. The `patches` buffer stays bound.
class PatchDrawing : GlScope {
 public:
  PatchDrawing(const Program& program, const SharedBuffer& corners, const SharedBuffer& indices,
               const SharedBuffer& patches)
      : previous_(glInteger(GL_CURRENT_PROGRAM)) {
    glUseProgram(program.name());
    glPushClientAttrib(GL_CLIENT_VERTEX_ARRAY_BIT);
    glBindBuffer(GL_ARRAY_BUFFER, corners.name());
    glVertexAttribPointer(CORNER_ATTRIBUTE, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
    glBindBuffer(GL_ARRAY_BUFFER, patches.name());
    glVertexAttribPointer(PATCH_ATTRIBUTE, 4, GL_FLOAT, GL_FALSE, sizeof(Patch), nullptr);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes offsets so.
    const auto* const skirt = reinterpret_cast<const void*>(offsetof(Patch, skirtSide));
    glVertexAttribPointer(SKIRT_ATTRIBUTE, 3, GL_FLOAT, GL_FALSE, sizeof(Patch), skirt);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices.name());
    for (const GLuint attribute : {CORNER_ATTRIBUTE, PATCH_ATTRIBUTE, SKIRT_ATTRIBUTE})
      glEnableVertexAttribArray(attribute);
    for (const GLuint attribute : {PATCH_ATTRIBUTE, SKIRT_ATTRIBUTE}) glVertexAttribDivisor(attribute, 1);
  }
  ~PatchDrawing() {
    for (const GLuint attribute : {PATCH_ATTRIBUTE, SKIRT_ATTRIBUTE}) glVertexAttribDivisor(attribute, 0);
    glPopClientAttrib();
    glUseProgram(previous_);
  }

 private:
  GLuint previous_;
};

}  // namespace

TerrainCopy::TerrainCopy(Memo& memo) : memo_(&memo) {
  std::vector<Float2> corners;
  std::vector<GLushort> indices;
  for (int vertex = 0; vertex < patchGrid.vertexCount(); ++vertex) {
    const auto [y, x] = std::div(vertex, patchCells + 1);
    corners.push_back({static_cast<float>(x), static_cast<float>(y)});
  }
  // The cells are ordered in bands, and split along the same diagonals, as those of a Grid.
  for (int cell = 0; cell < patchCells * patchCells; ++cell) {
    constexpr int band = patchCells / 2;
    constexpr int up = patchCells + 1;
    const int first = cell / band % patchCells * up + cell / (band * patchCells) * band + cell % band;
    for (const int step : {up, 0, up + 1, 0, 1, up + 1}) indices.push_back(first + step);
  }
  corners_.resize(std::span(corners).size_bytes());
  corners_.fillFrom(corners.data());
  indices_.resize(std::span(indices).size_bytes());
  indices_.fillFrom(indices.data());
}

bool TerrainCopy::honoursState(SoGLRenderAction& action) {
  const int units = textureUnitsOf(action);
  return GLEW_VERSION_3_3 && hasPlainAppearance() && (units == 0 || TerrainShaders({}, units, false, false).isExact);
}

void TerrainCopy::addWrites(const Terrain& terrain, const std::shared_ptr<Terrain::Chunk>& chunk,
                            const HeightFrame& shape, std::vector<GlWrite>& writes) {
  Textures& own = textures_[chunk];
  const bool isStale = std::exchange(own.version, memo_->version()) != memo_->version();
  const auto add = [&](SharedTexture& texture, std::function<void(Stream, Destination)> write) {
    const Dimensions& size = chunk->heights.image.layout.dimensions;
    texture.resize(size[0], size[1]);
    writes.push_back({&texture, &memo_->context(), std::move(write)});
  };
  const Heights& heights = chunk->heights;
  if (isStale || !isAlike(own.shape, shape)) {
    own.shape = shape;
    add(own.normals,
        [&heights, shape](Stream stream, Destination to) { writeNormalTexture(stream, heights, shape, to); });
  }
  if (!isStale) return;
  add(own.levels, [&heights](Stream stream, Destination to) { writeLevelTexture(stream, heights, to); });
  if (const std::optional<Colors>& colors = terrain.settings().colors)
    add(own.colors,
        [&heights, &colors](Stream stream, Destination to) { colorize(stream, heights.image, *colors, {}, to); });
}

void TerrainCopy::plan(Terrain& terrain, std::vector<GlWrite>& writes) {
  // The proportions are most likely unchanged, so these writes can join the other drawables' hand-over.
  const std::shared_ptr<Terrain::Chunk> chunk = terrain.whole();
  if (chunk && textures_.contains(chunk)) addWrites(terrain, chunk, textures_[chunk].shape, writes);
}

const Program& TerrainCopy::programFor(const std::string& vertex, const std::string& fragment) {
  if (programs_.size() > 16) programs_.clear();
  const auto [entry, isNew] =
      programs_.try_emplace(vertex + fragment, 330, vertex, fragment, std::initializer_list<const char*>{"color"});
  const Program& program = entry->second;
  if (!isNew) return program;
  const GLuint previous = glInteger(GL_CURRENT_PROGRAM);
  glUseProgram(program.name());
  for (int unit = 0; unit < LEVEL_UNIT; ++unit)
    glUniform1i(program.placeOf(fmt::format("image{}", unit).c_str()), unit);
  for (int unit = LEVEL_UNIT; const char* name : {"levels", "normals", "colors"})
    glUniform1i(program.placeOf(name), unit++);
  glUseProgram(previous);
  return program;
}

void TerrainCopy::draw(SoGLRenderAction& action, Terrain& terrain, Double3 origin) {
  if (!GLEW_VERSION_3_3)
    throw Error(fmt::format("a height field of this size needs OpenGL 3.3, which {} lacks", glRendererName()));
  const Viewpoint ofShape = currentViewpoint(action.getState());
  const Viewpoint view = ofShape.before(product(translationBy(origin), terrain.toMesh()));
  if (view.width <= 0 || view.height <= 0 || !isFinite(axesOfGrid(view.toEye).y)) return;
  const std::vector<Terrain::PlacedChunk> chunks = terrain.chunksFor(view);
  std::erase_if(textures_, [](const auto& entry) { return entry.first.expired(); });
  std::vector<GlWrite> writes;
  for (const Terrain::PlacedChunk& placed : chunks)
    addWrites(terrain, placed.chunk, shapeOf(product(view.toEye, placed.toArray())), writes);
  GlScene::of(action).fill(writes);

  const Terrain::Settings& settings = terrain.settings();
  const Appearance appearance = currentAppearance();
  const bool blends = glIsOn(GL_BLEND);
  const bool hasSkirts = terrain.hasBricks() && !blends && hasPlainAppearance();
  const TerrainShaders shaders(appearance, textureUnitsOf(action), settings.colors.has_value(), hasSkirts);
  const Program& program = programFor(shaders.vertex, shaders.fragment);
  const PatchDrawing drawing(program, corners_, indices_, patchBuffer_);
  const Float3 tint = settings.colors ? Float3{1, 1, 1} : appearance.color;
  glUniform4f(program.placeOf("tint"), tint.x, tint.y, tint.z, appearance.opacity);
  const auto [x, y, z] = Basis<double>::of(ofShape.toEye);
  const double side = (dot(cross(x, y), z) < 0) == settings.frame.isMirrored ? 1 : -1;
  const Basis<double> axes = axesOfGrid(view.toEye);
  const Basis<float> normals{(axes.x * side).as<float>(), (axes.y * side).as<float>(), (axes.z * side).as<float>()};
  glUniformMatrix3fv(program.placeOf("normalsToEye"), 1, GL_FALSE, &normals.x.x);
  if (hasSkirts) {
    const bool risesUp = dot(settings.frame.rise, settings.frame.up()) > 0;
    const Double3 floor = movedBy(view.toEye, {0, 0, settings.levels()[risesUp ? 0 : 1]});
    const bool isBelow = side * dot(axes.z, view.projection[3][2] != 0 ? floor : Double3{0, 0, -1}) > 0;
    glUniform1i(program.placeOf("isSeenFromBelow"), isBelow ? 1 : 0);
    glUniform1f(program.placeOf("away"), risesUp == isBelow ? 1 : -1);
  }

  // In pixels. Perspective makes the real error a little larger at the view's corners.
  const double tolerance =
      0.8 * std::pow(4.0, 1 - 2 * clamped(SoComplexityElement::get(action.getState()), 0.0F, 1.0F));
  for (const Terrain::PlacedChunk& placed : chunks) {
    const Viewpoint own = view.before(placed.toArray());
    placed.chunk->tree.choose(GridView(own), tolerance, hasSkirts ? placed.seams : PatchTree::Seams(), patches_);
    if (blends) std::ranges::reverse(patches_);
    if (!patches_.empty()) drawChunk(program, terrain, placed, own);
  }
}

void TerrainCopy::drawChunk(const Program& program, const Terrain& terrain, const Terrain::PlacedChunk& placed,
                            const Viewpoint& view) {
  const Terrain::Settings& settings = terrain.settings();
  Textures& own = textures_[placed.chunk];
  const TextureSampling sampling{.repeatS = false, .repeatT = false, .isSlanted = true};
  own.normals.prepare(sampling);
  if (settings.colors) own.colors.prepare(sampling);
  const TextureBinding levels(LEVEL_UNIT, own.levels.name());
  const TextureBinding normals(NORMAL_UNIT, own.normals.name());
  const TextureBinding colors(COLOR_UNIT, own.colors.name());

  const Box& vertices = placed.chunk->heights.vertices;
  const auto lastAlong = [&](int axis) {
    const double side =
        static_cast<double>(settings.image.layout.dimensions[axis] - 1) / static_cast<double>(placed.stride[axis]);
    return static_cast<float>(
        std::min(side - static_cast<double>(placed.origin[axis]), static_cast<double>(vertices.size[axis] - 1)));
  };
  const Patch& nearest = glIsOn(GL_BLEND) ? patches_.back() : patches_.front();
  const Matrix fromPivot = translationBy({nearest.x, nearest.y, 0});
  const Matrix toArray = product(placed.toArray(), fromPivot);
  glUniform2f(program.placeOf("first"), static_cast<float>(vertices.origin[0]), static_cast<float>(vertices.origin[1]));
  glUniform2f(program.placeOf("last"), lastAlong(0), lastAlong(1));
  glUniform2f(program.placeOf("pivot"), nearest.x, nearest.y);
  setMatrix(program, "toEye", product(view.toEye, fromPivot));
  setMatrix(program, "toObject", product(terrain.toMesh(), toArray));
  setMatrix(program, "toTexture", product(toTextureOf(settings), toArray));
  glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(std::span(patches_).size_bytes()), patches_.data(),
               GL_STREAM_DRAW);
  glDrawElementsInstanced(GL_TRIANGLES, 6 * patchCells * patchCells, GL_UNSIGNED_SHORT, nullptr,
                          static_cast<GLsizei>(patches_.size()));
}

}  // namespace inventor_cuda
