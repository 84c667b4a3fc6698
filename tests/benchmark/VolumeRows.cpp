// Volumes of 512³ floats: drawn, and turned into surfaces.
#include <GL/glew.h>

#include <Inventor/nodes/SoRotationXYZ.h>
#include <fmt/format.h>
#include <inventor_cuda/SoCudaFftFilter.h>
#include <inventor_cuda/SoCudaSlice.h>

#include "algorithms/isosurface/Isosurface.h"
#include "interop/Budget.h"
#include "tests/benchmark/Frames.h"

using namespace inventor_cuda;
using test::TestScene;

namespace benchmark {
namespace {

const std::string filteredNoise =
    "DEF filter SoCudaFftFilter { boundary WRAP  input SoCudaNoise { dimensions 512 512 512 } }";

/// Throws unless the volume takes this share of the frame's height, and most rays come out at its back.
void requireFullAndSeeThrough(Frames& frames, const TestScene& scene, double share) {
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
  if (static_cast<double>(std::ranges::count(rows, true)) < share * frameSize[1])
    throw Error("the volume does not fill the frame's height");
  if (2 * std::ranges::count_if(passing, [](int light) { return light > 8; }) < std::ssize(passing))
    throw Error("the volume hides its interior");
}

struct FilteredVolume {
  Dimensions size{512, 512, 512};
  std::string type = "FLOAT";
  std::string boundary = "REFLECT";
  std::string colors = "map MAGMA  range 0.5 0.53  opacity [ 0, 0.02, 0.3 ]";
  float cutoff = 0.03F;
  /// Turned, and so near that it fills the frame. Otherwise it is seen whole, from the front.
  bool isClose = false;
};

/// Coin's usual complexity makes the step one sample.
double timeOfFilteredVolume(const FilteredVolume& volume) {
  Frames frames;
  const auto [width, height, depth] = volume.size;
  const std::string noise = fmt::format("SoCudaNoise {{ dimensions {} {} {} }}", width, height, depth);
  const TestScene scene(fmt::format(
      "PerspectiveCamera {{ position 0 0 {} nearDistance 100  farDistance 4000 }} "
      "DirectionalLight {{ direction 0.3 -0.3 -1 }} {} Translation {{ translation {} {} {} }} SoCudaVolume {{ input "
      "DEF filter SoCudaFftFilter {{ boundary {} input {} }} colorMap SoCudaColorMap {{ {} }} }}",
      volume.isClose ? 780 : depth / 2 + height * 13 / 10, volume.isClose ? "Rotation { rotation 0.3 1 0.1 0.5 }" : "",
      -width / 2, -height / 2, -depth / 2, volume.boundary,
      volume.type == "FLOAT" ? noise
                             : fmt::format("SoCudaConvert {{ scale 10000  type {} input {} }}", volume.type, noise),
      volume.colors));
  auto& filter = scene.get<SoCudaFftFilter>("filter");
  const double milliseconds = frames.timeOf(
      scene, [&](int frame) { filter.cutoff = volume.cutoff + 0.0001F * static_cast<float>(frame % 50 - 25); });
  requireFullAndSeeThrough(frames, scene, volume.isClose ? 1 : 0.9);
  return milliseconds;
}

/// `volumes` lie in a cube of 512, and are seen whole while that turns.
double timeOfTurning(const std::string& volumes, bool isSolid = false) {
  Frames frames;
  const TestScene scene(
      "PerspectiveCamera { position 0 0 921  nearDistance 100  farDistance 4000 } DirectionalLight { direction 0.3 "
      "-0.3 -1 }"
      "DEF turn RotationXYZ { axis Y } Translation { translation -256 -256 -256 }" +
      volumes);
  auto& turn = scene.get<SoRotationXYZ>("turn");
  const double milliseconds =
      frames.timeOf(scene, [&](int frame) { turn.angle = 0.01F * static_cast<float>(frame % 50); });
  if (!isSolid) requireFullAndSeeThrough(frames, scene, 0.9);
  return milliseconds;
}

void addMixingRows(Report& report, const std::string& row) {
  const auto noise = [](int seed, int components) {
    return fmt::format(
        " input SoCudaFftFilter {{ cutoff 0.03  input SoCudaNoise {{ dimensions 512 512 512  seed {}  components {} }} "
        "}} ",
        seed, components);
  };
  const std::string map = "SoCudaColorMap { map MAGMA  range 0.5 0.53  opacity [ 0, 0.02, 0.3 ] } ";
  const auto volume = [&](int seed) { return "SoCudaVolume {" + noise(seed, 1) + "colorMap " + map + '}'; };
  const double one = timeOfTurning(volume(1));
  report.add(row + ", one", one);
  report.addWithin(row + ", two that overlap",
                   timeOfTurning(volume(1) + "Translation { translation 10.3 0.5 -7 }" + volume(2)), 2.5 * one);
  report.addWithin(row + ", three channels",
                   timeOfTurning("SoCudaVolume {" + noise(1, 3) + "channelMaps [ " + map + map + map + "] }"),
                   2.5 * one);
  report.add(row + ", three that overlap", timeOfTurning(volume(1) + volume(2) + volume(3), true));
  const std::string labels =
      "SoCudaVolume { input SoCudaLabel { input SoCudaThreshold { level 0.50635  input "
      "SoCudaGaussian { sigma 4 4 4  input SoCudaNoise { dimensions 512 512 512 } } } } }";
  report.add(row + ", labels", timeOfTurning(labels, true));
  report.add(row + ", one with labels", timeOfTurning(volume(1) + labels, true));
}

void addLargeVolume(Report& report, const std::string& row) {
  constexpr std::size_t limit = std::size_t{20} << 30;
  SoCuda::setMemoryLimit(limit);
  const Context& context = stream().context();
  takePeakOn(context);
  report.addWithin(row, timeOfTurning(R"iv(Scale { scaleFactor 0.197 0.197 0.197 } SoCudaVolume {
    input SoCudaConvert { type UINT8  scale 127  shift 128  input SoCudaCalculator {
      dimensions 2600 2600 2600  expression "sin(x / 90) * sin(y / 70) * sin(z / 80)" } }
    colorMap SoCudaColorMap { map MAGMA  range 0 255  opacity [ 0, 0, 0, 0.003 ] } })iv"),
                   16);
  report.addCount("", "GiB", static_cast<double>(takePeakOn(context)) / (1 << 30), 20);
  SoCuda::setMemoryLimit(0);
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
    surface.count(stream(), *volume, 0.5, false);
    surface.list(stream());
    surface.writePositions(stream(), parts[0].reserveFor<algorithms::Float3>(context, surface.vertexRoom()));
    surface.writeNormals(stream(), parts[1].reserveFor<algorithms::Float3>(context, surface.vertexRoom()));
    surface.writeIndices(stream(), parts[2].reserveFor<std::uint32_t>(context, 3 * surface.triangleRoom()));
  });
  report.addWithin(fmt::format("{}, {} triangles with normals", row, surface.triangleCount()), milliseconds, 2);
}

}  // namespace

