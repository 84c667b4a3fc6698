#include "tests/support/DataFiles.h"
#include "tests/support/Rendered.h"

using namespace test;

namespace {

constexpr int pixels = 96 * 64;

std::string saved(const std::string& path, const std::string& calculator) {
  REQUIRE(TestScene("DEF array SoCudaCalculator { a SoCudaNoise { dimensions 1 1 1 } " + calculator + " }")
              .get("array")
              .save(path));
  return path;
}

const std::string radius = "r = hypot(hypot(x - 20, y - 30), z - 25);";

/// A cube of 3 by 3 traces, whose first samples are positive and whose last are negative.
std::string seismicCube() {
  HeaderDraft header{std::string(3200, '\x40') + std::string(400, '\0'), true};
  std::string bytes = header.put<short>(3216, {2000}).put<short>(3220, {4}).put<short>(3224, {3}).bytes;
  for (int trace = 0; trace < 9; ++trace) {
    bytes += HeaderDraft{std::string(240, '\0'), true}.put(188, {1 + trace / 3, 1 + trace % 3}).bytes +
             stored<short>({9, 9, -5, -5}, true);
  }
  return bytes;
}

}  // namespace

TEST_CASE("a scan shows what stands out from its background, large, whatever the padding and the outliers") {
  const std::string values = GENERATE("r < 8", "r < 8 ? 40 : (r > 35 ? -3024 : -1000) + x % 7",
                                      "x + y + z == 0 ? 1e30 : r < 8", "r < 8 ? 5 : (r < 12 ? 1 : nan)");
  CAPTURE(values);
  const TempFolder folder;
  const Picture picture =
      rendered(saved(folder / "a.npy", "dimensions 60 60 60  expression \"" + radius + values + '"'));
  CHECK(picture.at(0.5, 0.5)[0] > 120);
  CHECK(picture.at(0.1, 0.5) == black);
  CHECK(pixels - picture.countOf(black) == Approx(3.14 * 29 * 29).epsilon(0.25));
}

TEST_CASE("both lobes of a signed field show") {
  const TempFolder folder;
  const auto shown = [&](const std::string& values) {
    return rendered(saved(folder / "a.npy", "dimensions 60 20 20  expression \"" + values + '"'), {"--view", "z"});
  };

  const Picture lobes = shown("x < 20 ? x / 30 - 2 : x < 40 ? 0 : x / 30");
  CHECK(lobes.at(0.15, 0.5)[2] > lobes.at(0.15, 0.5)[0] + 80);
  CHECK(lobes.at(0.85, 0.5)[0] > lobes.at(0.85, 0.5)[2] + 80);
}

TEST_CASE("a projection of a scan spans its values") {
  const TempFolder folder;
  const std::string file =
      saved(folder / "a.npy", "dimensions 60 60 60  expression \"" + radius + "r < 8 ? 1000 : r < 25 ? 0 : -1000\"");
  const Picture maximum = rendered(file, {"--set", "volume.mode=MAXIMUM", "--view", "x"});
  CHECK(maximum.countOf(white) > 40);
  CHECK(maximum.countOf({128, 128, 128}) + maximum.countOf({127, 127, 127}) > 300);
  CHECK(rendered(file, {"--set", "volume.mode=AVERAGE", "--view", "x"}).at(0.5, 0.45)[0] > 220);
}

TEST_CASE("what is set in the colour map of a volume stays") {
  const TempFolder folder;
  const std::string file = saved(folder / "a.npy", "dimensions 60 60 60  expression \"" + radius + "r < 25\"");
  CHECK(rendered(file, {"--set", "colors.colors=0 1 0", "--set", "volume.lighting=FALSE"}).at(0.5, 0.5) == green);
  CHECK(rendered(file, {"--set", "colors.range=2 3"}).countOf(black) == pixels);
}

TEST_CASE("naming a surface or a slice shows it, and a surface is saved with no display") {
  const TempFolder folder;
  const std::string file = saved(folder / "a.npy", "dimensions 8 8 8  expression \"z\"");
  CHECK(isNear(rendered(file, {"--set", "slice.index=3", "--view", "z"}).at(0.5, 0.5), {109, 109, 109}));
  REQUIRE(ivcuda({"run", file, "--set", "surface.level=2.25", "--save", "surface=" + folder / "a.ply"}).status == 0);
  const Values vertices = valuesOf(*fileNode(folder / "a.ply"));
  REQUIRE(vertices.size() == std::size_t{3} * 64);
  CHECK(vertices[2] == 2.25);
}

TEST_CASE("a seismic cube has time downwards, with peaks red and troughs blue") {
  const TempFolder folder;
  const std::string file = folder.write("a.sgy", seismicCube());
  for (const Command& options : {Command{"--view", "x"}, Command{"--set", "section.origin=0 0 0"}}) {
    const Picture picture = rendered(file, options);
    CHECK(picture.at(0.45, 0.7)[0] > picture.at(0.45, 0.7)[2] + 50);
    CHECK(picture.at(0.45, 0.35)[2] > picture.at(0.45, 0.35)[0] + 50);
  }
}

TEST_CASE("a survey fills the picture in spite of a stray point, and naming a mesh makes it a shape") {
  const TempFolder folder;
  const std::string file =
      saved(folder / "a.ply",
            R"-(dimensions 10000 1 1  expression [ "x == 7 ? 1e5 : x % 100", "floor(x / 100)", "sin(x / 999)" ])-");
  const Picture picture = rendered(file);
  CHECK(picture.countOf(black) < pixels * 0.8);
  CHECK(picture.at(0.5, 0.5)[1] != picture.at(0.5, 0.5)[0]);
  const Picture lines = rendered(file, {"--set", "mesh.shapeType=LINE_STRIP"});
  CHECK(lines.at(0.5, 0.5) != black);
  CHECK(lines.at(0.5, 0.5)[1] == lines.at(0.5, 0.5)[0]);
}
