#include <Inventor/SoPrimitiveVertex.h>
#include <Inventor/actions/SoCallbackAction.h>
#include <inventor_cuda/SoCudaIsosurface.h>
#include <inventor_cuda/Watch.h>

#include <fstream>
#include <map>
#include <numbers>

#include "tests/support/Arrays.h"
#include "tests/support/Budgets.h"
#include "tests/support/Canvas.h"
#include "tests/support/DataFiles.h"
#include "tests/support/Messages.h"
#include "tests/support/TempFolder.h"

using namespace test;

namespace {

struct Triangle {
  SbVec3f areaVector() const { return (points[1] - points[0]).cross(points[2] - points[0]) / 2; }

  std::array<SbVec3f, 3> points;
  std::array<SbVec3f, 3> normals;
};

std::vector<Triangle> trianglesOf(const TestScene& scene) {
  std::vector<Triangle> triangles;
  SoCallbackAction action;
  action.addTriangleCallback(
      SoShape::getClassTypeId(),
      [](void* list, SoCallbackAction* /*action*/, const SoPrimitiveVertex* a, const SoPrimitiveVertex* b,
         const SoPrimitiveVertex* c) {
        static_cast<std::vector<Triangle>*>(list)->push_back(
            {{a->getPoint(), b->getPoint(), c->getPoint()}, {a->getNormal(), b->getNormal(), c->getNormal()}});
      },
      &triangles);
  action.apply(&scene.root());
  return triangles;
}

double areaOf(const std::vector<Triangle>& triangles) {
  double area = 0;
  for (const Triangle& triangle : triangles) area += triangle.areaVector().length();
  return area;
}

/// Positive if the triangles face outwards.
double volumeOf(const std::vector<Triangle>& triangles) {
  double volume = 0;
  for (const Triangle& triangle : triangles) volume += triangle.areaVector().dot(triangle.points[0]) / 3;
  return volume;
}

/// An array of the PLY file that the node named `surface` saves.
Values savedPart(const TestScene& scene, const std::string& name) {
  const TempFolder folder;
  const std::string path = folder / "surface.ply";
  REQUIRE(scene.get<SoCudaIsosurface>("surface").save(path));
  return valuesOf(TestScene("DEF part SoCudaFile { filename \"" + path + "\" array \"" + name + "\" }").get("part"));
}

/// The edges that do not run once in each direction.
std::ptrdiff_t faultyEdgesOf(const Values& indices) {
  std::map<std::pair<double, double>, int> uses;
  for (std::size_t corner = 0; corner < indices.size(); ++corner)
    ++uses[{indices[corner].real(), indices[corner / 3 * 3 + (corner + 1) % 3].real()}];
  return std::ranges::count_if(
      uses, [&](const auto& use) { return use.second != 1 || !uses.contains({use.first.second, use.first.first}); });
}

std::string surfaceOf(const std::string& input, const std::string& fields) {
  return "DEF surface SoCudaIsosurface { input DEF data " + input + ' ' + fields + " }";
}

/// Of radius 16 at the level 0.
std::string sphere(const std::string& fields = "") {
  return "SoCudaCalculator { dimensions 70 41 38  expression \"16 - hypot(hypot(x - 33.3, y - 20), z - 18.5)\" " +
         fields + " }";
}

std::string savedBytes(const TestScene& scene) {
  const TempFolder folder;
  REQUIRE(scene.get<SoCudaIsosurface>("surface").save(folder / "surface.ply"));
  std::ifstream file(folder / "surface.ply", std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// Above 0 in balls of which some are cut by the volume's sides, and in a rod through all its slices.
const std::string balls =
    "max(14 - ((x + 3) % 35 - 5)**2 - ((y + 4) % 41 - 5)**2 - ((z + 3) % 37 - 5)**2, "
    "5 - (x - 30 - z / 9)**2 - (y - 25)**2)";

std::string calculated(const std::string& expression, const std::string& fields = "dimensions 67 45 42") {
  return "SoCudaCalculator { expression \"" + expression + "\" " + fields + " }";
}

}  // namespace

TEST_CASE("a sphere has its area and its volume, and faces away from the higher values") {
  const std::string matrix =
      GENERATE("1 0 0 0  0 1 0 0  0 0 1 0  -33.3 -20 -18.5 1", "0 1 0 0  1 0 0 0  0 0 1 0  -20 -33.3 -18.5 1");
  const TestScene scene(surfaceOf(sphere("matrix " + matrix), "level 0"));
  const std::vector<Triangle> triangles = trianglesOf(scene);
  CHECK(areaOf(triangles) == Approx(4 * std::numbers::pi * 16 * 16).epsilon(0.003));
  CHECK(volumeOf(triangles) == Approx(4 * std::numbers::pi * 16 * 16 * 16 / 3).epsilon(0.004));
  CHECK(std::ranges::all_of(
      triangles, [](const Triangle& triangle) { return triangle.normals[0].equals(triangle.points[0] / 16, 1e-4F); }));
  CHECK(scene.bounds().getMax().equals({16, 16, 16}, 1e-3F));

  const Values indices = savedPart(scene, "indices");
  CHECK(faultyEdgesOf(indices) == 0);
  // Euler's formula, which only holds if the triangles share their vertices.
  CHECK(savedPart(scene, "vertices").size() / 3 == indices.size() / 6 + 2);
}

TEST_CASE("a marked voxel of an oblique, permuted and mirrored file lies at its point, and faces outwards") {
  std::string voxels(std::size_t{4} * 5 * 6, '\0');
  voxels[1 + 4 * (2 + 5 * 3)] = 2;
  const std::string nrrd =
      "NRRD0005\ntype: uchar\nencoding: raw\ndimension: 3\nsizes: 4 5 6\nspace: LPS\n"
      "space directions: (0,-2,1) (-3,0,0) (0,1,4)\nspace origin: (-10,-20,30)\n\n";
  // The same axes as an sform, which is right-anterior-superior.
  HeaderDraft nifti{std::string(352, '\0')};
  nifti.put(0, {348}).put<short>(40, {3, 4, 5, 6}).put<short>(70, {2, 8}).put<float>(76, {1, 1, 1, 1});
  nifti.put<float>(108, {352}).put<short>(254, {1}).put(344, "n+1");
  nifti.put<float>(280, {0, 3, 0, 10, 2, 0, -1, 20, 1, 0, 4, 30});

  const TempFolder folder;
  const std::string path = folder.write("a", (GENERATE(false, true) ? nifti.bytes : nrrd) + voxels);
  const TestScene scene(surfaceOf("SoCudaFile { filename \"" + path + "\" }", "level 1"));
  CHECK(scene.bounds().getCenter().equals({16, 19, 43}, 1e-8F));
  // An octahedron that reaches half a step each way takes a sixth of a voxel, whose determinant is -27.
  CHECK(volumeOf(trianglesOf(scene)) == Approx(27.0 / 6).epsilon(1e-4));
}

TEST_CASE("normals stay square to the surface under a shearing matrix") {
  const TestScene scene(
      surfaceOf("SoCudaCalculator { dimensions 5 5 5  expression \"x + 2 * y - z\"  matrix 2 1 0 0  0 0.5 0 0  1 1 -3 "
                "0  0 0 0 1 }",
                "level 3.3"));
  const std::vector<Triangle> triangles = trianglesOf(scene);
  REQUIRE_FALSE(triangles.empty());
  for (const Triangle& triangle : triangles)
    CHECK(triangle.normals[1].equals(triangle.areaVector() / triangle.areaVector().length(), 1e-6F));
}

TEST_CASE("every edge of a capped surface has two triangles, in noise and with samples at the level") {
  const std::string input =
      GENERATE("SoCudaNoise { dimensions 35 19 17 }",
               "SoCudaCalculator { a SoCudaNoise { dimensions 64 9 9 }  expression \"floor(3 * a) / 2\" }");
  const Values indices = savedPart(TestScene(surfaceOf(input, "level 0.5  capped TRUE")), "indices");
  CHECK(indices.size() > 20000);
  CHECK(faultyEdgesOf(indices) == 0);
}

TEST_CASE("a level in deviations counts from the mean, in tiles too, and replaces the other") {
  const MemoryLimit limit(GENERATE(0, 1 << 20));
  const TestScene scene(R"(SoCudaIsosurface { level 3  deviations 1.5  input
    SoCudaCalculator { expression "x"  a SoCudaNoise { dimensions 401 31 31 } } })");
  const std::vector<Triangle> plane = trianglesOf(scene);
  REQUIRE(areaOf(plane) == Approx(900));
  CHECK(plane[0].points[0][0] == Approx(200 + 1.5 * std::sqrt((401 * 401 - 1) / 12.0)));
}

TEST_CASE("caps lie against the outer samples") {
  const TestScene scene(surfaceOf("SoCudaCalculator { dimensions 4 5 6  expression \"z\" }", "level 1.5"));
  CHECK(areaOf(trianglesOf(scene)) == Approx(3 * 4));
  scene.set("surface.capped", "TRUE");
  CHECK(volumeOf(trianglesOf(scene)) == Approx(3 * 4 * 3.5).epsilon(0.002));
}

TEST_CASE("the mesh is the CPU's, for every type") {
  for (const ElementType type : allTypes()) {
    CAPTURE(nameOf(type));
    const auto sceneOf = [&](const std::string& context) {
      return surfaceOf("SoCudaConvert { input SoCudaNoise { dimensions 67 9 8 " + context + " } scale 100  type " +
                           nameOf(type) + " }",
                       "level 40");
    };
    const TestScene here(sceneOf(""));
    const TestScene onCpu(sceneOf("context SoCudaContext { device SoCudaDevice { type CPU } }"));
    const Values indices = savedPart(here, "indices");
    CHECK(indices.size() > 20000);
    CHECK((indices == savedPart(onCpu, "indices")));
    CHECK(relativeError(savedPart(here, "vertices"), savedPart(onCpu, "vertices")) < 1e-6);
    CHECK(relativeError(savedPart(here, "normals"), savedPart(onCpu, "normals")) < 1e-3);
  }
}

TEST_CASE("cells with a NaN or an infinite corner make no triangles") {
  const std::string bad = GENERATE("nan", "inf", "-inf");
  const std::vector<Triangle> triangles = trianglesOf(TestScene(
      surfaceOf("SoCudaCalculator { dimensions 6 6 4  expression \"x == 2 && y == 2 && z == 1 ? " + bad + " : z\" }",
                "level 1.5")));
  CHECK(areaOf(triangles) == Approx(25 - 4));
  CHECK(std::ranges::all_of(triangles,
                            [](const Triangle& triangle) { return triangle.normals[0] == SbVec3f(0, 0, -1); }));
}

TEST_CASE("an empty or constant volume and a level out of range make no surface and fail nothing") {
  const auto [input, fields] = GENERATE(table<std::string, std::string>({
      {"SoCudaBufferObject { }", ""},
      {"SoCudaMemset { dimensions 4 4 4  value 7 }", ""},
      {"SoCudaNoise { dimensions 4 4 4 }", "level 2"},
      {"SoCudaNoise { dimensions 4 4 4 }", "level -1"},
  }));
  const TestScene scene(unitView + surfaceOf(input, fields + GENERATE(" capped TRUE", " capped FALSE")));
  CHECK(trianglesOf(scene).empty());
  CHECK(Canvas().draw(scene).countOf(black) == 64 * 64);
  CHECK(scene.bounds().isEmpty());
}

TEST_CASE("a mesh that is too large gives the bytes that it needs", "[large]") {
  if (!hasRoomFor(1.5)) return;
  const TestScene scene(
      surfaceOf("SoCudaCalculator { dimensions 570 570 570  expression \"(x + y + z) % 2\" }", "level 0.5"));
  Messages messages;
  CHECK_FALSE(scene.get<SoCudaIsosurface>("surface").getErrorMessage().empty());
  // Four triangles in each of 569³ cells, and a vertex with a normal on each edge.
  CHECK_THAT(messages.takeOne(), mentions("736880036 triangles, which need 22153063632 bytes"));
}

TEST_CASE("a surface is drawn lit, and follows its level without allocating") {
  const std::string mirror = GENERATE("", "Translation { translation 1 0 0 } Scale { scaleFactor -1 1 1 }");
  const TestScene scene(unitView + "DirectionalLight { } Material { diffuseColor 1 1 1  ambientColor 0 0 0 }" + mirror +
                        surfaceOf(sphere("matrix 0.025 0 0 0  0 0.025 0 0  0 0 0.025 0  -0.3325 0 0 1"), "level 0"));
  Canvas canvas;
  const auto coveredBy = [](const Picture& picture) { return 64 * 64 - picture.countOf(black); };
  Picture picture = canvas.draw(scene);
  CHECK(isNear(picture.at(0.5, 0.5), white));
  CHECK(coveredBy(picture) == Approx(std::numbers::pi * 25.6 * 25.6).epsilon(0.01));
  scene.set("surface.level", "4");
  CHECK(costOf(&Counters::allocations, [&] { picture = canvas.draw(scene); }) == 0);
  CHECK(coveredBy(picture) == Approx(std::numbers::pi * 19.2 * 19.2).epsilon(0.02));
}

TEST_CASE("a surface from tiles is that of the whole, bit for bit, and keeps to the budget") {
  const std::string holed = "(x + 2 * y + 3 * z) % 31 == 0 ? nan : " + balls;
  const std::string mask = "SoCudaThreshold { level 0  input " + calculated(balls) + " }";
  const std::string touching = calculated(balls + " > 0 ? 1 + floor(z / 5) % 3 + floor(y / 7) : 0");
  const std::string asLabels = "colorMap SoCudaColorMap { map LABELS }";
  const std::string wide = "dimensions 67 330 7";
  const std::string mirrored = "dimensions 67 45 42  matrix -1 0 0.1 0  0 1.1 0 0  0 0 0.9 0  66.3 -2.7 0 1";
  const auto [input, fields, kibibytes] = GENERATE_COPY(table<std::string, std::string, std::size_t>({
      {calculated(holed), "level 0.1", 400},
      {calculated(holed, mirrored), "level 0  capped TRUE", 400},
      {calculated("max(" + balls + ", -12)"), "", 400},
      // Their slices are cut too.
      {calculated(holed, wide), "level 2  capped TRUE", 400},
      {calculated(balls + " > 2 ? 1 + floor(y / 5) : 0", wide), asLabels, 600},
      // The input fits, and the lists of its mesh do not.
      {"SoCudaConvert { type UINT8  input " + calculated(balls) + " }", "level 0.5", 500},
      {mask, "", 300},
      {"SoCudaLabel { input " + mask + " }", "", 600},
      // These are not what their types suggest.
      {"SoCudaConvert { type UINT8  input " + touching + " }", asLabels, 380},
      {calculated(balls + " > 0"), asLabels, 500},
  }));
  CAPTURE(input, fields);
  const std::string text =
      "OrthographicCamera { position 32 25 200  height 70  farDistance 300 }  DirectionalLight { }" +
      surfaceOf(input, fields);
  const auto observe = [&] {
    const TestScene scene(text);
    std::vector<double> picked;
    for (const Picked& pick : picksAt(scene, 32, 32, true)) {
      const SbVec3i32 index = pick.detail.getIndex();
      picked.insert(picked.end(), {pick.point[2], pick.normal[0], 1.0 * index[0], 1.0 * index[1], 1.0 * index[2],
                                   pick.detail.getValue(0)});
    }
    const Picture picture = Canvas().draw(scene);
    return std::tuple(savedBytes(scene), scene.bounds(), picked, picture);
  };
  takePeak();
  const auto [bytes, bounds, picked, picture] = observe();
  REQUIRE(takePeak() > (kibibytes << 10) + 200'000);
  REQUIRE(bytes.size() > 40'000);
  REQUIRE_FALSE(picked.empty());

  const MemoryLimit limit(kibibytes << 10);
  const auto [tiledBytes, tiledBounds, tiledPicked, tiledPicture] = observe();
  CHECK((tiledBytes == bytes));
  CHECK((tiledBounds == bounds));
  CHECK_THAT(tiledPicked, Catch::Matchers::Approx(picked).margin(1e-4));
  CHECK(tiledPicture.differencesFrom(picture) == 0);
  // The scratch of reductions is not planned for.
  CHECK(takePeak() <= (kibibytes << 10) + 200'000);
}

TEST_CASE("a surface from tiles takes one pass, which can be stopped, and then draws without allocating") {
  const MemoryLimit limit(600 << 10);
  const TestScene scene(unitView + surfaceOf(calculated(balls), "level 0  capped TRUE"));
  {
    const inventor_cuda::Watch watch([](double fraction) { return fraction < 0.5; }, std::chrono::milliseconds(0));
    CHECK(scene.bounds().isEmpty());
    CHECK(watch.hasStopped());
  }
  Canvas canvas;
  CHECK(costOf(&Counters::evaluations, [&] { canvas.draw(scene); }) == 1);
  CHECK(costOf(&Counters::allocations, [&] { canvas.draw(scene); }) == 0);
  CHECK(faultyEdgesOf(savedPart(scene, "indices")) == 0);
}

TEST_CASE("tiles with no sample below the level get no caps") {
  const MemoryLimit limit(1 << 20);
  const std::string doubles = "dimensions 50 50 50  doublePrecision TRUE";
  const TestScene scene(surfaceOf(calculated("z + 1", doubles), "level 0  capped TRUE"));
  CHECK(trianglesOf(scene).empty());
  scene.set("surface.level", "1.5");
  CHECK(volumeOf(trianglesOf(scene)) == Approx(49 * 49 * 48.5).epsilon(0.002));
}

TEST_CASE("a mesh that does not fit the budget fails early, with its bytes") {
  const MemoryLimit limit(4 << 20);
  const TestScene scene(surfaceOf("SoCudaNoise { dimensions 200 200 100000 }", "level 0.5"));
  Messages messages;
  CHECK_FALSE(scene.get<SoCudaIsosurface>("surface").measure());
  CHECK_THAT(messages.takeOne(), mentions("bytes") && mentions("budget of 4") && mentions("smooth"));
}