void addVolumeRows(Report& report) {
  if (const std::string row = "Isosurface of 512³"; report.wants(row)) addIsosurfaceRow(report, row);
  if (const std::string row = "Moving oblique slice of 512³"; report.wants(row)) report.add(row, timeOfMovingSlice());
  if (const std::string row = "Volumes of 512³, turning, lit"; report.wants(row)) addMixingRows(report, row);
  if (const std::string row = "Memory: 2600³ bytes from a calculator, turning"; report.wants(row))
    addLargeVolume(report, row);
  const auto addFiltered = [&](const std::string& name, const std::string& how, const FilteredVolume& volume,
                               double most) {
    if (const std::string row = name + " filtered again and drawn, lit" + how; report.wants(row))
      report.addWithin(row, timeOfFilteredVolume(volume), most);
  };
  addFiltered(
      "512 × 512 × 373 in 16 bits", "",
      {.size = {512, 512, 373}, .type = "INT16", .colors = "map MAGMA  range 5000 5300  opacity [ 0, 0.02, 0.3 ]"},
      4.5);
  addFiltered("512³", "", {}, 4.5);
  addFiltered("512³", ", with `WRAP`", {.boundary = "WRAP"}, 4);
  addFiltered("1000³", "", {.size = {1000, 1000, 1000}}, 14);
  // The range follows the data in these.
  addFiltered("512³", ": shapes in clear space",
              {.boundary = "WRAP",
               .colors = "map PLASMA  opacity [ 0, 0, 0, 0, 0, 0, 0, 0, 0.05, 0.2, 0.3 ]",
               .cutoff = 0.0175F,
               .isClose = true},
              10);
  addFiltered(
      "512³", ": haze, with no sample skipped",
      {.boundary = "WRAP", .colors = "map PLASMA  opacity [ 0.001, 0.005 ]", .cutoff = 0.0175F, .isClose = true}, 10);
}

}  // namespace benchmark
