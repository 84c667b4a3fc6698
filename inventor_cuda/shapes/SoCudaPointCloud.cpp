#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/elements/SoLazyElement.h>
#include <Inventor/elements/SoPointSizeElement.h>
#include <inventor_cuda/Evaluation.h>
#include <inventor_cuda/SoCudaPointCloud.h>

#include <algorithm>

#include "algorithms/points/Rasterizer.h"
#include "inventor_cuda/core/FieldChecks.h"
#include "inventor_cuda/drawing/CoinVectors.h"
#include "inventor_cuda/drawing/Coloring.h"
#include "inventor_cuda/drawing/Drawable.h"
#include "inventor_cuda/drawing/GlScene.h"
#include "inventor_cuda/drawing/Mesh.h"
#include "inventor_cuda/drawing/MeshBuffers.h"
#include "inventor_cuda/drawing/Screen.h"
#include "inventor_cuda/drawing/View.h"

namespace inventor_cuda {

class Screen;

/// What a point cloud shows. The shape's memo keeps this as a state.
struct Cloud {
  algorithms::Points points;
  bool isShaded = false;
  bool isTranslucent = false;
};

/// A point cloud in one GL context. OpenGL gets only its pixels.
class CloudCopy final : public ShapeCopy {
 public:
  explicit CloudCopy(Memo& memo) : memo_(&memo) {}

  void plan(std::vector<GlWrite>& /*writes*/) override {}
  void draw(SoGLRenderAction& action) override;

 private:
  Memo* memo_;
  std::shared_ptr<Screen> screen_;
};

using namespace algorithms;

void CloudCopy::draw(SoGLRenderAction& action) {
  if (action.isRenderingTranspBackfaces()) return;
  Evaluation run(*memo_);
  const auto& cloud = run.state<Cloud>();
  SoState* state = action.getState();
  const PointStyle style{
      .size = static_cast<int>(clamped<float>(std::round(SoPointSizeElement::get(state)), 1, maxPointSize)),
      .color = toDouble3(SoLazyElement::getDiffuse(state, 0)).as<float>(),
      .opacity = 1 - SoLazyElement::getTransparency(state, 0),
      .isShaded = cloud.isShaded && SoLazyElement::getLightModel(state) != SoLazyElement::BASE_COLOR};

  screen_ = GlScene::of(action).screenFor(memo_->context());
  screen_->drawPoints(action, cloud.points, currentViewpoint(state), style, !cloud.isTranslucent && style.opacity >= 1);
}

}  // namespace inventor_cuda

using namespace inventor_cuda;
using namespace inventor_cuda::algorithms;

SO_CUDA_NODE_SOURCE(SoCudaPointCloud, SoCudaMeshShape)

SoCudaPointCloud::SoCudaPointCloud() {
  SO_NODE_CONSTRUCTOR(SoCudaPointCloud);
  SO_CUDA_ADD_FIELD(vertices, (nullptr), "x and y, or x, y and z; a fourth component is ignored");
  SO_CUDA_ADD_FIELD(colors, (nullptr), "RGB or RGBA (UINT8 up to 255, floats up to 1), or a scalar for the colour map");
  SO_CUDA_ADD_FIELD(colorMap, (nullptr), "An SoCudaColorMap; without colors it colours the points by their z");
  SO_CUDA_ADD_FIELD(depthShading, (TRUE),
                    "Darkens points that lie behind their neighbours, which shows a shape with no normals");
}

Mesh SoCudaPointCloud::describe(Memo& run, bool /*isForDrawing*/) const {
  const auto* map = settingsIn<SoCudaColorMap>(colorMap);
  Array& positions = run.input(vertices);
  Array* const given = run.optionalInput(colors);
  auto& cloud = Evaluation(run).state<Cloud>();
  cloud = {{positions.view()}, depthShading.getValue() == TRUE};
  if (positions.layout().sampleCount() > 0) requireVectors(vertices, &positions, 2);
  requireVertexCount(colors, given, positions);

  Mesh mesh;
  mesh.setPositions({positions.version()}, positions.view());
  mesh.bounds = [&positions] { return boundsOfVertices(positions); };
  mesh.sampled = (given ? *given : positions).view();
  if (!given && !map) return mesh;

  auto& coloring = Evaluation(run).state<Coloring>();
  if (given) {
    coloring.update(*given, map, imageRuleOf(map, given->layout()));
  } else {
    coloring.update(positions, map, ruleOf(map), std::min(positions.layout().components, 3) - 1);
  }
  cloud.points.values = mesh.sampled;
  cloud.points.colors = coloring.colors();
  cloud.points.colors.hidesInfinity = true;
  mesh.set<Rgba>(Mesh::COLORS, {run.version()},
                 [source = mesh.sampled, shades = cloud.points.colors](Stream stream, Rgba* out) {
                   colorize(stream, source, shades, {}, {out});
                 });
  mesh.isTranslucent = cloud.isTranslucent = coloring.isTranslucent();
  mesh.legends = coloring.legends(given ? given->layout().description.valueUnit : nameOf(mesh.world.axisUnits[2]));
  return mesh;
}

std::unique_ptr<GlCopy> SoCudaPointCloud::makeGlCopy() const { return std::make_unique<CloudCopy>(memo()); }
