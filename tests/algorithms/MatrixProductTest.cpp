#include "tests/support/Arrays.h"
#include "tests/support/Messages.h"

using namespace test;
using enum ElementType;

namespace {

/// A product in NumPy's terms: a is (batch of a, rows, depth), and b is (batch of b, depth, columns).
struct Case {
  Layout a;
  Layout b;
  std::array<int, 2> batchOfA;
  std::array<int, 2> batchOfB;
  int rows;
  int depth;
  int columns;
  Layout result;
};

Values byDefinition(const Case& shape, const Values& a, const Values& b) {
  Values result;
  const int inner = std::max(shape.batchOfA[1], shape.batchOfB[1]);
  for (int item = 0; item < std::max(shape.batchOfA[0], shape.batchOfB[0]) * inner; ++item) {
    const auto itemIn = [&](const std::array<int, 2>& batch) {
      return item / inner % batch[0] * batch[1] + item % inner % batch[1];
    };
    for (int place = 0; place < shape.rows * shape.columns; ++place) {
      std::complex<double>& sum = result.emplace_back();
      for (int k = 0; k < shape.depth; ++k) {
        sum += a[(itemIn(shape.batchOfA) * shape.rows + place / shape.columns) * shape.depth + k] *
               b[(itemIn(shape.batchOfB) * shape.depth + k) * shape.columns + place % shape.columns];
      }
    }
  }
  return result;
}

void checkProduct(const Case& shape) {
  CAPTURE(nameOf(shape.a.type), nameOf(shape.b.type), shape.a.numpyShape(), shape.b.numpyShape());
  const Values a = randomValues(shape.a, 1);
  const Values b = randomValues(shape.b, 2);
  const TestScene scene("DEF product SoCudaMatrixProduct { }");
  scene.set("product.a", bufferOf(shape.a, a).get());
  scene.set("product.b", bufferOf(shape.b, b).get());
  CHECK(layoutOf(scene.get("product")) == shape.result);
  CHECK(relativeError(valuesOf(scene.get("product")), byDefinition(shape, a, b)) < toleranceFor(shape.result.type));
}

}  // namespace

TEST_CASE("a long product has every row, though it is made in pieces") {
  const TestScene scene(
      R"(DEF product SoCudaMatrixProduct { a SoCudaCalculator { dimensions 2048 1100 1  expression "y" }
                                                           b SoCudaMemset { dimensions 2048 2048 1  value 1 } })");
  const inventor_cuda::Statistics found = statisticsOf(scene.get("product"));
  CHECK(found.max == 2048 * 1099);
  CHECK(found.mean == 2048 * 549.5);
}

TEST_CASE("matrices, vectors and stacks multiply as in NumPy") {
  checkProduct(GENERATE(values<Case>({
      {{FLOAT, {70, 131, 1}}, {FLOAT, {45, 70, 1}}, {1, 1}, {1, 1}, 131, 70, 45, {FLOAT, {45, 131, 1}}},
      {{FLOAT, {5, 7, 1}}, {FLOAT, {5, 1, 1}}, {1, 1}, {1, 1}, 7, 5, 1, {FLOAT, {7, 1, 1}}},
      {{FLOAT, {5, 1, 1}}, {FLOAT, {6, 5, 1}}, {1, 1}, {1, 1}, 1, 5, 6, {FLOAT, {6, 1, 1}}},
      {{FLOAT, {5, 1, 1}}, {FLOAT, {5, 1, 1}}, {1, 1}, {1, 1}, 1, 5, 1, {FLOAT, {1, 1, 1}}},
      {{FLOAT, {1, 5, 1}}, {FLOAT, {7, 1, 1}}, {1, 1}, {1, 1}, 5, 1, 7, {FLOAT, {7, 5, 1}}},
      {{FLOAT, {5, 7, 3}}, {FLOAT, {6, 5, 3}}, {1, 3}, {1, 3}, 7, 5, 6, {FLOAT, {6, 7, 3}}},
      {{FLOAT, {5, 7, 1}}, {FLOAT, {6, 5, 3}}, {1, 1}, {1, 3}, 7, 5, 6, {FLOAT, {6, 7, 3}}},
      {{FLOAT, {100, 1, 1}, 3}, {FLOAT, {3, 3, 1}}, {1, 1}, {1, 1}, 100, 3, 3, {FLOAT, {100, 1, 1}, 3}},
      {{FLOAT, {8, 6, 1}, 3}, {FLOAT, {3, 1, 1}}, {1, 6}, {1, 1}, 8, 3, 1, {FLOAT, {8, 6, 1}}},
      {{FLOAT, {8, 6, 2}, 3}, {FLOAT, {4, 3, 1}}, {2, 6}, {1, 1}, 8, 3, 4, {FLOAT, {8, 6, 2}, 4}},
      {{FLOAT, {5, 1, 2}, 3}, {FLOAT, {2, 3, 4}}, {2, 1}, {1, 4}, 5, 3, 2, {FLOAT, {5, 4, 2}, 2}},
      {{FLOAT, {0, 2, 1}}, {FLOAT, {3, 0, 1}}, {1, 1}, {1, 1}, 2, 0, 3, {FLOAT, {3, 2, 1}}},
  })));
}

TEST_CASE("the product has the floating type that holds both inputs") {
  const auto [a, b, result] = GENERATE(table<ElementType, ElementType, ElementType>({
      {UINT8, INT16, FLOAT},
      {INT32, DOUBLE, DOUBLE},
      {FLOAT, COMPLEX_FLOAT, COMPLEX_FLOAT},
      {COMPLEX_FLOAT, DOUBLE, COMPLEX_DOUBLE},
      {COMPLEX_DOUBLE, COMPLEX_DOUBLE, COMPLEX_DOUBLE},
  }));
  checkProduct({{a, {9, 11, 1}}, {b, {7, 9, 1}}, {1, 1}, {1, 1}, 11, 9, 7, {result, {7, 11, 1}}});
}

TEST_CASE("products that are large enough for several cores are the same") {
  const ElementType type = GENERATE(FLOAT, DOUBLE, COMPLEX_FLOAT, COMPLEX_DOUBLE);
  const int batch = type == COMPLEX_FLOAT ? 2 : 1;
  checkProduct({{type, {250, 270, batch}},
                {type, {260, 250, batch}},
                {1, batch},
                {1, batch},
                270,
                250,
                260,
                {type, {260, 270, batch}}});
}

TEST_CASE("shapes that do not fit are given in NumPy's terms") {
  const auto [size, cause] = GENERATE(table<std::string, std::string>({
      {"6 4 3", "b: a has the NumPy shape (3, 7, 5) and b (3, 4, 6): 5 columns do not meet 4 rows"},
      {"6 5 2", "do not broadcast"},
  }));
  const TestScene scene(
      "DEF product SoCudaMatrixProduct { a SoCudaNoise { dimensions 5 7 3 } b SoCudaNoise { dimensions " + size +
      " } }");
  Messages messages;
  CHECK_FALSE(scene.get("product").getOutput());
  CHECK_THAT(messages.takeOne(), mentions(cause));
}
