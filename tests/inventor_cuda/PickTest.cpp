#include "tests/support/Arrays.h"
#include "tests/support/Canvas.h"

using namespace test;

namespace {

const std::string pickedCorners = "0.1 0.1 0, 0.9 0.2 0.3, 0.2 0.8 -0.2, 0.7 0.9 0.5";
const std::string pickedVertices =
    " vertices SoCudaBufferObject { components 3  values [ 0.1, 0.1, 0,  0.9, 0.2, 0.3,  0.2, 0.8, -0.2,  0.7, 0.9, "
    "0.5 ] } ";
const std::string pickedTriangles = " shapeType TRIANGLES  indices SoCudaBufferObject { values [ 0, 1, 2, 2, 1, 3 ] } ";

Picked onlyPickAt(const TestScene& scene, short x, short y) {
  const std::vector<Picked> picks = picksAt(scene, x, y);
  REQUIRE(picks.size() == 1);
  return picks[0];
}

}  // namespace

TEST_CASE("picks meet what they meet on Coin's own shapes") {
  const auto [ours, stock] = GENERATE(table<std::string, std::string>({
      {"SoCudaPointCloud {" + pickedVertices + "}", "PointSet { }"},
      {"SoCudaShape { shapeType LINE_STRIP" + pickedVertices + "}", "LineSet { }"},
      {"SoCudaShape {" + pickedTriangles + pickedVertices + "}",
       "IndexedFaceSet { coordIndex [ 0, 1, 2, -1, 2, 1, 3 ] }"},
  }));
  const std::string before =
      GENERATE(std::string(unitView), perspective + "ClipPlane { plane 1 0 0 0.15 }",
               perspective + "Transform { scaleFactor -0.8 0.8 0.8  center 0.5 0.5 0 }",
               unitView + "PickStyle { style SHAPE_FRONTFACES } Transform { rotation 0 1 0 1  center 0.5 0 0 }");
  CAPTURE(ours, before);
  const TestScene scene(before + ours);
  const TestScene expected(before + "Coordinate3 { point [ " + pickedCorners + " ] }" + stock);
  int hits = 0;
  int differences = 0;
  for (short y = 1; y < 64; y += 3) {
    for (short x = 1; x < 64; x += 3) {
      const std::vector<Picked> found = picksAt(scene, x, y);
      const std::vector<Picked> wanted = picksAt(expected, x, y);
      hits += static_cast<int>(wanted.size());
      const bool isSame =
          found.size() == wanted.size() && (found.empty() || found[0].point.equals(wanted[0].point, 1e-6F));
      differences += isSame ? 0 : 1;
    }
  }
  CHECK(hits > 2);
  // Coin can miss the end of a line that runs into the depth.
  CHECK(differences <= (stock == "LineSet { }" ? 2 : 0));
}

TEST_CASE("a pick on a shape gives the nearest vertex, its colour value and the primitive") {
  const std::string colors = "colors SoCudaBufferObject { type DOUBLE  values [ 10, 11, 12, 13.000000001 ] }";
  const Picked pick =
      onlyPickAt(TestScene(unitView + "SoCudaShape {" + pickedTriangles + pickedVertices + colors + "}"), 42, 52);
  CHECK(pick.detail.getIndex() == SbVec3i32(3, 0, 0));
  CHECK(pick.detail.getValue() == 13.000000001);
  CHECK(pick.detail.getPrimitiveIndex() == 1);

  const Picked point = onlyPickAt(TestScene(unitView + "SoCudaPointCloud {" + pickedVertices + "}"), 57, 13);
  CHECK(point.detail.getIndex() == SbVec3i32(1, 0, 0));
  CHECK(point.detail.getNumValues() == 3);
  CHECK(point.detail.getValue(2) == 0.3F);
  CHECK(std::isnan(point.detail.getValue(3)));
}

TEST_CASE("a pick on a height field, a slice or a volume gives the sample") {
  const std::string numbered = "SoCudaCalculator {" + inUnitCube + "expression \"x + 100 * y + 10000 * z\" }";
  const auto [shape, z] = GENERATE_COPY(table<std::string, int>({
      {"SoCudaHeightField { input SoCudaExtract { size 0 0 1  input " + numbered + " } }", 0},
      {"SoCudaSlice { index 7  input " + numbered + " }", 7},
      {"SoCudaIsosurface { level 52000  input " + numbered + " }", 5},
      {"SoCudaVolume { mode MAXIMUM  input " + numbered + " }", 15},
      {"SoCudaVolume { colorMap SoCudaColorMap { range 90000 91000  opacity [ 1, 0 ] } input " + numbered + " }", 9},
  }));
  CAPTURE(shape);
  const Picked pick = onlyPickAt(TestScene(unitView + shape), 14, 22);
  CHECK(pick.detail.getIndex() == SbVec3i32(3, 5, z));
  CHECK(pick.detail.getValue() == 503 + 10000 * z);
}

TEST_CASE("a pick passes through what is clear or clipped") {
  const std::string ball =
      "input SoCudaCalculator {" + inUnitCube + "expression \"6 - hypot(hypot(x - 7.5, y - 7.5), z - 7.5)\" }";
  const TestScene surface(unitView + "DEF clip ClipPlane { plane 0 0 -1 -0.5  on FALSE } SoCudaIsosurface { level 0 " +
                          ball + "}");
  CHECK(picksAt(surface, 35, 33, true).size() == 2);
  CHECK(onlyPickAt(surface, 32, 32).normal.equals({0, 0, 1}, 0.001F));
  surface.set("clip.on", "TRUE");
  CHECK(onlyPickAt(surface, 32, 32).point[2] == Approx(0.125).margin(0.005));

  const TestScene volume(unitView + "DEF clip ClipPlane { plane 0 0 -1 -0.5  on FALSE } SoCudaVolume { " + ball +
                         "colorMap SoCudaColorMap { range 0 0.1  opacity [ 0, 1 ] } }");
  CHECK(picksAt(volume, 3, 3).empty());
  CHECK(onlyPickAt(volume, 32, 32).point[2] == Approx(0.875).margin(0.03));
  volume.set("clip.on", "TRUE");
  CHECK(onlyPickAt(volume, 32, 32).point[2] == Approx(0.5).margin(0.03));
}

TEST_CASE("boxes and picks bring only a few numbers to the host") {
  const std::string shape = GENERATE("SoCudaHeightField { input SoCudaNoise { dimensions 300 300 1 } }",
                                     "SoCudaIsosurface { input SoCudaNoise { dimensions 40 40 40 } }",
                                     "SoCudaPointCloud { vertices SoCudaNoise { dimensions 99999 1 1  components 3 } }",
                                     "SoCudaVolume { input SoCudaNoise { dimensions 40 40 40 } }");
  const TestScene scene(unitView + shape);
  CHECK(costOf(&Counters::bytesToHost, [&] {
          CHECK_FALSE(scene.bounds().isEmpty());
          onlyPickAt(scene, 30, 30);
        }) < 4000);
}
