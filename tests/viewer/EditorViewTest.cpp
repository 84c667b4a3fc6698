#include "tests/support/Editing.h"

using namespace test;
using namespace viewer;

namespace {

/// Samples are 2 apart, and hold x + 10 y + 100 z.
const std::string cube = R"(DEF cube SoCudaCalculator { dimensions 9 9 9  expression "x + 10 * y + 100 * z"
                                                        matrix 2 0 0 0  0 2 0 0  0 0 2 0  0 0 0 1 })";
/// The picture is 32 high and 48 wide, about the cube's middle.
const std::string fromAbove = "OrthographicCamera { position 8 8 50  height 32  focalDistance 42 }";

std::vector<double> numbersOf(Editing& editing, const std::string& name, const std::string& field) {
  return editing.field(name, field).values[0].numbers;
}

}  // namespace

TEST_CASE("a click reads the position, the index and the value, and selects the shape") {
  Editing editing(fromAbove + cube + "DEF first Info { } DEF slice SoCudaSlice { input USE cube  index 3 }");
  editing.draw();
  editing.select("first");
  editing->probe({0.5F + 4 / 48.0F, 0.5F + 6 / 32.0F});
  const Snapshot snapshot = editing->snapshot();
  CHECK(valueOf(snapshot.probe).text == "slice\nposition 12, 2, 6\nindex 6, 1, 3\nvalue 316");
  CHECK(valueOf(snapshot.probe).place[1] == Approx(0.5 + 6 / 32.0));
  CHECK(valueOf(snapshot.selection).name == "slice");

  editing.select("cube");
  editing->probe({0.5F, 0.5F});
  CHECK(valueOf(editing->snapshot().selection).name == "cube");
  editing->probe({0.01F, 0.01F});
  CHECK_FALSE(editing->snapshot().probe);
}

TEST_CASE("a click on an image reads the sample that shows there") {
  Editing editing("");
  const std::vector<std::uint8_t> pixels{10, 20, 30, 40, 50, 60, 70, 80, 90, 100};
  const std::string path = editing.folder() / GENERATE("image.png", "image.npy");
  REQUIRE(SoCuda::writeArray(path, {pixels.data(), {ElementType::UINT8, {5, 2, 1}}}));
  editing->open(path);
  CHECK(isNear(editing.draw().at(0.69, 0.7), {85, 85, 85}, 8));  // A third of the way from 10 to 100.
  editing->probe({0.69F, 0.3F});
  CHECK_THAT(valueOf(editing->snapshot().probe).text, mentions("index 3, 0, 0\nvalue 40"));
}

TEST_CASE("a slice follows its drag through the transforms above it, as one step") {
  Editing editing(fromAbove + "Scale { scaleFactor -0.5 1 1 } DEF slice SoCudaSlice { axis X  input " + cube + " }");
  editing.draw();
  const PlaneHandle handle = editing->snapshot().planes.at(0);
  CHECK(handle.centre[0] == Approx(0.5 - 12 / 48.0));
  for (const auto& [units, index] : {std::pair(1.0F, 3.0), {-3.0F, 7.0}, {30.0F, 0.0}}) {
    editing->dragPlane(handle.id, false, {units / 48, 0.1F}, Gesture{1});
    editing.draw();
    CHECK(numbersOf(editing, "slice", "index")[0] == index);
  }
  editing->undo();
  CHECK_FALSE(editing->snapshot().isEdited);
  editing->stepPlane(1);
  CHECK(numbersOf(editing, "slice", "index")[0] == 5);
}

