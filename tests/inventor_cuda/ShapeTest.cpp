#include <Inventor/SoPrimitiveVertex.h>
#include <Inventor/actions/SoCallbackAction.h>
#include <Inventor/nodes/SoShape.h>

#include "tests/support/Arrays.h"
#include "tests/support/Canvas.h"
#include "tests/support/Messages.h"

using namespace test;

namespace {

const std::string corners = "0.1, 0.1, 0,  0.9, 0.2, 0.3,  0.2, 0.8, -0.2,  0.7, 0.9, 0.5";
const std::string vertices = "vertices SoCudaBufferObject { components 3  values [ " + corners + " ] }";
const std::string stockVertices = "Coordinate3 { point [ 0.1 0.1 0, 0.9 0.2 0.3, 0.2 0.8 -0.2, 0.7 0.9 0.5 ] }";
const std::string twoTriangles = "indices SoCudaBufferObject { type UINT16  values [ 0, 1, 2, 2, 1, 3 ] }";
const std::string stockTriangles = "IndexedFaceSet { coordIndex [ 0, 1, 2, -1, 2, 1, 3, -1 ] }";
const std::string lit = unitView + "DirectionalLight { direction 0.3 0.2 -1 } DrawStyle { pointSize 4 }";

}  // namespace

TEST_CASE("SoCudaShape draws what Coin's own shapes draw") {
  const auto [fields, stock] = GENERATE(table<std::string, std::string>({
      {"shapeType POINTS", "PointSet { }"},
      {"shapeType LINES", "LineSet { numVertices [ 2, 2 ] }"},
      {"shapeType LINE_STRIP", "LineSet { }"},
      {"shapeType LINES  indices SoCudaBufferObject { components 2  values [ 0, 3 ] }",
       "IndexedLineSet { coordIndex [ 0, 3 ] }"},
      {"shapeType TRIANGLES", "FaceSet { numVertices 3 }"},
      {"shapeType TRIANGLES " + twoTriangles, stockTriangles},
      {"shapeType TRIANGLES  normals SoCudaMemset { dimensions 4 1 1  value [ 0.6, 0, 0.8 ] } " + twoTriangles,
       "Normal { vector 0.6 0 0.8 } NormalBinding { value OVERALL }" + stockTriangles},
      {"shapeType TRIANGLES  colors SoCudaBufferObject { components 3  values [ 1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 1 ] "
       "} " +
           twoTriangles,
       "BaseColor { rgb [ 1 0 0, 0 1 0, 0 0 1, 1 1 1 ] } MaterialBinding { value PER_VERTEX_INDEXED }" +
           stockTriangles},
      {"colors SoCudaBufferObject { values [ 5, 6, 6, 5 ] }  colorMap SoCudaColorMap { colors [ 1 0 0, 0 1 0 ] }",
       "BaseColor { rgb [ 1 0 0, 0 1 0, 0 1 0, 1 0 0 ] } MaterialBinding { value PER_VERTEX } PointSet { }"},
  }));
  CAPTURE(fields);
  Canvas canvas;
  const Picture expected = canvas.draw(TestScene(lit + stockVertices + stock));
  REQUIRE(expected.countOf(black) < 64 * 64 - 20);
  CHECK(canvas.draw(TestScene(lit + "SoCudaShape { " + vertices + fields + " }")).differencesFrom(expected, 2) == 0);
}

TEST_CASE("a grid is drawn with computed normals") {
  const TestScene scene(unitView + R"(DirectionalLight { } Material { diffuseColor 1 1 1  ambientColor 0 0 0 }
    SoCudaShape {
      shapeType GRID
      vertices SoCudaBufferObject { type INT8  dimensions 2 2 1  components 4  values [ 0,0,0,9, 1,0,1,9, 0,1,0,9, 1,1,1,9 ] }
    })");
  const Picture picture = Canvas().draw(scene);
  CHECK(isNear(picture.at(0.1, 0.8), {180, 180, 180}));
  CHECK(picture.countOf(black) == 0);
  CHECK(scene.bounds() == SbBox3f(0, 0, 0, 1, 1, 1));
}

