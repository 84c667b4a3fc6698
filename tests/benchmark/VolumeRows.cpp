// Volumes of 512³ floats: drawn, and turned into surfaces.
#include <GL/glew.h>

#include <inventor_cuda/SoCudaFftFilter.h>
#include <inventor_cuda/SoCudaSlice.h>

#include "algorithms/isosurface/Isosurface.h"
#include "tests/benchmark/Frames.h"

using namespace inventor_cuda;
using test::TestScene;

namespace benchmark {
namespace {

const std::string filteredNoise = "DEF filter SoCudaFftFilter { input SoCudaNoise { dimensions 512 512 512 } }";

/// Throws unless the volume reaches the frame's top and bottom, and most rays come out at its back.
void requireFullAndSeeThrough(Frames& frames, const TestScene& scene) {
  const std::vector<std::uint8_t> onBlack = frames.pictureOf(scene, {0, 0, 0});
  const std::vector<std::uint8_t> onWhite = frames.pictureOf(scene, {1, 1, 1});
  std::vector<int> passing;
  std::vector<bool> rows(frameSize[1]);
  for (std::size_t pixel = 0; pixel < onBlack.size() / 3; ++pixel) {
    const int light = onWhite[3 * pixel] - onBlack[3 * pixel];
    if (light == 255) continue;
    passing.push_back(light);
    rows[pixel / frameSize[0]] = true;
  }
  if (std::ranges::count(rows, false) > 0) throw Error("the volume does not fill the frame's height");
  if (2 * std::ranges::count_if(passing, [](int light) { return light > 8; }) < std::ssize(passing))
    throw Error("the volume hides its interior");
}

/// The range follows the data, and Coin's usual complexity makes the step one sample.
double timeOfFilteredVolume(const std::string& opacity) {
  Frames frames;
  const TestScene scene(concat("PerspectiveCamera { position 0 0 780  nearDistance 100  farDistance 2000 }",
                               "DirectionalLight { direction 0.3 -0.3 -1 } Rotation { rotation 0.3 1 0.1 0.5 }",
                               "Translation { translation -256 -256 -256 } SoCudaVolume { input ", filteredNoise,
                               " colorMap SoCudaColorMap { map PLASMA  opacity ", opacity, " } }"));
  auto& filter = scene.get<SoCudaFftFilter>("filter");
  const double milliseconds =
      frames.timeOf(scene, [&](int frame) { filter.cutoff = 0.015F + 0.0001F * static_cast<float>(frame % 50); });
  requireFullAndSeeThrough(frames, scene);
  return milliseconds;
}

double timeOfMovingSlice() {
  Frames frames;
  const TestScene scene(
      "OrthographicCamera { position 256 256 1000  height 512  nearDistance 1  farDistance 2000 }"
      "DEF slice SoCudaSlice { input SoCudaNoise { dimensions 512 512 512 } }");
  auto& slice = scene.get<SoCudaSlice>("slice");
  return frames.timeOf(scene, [&](int frame) {
    slice.plane = SbPlane({0.3F, 0.2F, 1}, SbVec3f(256, 256, static_cast<float>(230 + frame % 50)));
  });
}

void addIsosurfaceRow(Report& report, const std::string& row) {
  const TestScene scene(filteredNoise);
  auto& filter = scene.get<SoCudaFftFilter>("filter");
  filter.cutoff = 0.005F;
  const std::optional<ConstArrayView> volume = filter.getOutput();
  if (!volume) throw Error(filter.getErrorMessage());
  algorithms::Isosurface surface;
  std::array<Buffer, 3> parts;
  const double milliseconds = timeOf([&] {
    Context& context = stream().context();
    surface.extract(stream(), *volume, 0.5, false);
    surface.writePositions(stream(), parts[0].reserveFor<algorithms::Float3>(context, surface.vertexRoom()));
    surface.writeNormals(stream(), parts[1].reserveFor<algorithms::Float3>(context, surface.vertexRoom()));
    surface.writeIndices(stream(), parts[2].reserveFor<std::uint32_t>(context, 3 * surface.triangleRoom()));
  });
  report.addWithin(concat(row, ", ", surface.triangleCount(), " triangles with normals"), milliseconds, 2);
}

}  // namespace

void addVolumeRows(Report& report) {
  if (const std::string row = "Isosurface of 512³"; report.wants(row)) addIsosurfaceRow(report, row);
  if (const std::string row = "Moving oblique slice of 512³"; report.wants(row)) report.add(row, timeOfMovingSlice());
  if (const std::string row = "512³ filtered again and drawn, lit: shapes in clear space"; report.wants(row))
    report.addWithin(row, timeOfFilteredVolume("[ 0, 0, 0, 0, 0, 0, 0, 0, 0.05, 0.2, 0.3 ]"), 10);
  if (const std::string row = "512³ filtered again and drawn, lit: haze, with no sample skipped"; report.wants(row))
    report.addWithin(row, timeOfFilteredVolume("[ 0.001, 0.005 ]"), 10);
}

}  // namespace benchmark