TEST_CASE("a clip plane is added across the line of sight, and can be pushed and tilted") {
  Editing editing(fromAbove + "SoCudaVolume { input " + cube + " }");
  editing->addView("Clip plane");
  CHECK(numbersOf(editing, "clip", "plane") == std::vector{0.0, 0.0, -1.0, -8.0});
  editing.draw();
  editing->dragPlane(editing.id("clip"), false, {0, 0.1F}, Gesture{1});
  CHECK(numbersOf(editing, "clip", "plane")[3] < -9);
  editing->undo();

  editing.draw();
  editing->dragPlane(editing.id("clip"), true, {2 / 9.0F, 0}, Gesture{2});
  const std::vector<double> plane = numbersOf(editing, "clip", "plane");
  CHECK(plane[0] == Approx(-1));
  CHECK(plane[3] == Approx(-8).margin(1e-3));
  const Picture picture = editing.draw();
  CHECK(picture.at(0.4, 0.5) != black);
  CHECK(picture.at(0.6, 0.5) == black);
}

TEST_CASE("the two cameras show as much at the focal distance, and Home brings back the first") {
  Editing editing(GENERATE("", "PerspectiveCamera { position 0.5 0.5 3  focalDistance 3 }") + unlit + unitSquare);
  const Picture first = editing.draw();
  editing->setOrthographic(true);
  CHECK(editing->snapshot().isOrthographic);
  CHECK(editing.draw().differencesFrom(first, 70) == 0);
  editing->zoom(0.5F);
  editing->setOrthographic(false);
  CHECK(editing.draw().countOf(white) == Approx(first.countOf(white) / 4).epsilon(0.2));
  editing->setOrthographic(true);
  editing->viewHome();
  CHECK_FALSE(editing->snapshot().isOrthographic);
  CHECK(editing.draw().differencesFrom(first) == 0);
  CHECK_FALSE(editing->snapshot().isEdited);
}

TEST_CASE("the view and a light outlast the scene's own camera and lights") {
  Editing editing("DEF rig Group { PerspectiveCamera { position 0 0 4 } DirectionalLight { color 1 0 0 } } Cube { }");
  const Picture lit = editing.draw();
  editing->remove(editing.id("rig"));
  const Picture grey = editing.draw();
  CHECK(grey.countOf(black) == lit.countOf(black));
  CHECK(grey.at(0.5, 0.5)[1] > 100);
  editing->undo();
  CHECK(editing.draw().differencesFrom(lit) == 0);
}

TEST_CASE("the headlight turns with a camera of the scene's own") {
  Editing front("PerspectiveCamera { position 0 0 4 } Cube { }");
  const Rgb expected = front.draw().at(0.5, 0.5);
  front.write("PerspectiveCamera { position 0 0 -4  orientation 0 1 0 3.14159 } Cube { }");
  front->reload();
  CHECK(isNear(front.draw().at(0.5, 0.5), expected));
}

TEST_CASE("a range that the user has not set follows values that leave it, in the same step of undo") {
  const std::string way = GENERATE("Volume", "Slice", "Isosurface");
  Editing editing(R"-(DEF filter SoCudaFftFilter { cutoff 0.05  input SoCudaCalculator {
    dimensions 24 24 24  expression "1000 + 50 * (hypot(hypot(x - 12, y - 12), z - 12) < 8)" } })-");
  editing.select("filter");
  editing->addView(way);
  const Picture before = editing.draw();
  editing.set("filter", "mode", "HIGH_PASS");
  CHECK(editing.draw().countOf(black) < 96 * 64 - 100);
  editing->undo();
  CHECK(editing.draw().differencesFrom(before) == 0);
}

TEST_CASE("a range that the user has set stays") {
  Editing editing(R"(SoCudaSlice { input DEF data SoCudaCalculator { dimensions 8 8 1  expression "x + t" }
                                   colorMap DEF colors SoCudaColorMap { range 0 7 } })");
  editing.set("data", "t", "100");
  CHECK(editing.field("colors", "range").values[0].numbers == std::vector{0.0, 7.0});
  editing->fitColors();
  editing.set("colors", "range", "1 2");
  editing->undo();
  editing.set("data", "t", "200");
  CHECK(editing.field("colors", "range").values[0].numbers == std::vector{200.0, 207.0});
}