TEST_CASE("texture coordinates come from their array") {
  const TestScene scene(unitView + unlit + R"(Complexity { textureQuality 0.1 }
    SoCudaTexture2 { input SoCudaBufferObject { components 3  values [ 1, 0, 0, 0, 1, 0 ] } }
    SoCudaShape { shapeType TRIANGLES  texCoords SoCudaMemset { dimensions 4 1 1  value [ 0.75, 0.5 ] })" +
                        vertices + twoTriangles + " }");
  CHECK(Canvas().draw(scene).at(0.4, 0.4) == green);
}

TEST_CASE("a callback action receives the triangles") {
  const TestScene scene("SoCudaShape { shapeType TRIANGLES " + vertices + twoTriangles + " }");
  std::vector<float> lastCorners;
  SoCallbackAction action;
  action.addTriangleCallback(
      SoShape::getClassTypeId(),
      [](void* found, SoCallbackAction* /*action*/, const SoPrimitiveVertex* /*a*/, const SoPrimitiveVertex* /*b*/,
         const SoPrimitiveVertex* c) { static_cast<std::vector<float>*>(found)->push_back(c->getPoint()[0]); },
      &lastCorners);
  action.apply(&scene.root());
  CHECK(lastCorners == std::vector{0.2F, 0.7F});
}

TEST_CASE("stock shapes before and after ours look the same as without it") {
  const std::string left = "Separator { Translation { translation 0.2 0.5 0 } Sphere { radius 0.15 } }";
  const std::string right = "Translation { translation 0.7 0.5 0 } Cone { bottomRadius 0.2  height 0.4 }";
  const std::string settings = GENERATE("", "Material { transparency 0.5 }", "Texture2 { image 1 1 3 0xff8000 }",
                                        "ShapeHints { vertexOrdering CLOCKWISE  shapeType SOLID }");
  // These lie outside the picture.
  const std::string ours = GENERATE(
      "SoCudaShape { vertices SoCudaMemset { value [ 5, 5, 0 ] }  colors SoCudaMemset { value [ 0, 1, 0, 0.5 ] } }",
      "SoCudaShape { vertices SoCudaMemset { value [ 5, 5, 0 ] }  colors SoCudaMemset { value [ 0, 1, 0 ] } }",
      "SoCudaHeightField { colorMap SoCudaColorMap { } input SoCudaNoise { dimensions 3 3 1  matrix 1 0 0 0 0 -1 0 0 0 "
      "0 1 0 5 5 0 1 } }");
  CAPTURE(settings, ours);
  Canvas canvas;
  const Picture expected = canvas.draw(TestScene(lit + settings + left + right));
  const TestScene scene(lit + settings + left + ours + right);
  for (int frame = 0; frame < 4; ++frame) CHECK(canvas.draw(scene).differencesFrom(expected) == 0);
}

TEST_CASE("arrays that do not fit together are named") {
  const auto [fields, cause] = GENERATE(table<std::string, std::string>({
      {"vertices SoCudaNoise { }", "vertices: it needs 2 to 4 components"},
      {vertices + "colors SoCudaNoise { dimensions 5 1 1 }", "colors: there are 5 samples for 4 vertices"},
      {vertices + "normals SoCudaMemset { type COMPLEX_FLOAT }", "normals: the array must be real"},
      {vertices + "indices SoCudaBufferObject { values [ 0, 4 ] }", "indices: the index 4 is beyond the 4 vertices"},
      {vertices + "indices SoCudaBufferObject { values [ 0, -1 ] }", "indices: the index -1 is negative"},
      {vertices + "shapeType TRIANGLES  indices SoCudaBufferObject { values [ 0, 1 ] }", "not a multiple of 3"},
  }));
  Messages messages;
  CHECK(Canvas().draw(TestScene(lit + "DEF shape SoCudaShape { " + fields + " }")).countOf(black) == 64 * 64);
  CHECK_THAT(messages.takeOne(), mentions("SoCudaShape \"shape\"") && mentions(cause));
}
