#include "inventor_cuda/drawing/TriangleCopy.h"

#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/elements/SoMultiTextureEnabledElement.h>

#include <algorithm>

#include "interop/gl/TriangleRate.h"
#include "inventor_cuda/dataflow/Request.h"
#include "inventor_cuda/drawing/Screen.h"
#include "inventor_cuda/drawing/View.h"

namespace inventor_cuda {

using namespace algorithms;

namespace {

constexpr std::array drawnParts{Mesh::POSITIONS, Mesh::NORMALS, Mesh::COLORS, Mesh::INDICES};

std::int64_t triangleCountOf(const Mesh& mesh) { return mesh.isStrip() ? mesh.gridTriangles : mesh.cornerCount() / 3; }

bool kernelsHonourState(SoState* state) {
  int lastUnit = -1;
  SoMultiTextureEnabledElement::getEnabledUnits(state, lastUnit);
  constexpr std::array<GLenum, 8> features{
      GL_ALPHA_TEST,          GL_BLEND,          GL_DEPTH_CLAMP,     GL_FOG,
      GL_POLYGON_OFFSET_FILL, GL_POLYGON_SMOOTH, GL_POLYGON_STIPPLE, GL_SAMPLE_ALPHA_TO_COVERAGE};
  return GLEW_VERSION_3_2 && lastUnit < 0 && hasPlainAppearance() && drawsOpaquely() &&
         std::ranges::none_of(features, glIsOn);
}

/// The frame buffer's samples per pixel, or nothing if a layer cannot have that many.
std::optional<int> samplesOfFrame(const Viewpoint& view) {
  const int samples = glIsOn(GL_MULTISAMPLE) ? std::max(glInteger(GL_SAMPLES), 1) : 1;
  const bool fits = std::has_single_bit<unsigned>(samples) && samples <= 8 && GLEW_ARB_sample_shading &&
                    std::max(2 * view.width, samples / 2 * view.height) <= glInteger(GL_MAX_TEXTURE_SIZE);
  return samples == 1 || fits ? std::optional(samples) : std::nullopt;
}

/// An estimate, fitted on an H200 and an EPYC. On a GPU most of the time goes into handing the layer to OpenGL.
double millisecondsOfKernels(const DeviceProperties& device, double millionTriangles, const Viewpoint& view,
                             int samples) {
  const double millionSamples = 1e-6 * view.width * view.height * samples;
  if (device.isCuda()) return 0.2 + 0.3 * millionSamples + 2.5 * samples * millionTriangles / device.processors;
  return 5 * millionSamples + (160 * samples * millionTriangles + 110 * millionSamples) / device.processors;
}

}  // namespace

bool TriangleCopy::mayPay(const Mesh& mesh) {
  return mesh.cornersPerPrimitive() == 3 && triangleCountOf(mesh) >= 1 << 18;
}

template <class Item>
const Item* TriangleCopy::partOf(const Mesh& mesh, Mesh::Part kind, Context& context) {
  const Mesh::Recipe& recipe = mesh.parts[kind];
  Part& part = parts_[kind];
  if (!mesh.has(kind) || recipe.onHost) {
    part = Part();
    return static_cast<const Item*>(recipe.onHost);
  }
  if (part.stamp != recipe.stamp || part.memory.context() != &context) {
    part.stamp.reset();
    recipe.write(context.stream(), part.memory.reserve(context, std::max(mesh.bytes(kind), mesh.roomBytes(kind))));
    part.stamp = recipe.stamp;
  }
  return static_cast<const Item*>(part.memory.data());
}

bool TriangleCopy::draw(SoGLRenderAction& action, const Mesh& mesh, Memo& memo, bool insists) {
  drawsToSkip_ = std::max(drawsToSkip_ - 1, 0);
  if (drawsToSkip_ > 0) return false;
  Context& context = memo.context();
  // A mesh is on the host only because it does not fit the device.
  const bool isElsewhere = mesh.parts[Mesh::POSITIONS].onHost && !context.isHost();
  if (mesh.cornersPerPrimitive() < 3 || mesh.cornerCount() > UINT32_MAX || isElsewhere ||
      !kernelsHonourState(action.getState()))
    return false;
  const Viewpoint view = currentViewpoint(action.getState()).before(translationBy(mesh.origin));
  const std::optional<int> samples = samplesOfFrame(view);
  if (!samples) return false;
  const std::int64_t sampleCount = std::int64_t{view.width} * view.height * *samples;
  const double millions = 1e-6 * static_cast<double>(triangleCountOf(mesh));
  if (!insists &&
      millisecondsOfKernels(context.device(), millions, view, *samples) > millions * millisecondsPerMillionTriangles())
    return false;

  // The fragments, the copy that they may be written through, and the tiles.
  std::size_t bytes = screen_ ? 0 : 18 * sampleCount;
  for (const Mesh::Part kind : drawnParts) {
    const std::size_t own = mesh.parts[kind].onHost ? 0 : std::max(mesh.bytes(kind), mesh.roomBytes(kind));
    bytes += own - std::min(own, parts_[kind].memory.capacity());
  }
  // If room is short, OpenGL draws the mesh, since its buffers do not count against the budget.
  if (bytes > 0 && bytes > dataflow::Cache::shared()->roomOn(context) / 2) return false;

  try {
    const Triangles triangles{partOf<Float3>(mesh, Mesh::POSITIONS, context),
                              partOf<Float3>(mesh, Mesh::NORMALS, context),
                              partOf<Rgba>(mesh, Mesh::COLORS, context),
                              partOf<std::uint32_t>(mesh, Mesh::INDICES, context),
                              mesh.vertexCount,
                              mesh.cornerCount(),
                              mesh.isStrip()};
    Appearance appearance = currentAppearance();
    appearance.isLit &= triangles.normals != nullptr;
    screen_ = GlScene::of(action).screenFor(context);
    if (screen_->drawTriangles(action, triangles, view, appearance, *samples)) return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::OUT_OF_MEMORY) throw;
    for (Part& part : parts_) part = Part();
  }
  drawsToSkip_ = 32;
  return false;
}

}  // namespace inventor_cuda