TEST_CASE("what is shown of a map later lies in the same place, and stays there when it is saved") {
  Editing editing("");
  std::string grid = "ncols 8\nnrows 8\nxllcorner 500000.1\nyllcorner 5400000.2\ncellsize 0.25\n";
  for (int cell = 0; cell < 64; ++cell) grid += std::to_string(cell % 8 / 100.0) + ' ';
  editing->open(editing.folder().write("grid.asc", grid));
  const int image = 96 * 64 - editing.draw().countOf(black);
  editing.select("data");
  editing->addView("Height field");
  editing->setShown(editing.id("image"), false);
  const Picture terrain = editing.draw();
  // A height field ends at the middles of the outer samples.
  CHECK(96 * 64 - terrain.countOf(black) > image * 0.6);
  editing->save(editing.folder() / "saved.iv");
  editing->open(editing.folder() / "saved.iv");
  CHECK(editing.draw().differencesFrom(terrain) == 0);
}

TEST_CASE("after a slow edit the next one shows a preview, and then the full picture") {
  const std::string shape =
      GENERATE("SoCudaVolume", "SoCudaSlice { plane 0.2 0.3 1 130", "SoCudaIsosurface { level 0.3");
  const std::string side = onGpu() ? "340" : "170";
  const auto sceneWith = [&](const std::string& sigma) {
    return "OrthographicCamera { position 85 85 900  height 400  farDistance 2000 }" + shape +
           (shape == "SoCudaVolume" ? " {" : "") + " colorMap SoCudaColorMap { range 0 1  opacity [ 0, 0.2 ] }" +
           " input DEF blur SoCudaGaussian { sigma " + sigma + " input SoCudaCalculator { dimensions " + side + ' ' +
           side + ' ' + side + " expression \"hypot(x / nx - 0.5, y / ny - 0.5, z / nz - 0.5) < 0.35\" } } }";
  };
  const Picture expected = Editing(sceneWith("2 2 2")).draw();
  Editing editing(sceneWith("0 0 0"));
  editing->setPatience(0);
  editing.draw();
  CHECK_FALSE(editing->showsPreview());

  editing.set("blur", "sigma", "2 2 2");
  Picture preview;
  CHECK(costOf(&Counters::evaluations, [&] { preview = editing.draw(); }) == 0);
  CHECK(editing->snapshot().isPreview);
  CHECK(editing->tick());
  CHECK(editing.draw().differencesFrom(expected) == 0);
  CHECK_FALSE(editing->showsPreview());
  CHECK(preview.differencesFrom(expected) > 0);
  CHECK(preview.differencesFrom(expected, 40) < 96 * 64 / 50);
}

TEST_CASE("a scan becomes a mask, grains and a table by adding filters") {
  Editing editing(R"(DEF volume SoCudaVolume { colorMap DEF map SoCudaColorMap { range 0 9  opacity [ 0, 0.1 ] }
    input DEF scan SoCudaCalculator { dimensions 40 24 24  expression "10 - hypot(abs(x - 20) - 7, y - 12, z - 12)  > 2 ? 9 : 1" } })");
  editing.select("scan");
  editing->addFilter("Threshold");
  const viewer::FieldView level = editing.field("threshold", "level");
  CHECK(valueOf(level.slider).high == 9);
  CHECK(level.values[0].numbers[0] > 1);
  editing->addFilter("Watershed");
  CHECK(valueOf(editing.select("watershed").array).statistics.max == 2);
  editing->addFilter("Regions");
  CHECK(valueOf(editing.select("regions").array).layout.dimensions[1] == 2);
  CHECK(valueOf(editing.select("volume").array).name == "watershed");
  const double sum = valueOf(editing.select("regions").array).statistics.sum;
  editing.select("watershed");
  editing->addFilter("RegionMap");
  CHECK(valueOf(editing.select("volume").array).name == "regionMap");
  CHECK(valueOf(editing.select("regions").array).statistics.sum == sum);
}
