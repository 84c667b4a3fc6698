#include <inventor_cuda/Evaluation.h>
#include <inventor_cuda/SoCudaPointCloud.h>

#include <algorithm>

#include "inventor_cuda/core/NodeFields.h"
#include "inventor_cuda/drawing/CloudCopy.h"
#include "inventor_cuda/drawing/Coloring.h"
#include "inventor_cuda/drawing/Mesh.h"
#include "inventor_cuda/drawing/VertexFields.h"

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
