// Frames of meshes and points.
#include <GL/glew.h>

#include <Inventor/actions/SoGetPrimitiveCountAction.h>
#include <Inventor/nodes/SoIndexedFaceSet.h>
#include <Inventor/nodes/SoVertexProperty.h>
#include <fmt/format.h>
#include <inventor_cuda/SoCudaNoise.h>

#include "interop/Buffer.h"
#include "interop/gl/TriangleRate.h"
#include "tests/benchmark/BareInterop.h"
#include "tests/benchmark/BaselineKernels.h"
#include "tests/benchmark/Frames.h"
#include "tests/support/Ways.h"

using namespace inventor_cuda;
using test::TestScene;

namespace benchmark {
namespace {

void readBack(SoMFVec3f& field, const float* vectors, int count) {
  field.setNum(count);
  stream().download(field.startEditing(), vectors, sizeof(SbVec3f) * count);
  field.finishEditing();
}

void writePoints(void* positions, int count, int seed) {
  algorithms::noise(stream(), {positions, {ElementType::FLOAT, {count, 1, 1}, 3}}, seed);
}

constexpr int meshSide = 2048;
constexpr int meshVertices = meshSide * meshSide;

float timeAt(int frame) { return 0.1F * static_cast<float>(frame); }

double timeOfOurMesh(Frames& frames) {
  const TestScene scene(
      fmt::format("{}Scale {{ scaleFactor {:g} {:g} {:g} }} SoCudaHeightField {{ height {:g} input DEF heights "
                  "SoCudaBufferObject {{ dimensions {} {} 1 }} }}",
                  view, 1.0 / (meshSide - 1), 1.0 / (meshSide - 1), 1.0 / (meshSide - 1),
                  2 * rippleAmplitude * (meshSide - 1), meshSide, meshSide));
  auto& heights = scene.get<SoCudaBufferObject>("heights");
  return frames.timeOf(scene, [&](int frame) {
    writeRipples(stream(), meshSide, timeAt(frame), static_cast<float*>(heights.getLocation()), nullptr, nullptr);
    heights.touch();
  });
}

/// Indexed triangles with a normal for each vertex are what Coin draws from vertex buffers, its quickest way.
double timeOfStockMesh(Frames& frames) {
  const TestScene scene(view + "DEF mesh IndexedFaceSet { vertexProperty DEF vertices VertexProperty { } }");
  std::vector<int> indices;
  for (int corner = 0; corner < meshVertices - meshSide; ++corner) {
    if (corner % meshSide == meshSide - 1) continue;
    const int above = corner + meshSide;
    indices.insert(indices.end(), {corner, corner + 1, above, -1, above, corner + 1, above + 1, -1});
  }
  scene.get<SoIndexedFaceSet>("mesh").coordIndex.setValues(0, static_cast<int>(indices.size()), indices.data());
  auto& vertices = scene.get<SoVertexProperty>("vertices");
  Buffer memory;
  auto* const positions = memory.reserveFor<float>(stream().context(), std::int64_t{6} * meshVertices);
  float* const normals = positions + std::int64_t{3} * meshVertices;
  return frames.timeOf(scene, [&](int frame) {
    writeRipples(stream(), meshSide, timeAt(frame), nullptr, positions, normals);
    readBack(vertices.vertex, positions, meshVertices);
    readBack(vertices.normal, normals, meshVertices);
  });
}

/// Returns the time, and the hand-overs of a frame.
std::pair<double, double> timeOfOurPoints(Frames& frames, int shapes, int points) {
  std::string text = view;
  for (int shape = 0; shape < shapes; ++shape) {
    text += fmt::format("SoCudaShape {{ vertices DEF n{} SoCudaNoise {{ dimensions {} 1 1  components 3 }} }}", shape,
                        points);
  }
  const TestScene scene(text);
  std::vector<SoCudaNoise*> noises(shapes);
  for (int shape = 0; shape < shapes; ++shape) noises[shape] = &scene.get<SoCudaNoise>(fmt::format("n{}", shape));
  std::int64_t before = 0;
  const double milliseconds = frames.timeOf(scene, [&](int frame) {
    before = SoCuda::getCounters().handOvers;
    for (int shape = 0; shape < shapes; ++shape) noises[shape]->seed = frame * shapes + shape;
  });
  return {milliseconds, static_cast<double>(SoCuda::getCounters().handOvers - before)};
}

double timeOfBarePoints(Frames& frames, int shapes, int points) {
  BareInterop buffers(shapes, sizeof(SbVec3f) * points);
  const auto move = [&](int frame) {
    buffers.write(stream(), [&](const std::vector<float*>& memories) {
      for (int shape = 0; shape < shapes; ++shape) writePoints(memories[shape], points, frame * shapes + shape);
    });
  };
  return frames.timeOf(move, [&] {
    glPushAttrib(GL_ENABLE_BIT | GL_CURRENT_BIT);
    glDisable(GL_LIGHTING);
    glColor3f(0.8F, 0.8F, 0.8F);
    glEnableClientState(GL_VERTEX_ARRAY);
    for (int shape = 0; shape < shapes; ++shape) {
      buffers.bind(shape);
      glVertexPointer(3, GL_FLOAT, 0, nullptr);
      glDrawArrays(GL_POINTS, 0, points);
    }
    glDisableClientState(GL_VERTEX_ARRAY);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    glPopAttrib();
  });
}

double timeOfStockPoints(Frames& frames, int points) {
  const TestScene scene(view + "PointSet { vertexProperty DEF vertices VertexProperty { } }");
  Buffer memory;
  auto* const positions = memory.reserveFor<float>(stream().context(), std::int64_t{3} * points);
  return frames.timeOf(scene, [&](int frame) {
    writePoints(positions, points, frame);
    readBack(scene.get<SoVertexProperty>("vertices").vertex, positions, points);
  });
}

/// Shading is off, so that the picture is stock Coin's.
double timeOfMovingCloud(Frames& frames, int points) {
  const TestScene scene(
      fmt::format("{}SoCudaPointCloud {{ depthShading FALSE  vertices DEF points SoCudaNoise {{ dimensions {} 1 1  "
                  "components 3 }} }}",
                  view, points));
  return frames.timeOf(scene, [&](int frame) { scene.get<SoCudaNoise>("points").seed = frame; });
}

double timeOfTurningCloud(Frames& frames, int points) {
  const TestScene scene(
      fmt::format("{}DEF turn Transform {{ center 0.5 0.5 0.5 }} "
                  "SoCudaPointCloud {{ vertices SoCudaNoise {{ dimensions {} 1 1  components 3 }}  colorMap "
                  "SoCudaColorMap {{ map VIRIDIS }} }}",
                  view, points));
  return frames.timeOf(scene, [&](int frame) { scene.set("turn.rotation", fmt::format("0 0 1 {:g}", 0.001 * frame)); });
}

/// In turn as the library chooses, and with all triangles left to OpenGL.
void addAgainstOpenGl(Report& report, const std::string& row, const TestScene& scene,
                      const std::function<void(int)>& change, double most) {
  Frames frames;
  const double ours = frames.timeOf(scene, change);
  report.addWithin(row, ours, most);
  report.add(row + ", with four samples", Frames(4).timeOf(scene, change));
  frames.makeCurrent();
  const test::ChosenWay chosen(test::Way::OPENGL);
  report.add(row, ours, {"all triangles by OpenGL", frames.timeOf(scene, change)});
}

std::function<void(int)> turningOf(const TestScene& scene) {
  return [&scene](int frame) { scene.set("turn.rotation", fmt::format("0 0 1 {:g}", 0.01 * (frame % 16))); };
}

/// The heights fall with their wave number as those of mountains do, down to the last sample, and span an eighth of the
/// side.
std::string mountainsOf(int side) {
  return fmt::format(
      "{}DEF turn Transform {{ center 0.5 0.5 0 }} Scale {{ scaleFactor {:g} {:g} {:g} }} SoCudaHeightField {{ "
      "colorMap SoCudaColorMap {{ map TERRAIN }} height {} input SoCudaFftFilter {{ profile BUTTERWORTH  order 1  "
      "boundary WRAP  cutoff {:g} input SoCudaNoise {{ dimensions {} {} 1 }} }} }}",
      view, 1.0 / side, 1.0 / side, 1.0 / side, side / 8, 3.0 / side, side, side);
}

void addTriangleRows(Report& report) {
  if (const std::string row = "A million small triangles, as OpenGL is timed"; report.wants(row)) {
    const Frames frames;
    requireUsableGl();
    report.add(row, millisecondsPerMillionTriangles());
  }
  for (const auto& [side, most] : {std::pair(3601, 4), std::pair(8192, 5)}) {
    if (const std::string row = fmt::format("Terrain of {}², turning", side); report.wants(row)) {
      const TestScene scene(mountainsOf(side));
      addAgainstOpenGl(report, row, scene, turningOf(scene), most);
    }
  }
  if (const std::string row = "Isosurface of 512³ at a new level, drawn"; report.wants(row)) {
    const TestScene scene(view +
                          "Scale { scaleFactor 0.00195 0.00195 0.001 } DEF surface SoCudaIsosurface { input "
                          "SoCudaFftFilter { cutoff 0.005  input SoCudaNoise { dimensions 512 512 512 } } }");
    addAgainstOpenGl(
        report, row, scene,
        [&](int frame) { scene.set("surface.level", fmt::format("{:g}", 0.5 + 1e-5 * (frame % 8))); }, 6);
  }
  if (const std::string row = "A mesh of 100 million triangles, turning"; report.wants(row)) {
    const TestScene scene(view +
                          "DEF turn Transform { center 0.5 0.5 0 } Scale { scaleFactor 0.001 0.001 0.0005 } DEF "
                          "surface SoCudaIsosurface { level 0.5  input "
                          "SoCudaFftFilter { cutoff 0.0125  input SoCudaNoise { dimensions 1000 1000 1000 } } }");
    SoGetPrimitiveCountAction count;
    count.apply(&scene.root());
    if (count.getTriangleCount() < 100'000'000)
      throw Error(fmt::format("the mesh has only {} triangles", count.getTriangleCount()));
    addAgainstOpenGl(report, fmt::format("{} ({})", row, count.getTriangleCount() / 1'000'000), scene, turningOf(scene),
                     10);
  }
}

}  // namespace

void addFrameRows(Report& report) {
  addTriangleRows(report);
  if (const std::string row = "Eight clouds of a million points"; report.wants(row)) {
    std::string text = view + "DEF turn Transform { center 0.5 0.5 0.5 }";
    for (int cloud = 0; cloud < 8; ++cloud)
      text += fmt::format(
          "Separator {{ SoCudaPointCloud {{ vertices SoCudaNoise {{ dimensions 1000000 1 1  components 3  seed {} }} "
          "}} }}",
          cloud);
    const TestScene scene(text);
    Frames frames;
    report.add(row, frames.timeOf(scene, turningOf(scene)));
    const std::int64_t before = SoCuda::getCounters().handOvers;
    frames.draw(scene);
    report.addCount(row, "hand-over", static_cast<double>(SoCuda::getCounters().handOvers - before), 1);
  }
  if (const std::string row = "1000 million shuffled points, coloured and shaded"; report.wants(row)) {
    Frames frames;
    report.addWithin(row, timeOfTurningCloud(frames, 1'000'000'000), 11.1);
  }
  if (const std::string row = "Moving 2048² lit mesh"; report.wants(row)) {
    Frames frames;
    const double ours = timeOfOurMesh(frames);
    report.addWithin(row, ours, 3);
    report.add(row, ours,
               {.name = "stock Coin, read back", .milliseconds = timeOfStockMesh(frames), .leastFaster = 12});
  }
  if (const std::string row = "Moving 4 million GL points"; report.wants(row)) {
    constexpr int points = 4'000'000;
    Frames frames;
    const double ours = timeOfOurPoints(frames, 1, points).first;
    report.add(row, ours, {"bare interop", timeOfBarePoints(frames, 1, points), 1.1});
    report.add(row, ours, {"stock Coin, read back", timeOfStockPoints(frames, points)});
  }
  if (const std::string row = "Moving 16 million points as a cloud"; report.wants(row)) {
    constexpr int points = 16'000'000;
    Frames frames;
    const double ours = timeOfMovingCloud(frames, points);
    report.add(
        row, ours,
        {.name = "stock Coin, read back", .milliseconds = timeOfStockPoints(frames, points), .leastFaster = 150});
  }
  if (const std::string row = "100 million shuffled points, coloured and shaded"; report.wants(row)) {
    Frames frames;
    report.addWithin(row, timeOfTurningCloud(frames, 100'000'000), 1.9);
  }
  if (const std::string row = "16 small changing shapes"; report.wants(row)) {
    Frames frames;
    const auto [ours, handOvers] = timeOfOurPoints(frames, 16, 1000);
    report.add(row, ours, {"bare interop, mapped together", timeOfBarePoints(frames, 16, 1000)});
    report.addCount(row, "hand-over", handOvers, 1);
  }
}

}  // namespace benchmark
