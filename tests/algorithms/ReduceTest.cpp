#include <algorithm>
#include <limits>
#include <numeric>

#include "tests/support/Arrays.h"

using namespace test;

namespace {

constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

std::complex<double> reduceLine(const Values& line, const std::string& operation, bool byMagnitude) {
  const auto rank = [=](std::complex<double> value) { return byMagnitude ? std::abs(value) : value.real(); };
  if (operation == "MIN") return std::ranges::min(line, {}, rank);
  if (operation == "MAX") return std::ranges::max(line, {}, rank);
  const std::complex<double> sum = std::accumulate(line.begin(), line.end(), std::complex<double>{});
  const std::complex<double> mean = sum / static_cast<double>(line.size());
  if (operation != "STDDEV") return operation == "SUM" ? sum : mean;
  double squares = 0;
  for (const std::complex<double> value : line) squares += std::norm(value - mean);
  return std::sqrt(squares / static_cast<double>(line.size()));
}

/// The values that go into each element of a result of the size `reduced`.
std::vector<Values> linesOf(const Values& values, const Layout& layout, const Dimensions& reduced) {
  std::vector<Values> lines(reduced[0] * reduced[1] * reduced[2] * layout.components);
  for (std::int64_t index = 0; index < layout.elementCount(); ++index) {
    const std::int64_t sample = index / layout.components;
    const std::int64_t x = sample % layout.dimensions[0] % reduced[0];
    const std::int64_t y = sample / layout.dimensions[0] % layout.dimensions[1] % reduced[1];
    const std::int64_t z = sample / layout.dimensions[0] / layout.dimensions[1] % reduced[2];
    lines[((z * reduced[1] + y) * reduced[0] + x) * layout.components + index % layout.components].push_back(
        values[index]);
  }
  return lines;
}

void checkEveryReduction(const Layout& layout) {
  const Values values = randomValues(layout);
  const TestScene scene("DEF reduce SoCudaReduce { }");
  scene.set("reduce.input", bufferOf(layout, values).get());
  for (const std::string axis : {"ALL", "X", "Y", "Z"}) {
    Dimensions reduced = axis == "ALL" ? Dimensions{1, 1, 1} : layout.dimensions;
    if (axis != "ALL") reduced[axis[0] - 'X'] = 1;
    const std::vector<Values> lines = linesOf(values, layout, reduced);
    for (const std::string operation : {"SUM", "MIN", "MAX", "MEAN", "STDDEV"}) {
      CAPTURE(nameOf(layout.type), layout.dimensions, layout.components, axis, operation);
      scene.set("reduce.axis", axis);
      scene.set("reduce.operation", operation);
      Values expected;
      for (const Values& line : lines) expected.push_back(reduceLine(line, operation, isComplex(layout.type)));
      const Layout result = layoutOf(scene.get("reduce"));
      const bool selects = operation == "MIN" || operation == "MAX";
      CHECK(result.dimensions == reduced);
      if (selects) CHECK(result.type == layout.type);
      const double rounding = isDoublePrecision(result.type) ? 1e-11 : 1e-7;
      CHECK(relativeError(valuesOf(scene.get("reduce")), expected) <= (selects ? 0 : rounding));
    }
  }
}

inventor_cuda::Statistics summaryOf(ElementType type, const Values& values) {
  return statisticsOf(*bufferOf({type, {std::ssize(values), 1, 1}}, values));
}

}  // namespace

TEST_CASE("reductions agree with their definitions for every type") {
  checkEveryReduction({GENERATE(from_range(allTypes())), {131, 7, 5}, GENERATE(1, 3)});
}

TEST_CASE("reductions agree with their definitions on long, wide and deep arrays") {
  const Dimensions size = GENERATE(Dimensions{1, 1, 1}, Dimensions{70'001, 3, 1}, Dimensions{3, 40'003, 1},
                                   Dimensions{2, 5, 9'001}, Dimensions{65, 67, 31});
  checkEveryReduction({GENERATE(ElementType::FLOAT, ElementType::UINT8), size});
}

TEST_CASE("NaN is skipped and counted, wherever it sits") {
  const ElementType type = GENERATE(ElementType::FLOAT, ElementType::DOUBLE, ElementType::COMPLEX_FLOAT);
  constexpr int count = 50'001;
  const int place = GENERATE(0, 1, 4096, 50'000);
  Values values(count, 2);
  values[777] = 1;
  values[40'000] = 3;
  values[place] = notANumber;
  const inventor_cuda::Statistics figures = summaryOf(type, values);
  CHECK(figures.count == count - 1);
  CHECK(figures.nanCount == 1);
  CHECK(figures.min == 1);
  CHECK(figures.max == 3);
  CHECK(figures.mean == 2);
  CHECK(figures.stddev == Approx(std::sqrt(2.0 / (count - 1))));
}

TEST_CASE("an array with no numbers has counts and a sum, and no other figures") {
  const int count = GENERATE(0, 1, 9000);
  const inventor_cuda::Statistics figures = summaryOf(ElementType::FLOAT, Values(count, notANumber));
  CHECK(figures.count == 0);
  CHECK(figures.nanCount == count);
  CHECK(figures.sum == 0);
  for (const double figure : {figures.min, figures.max, figures.mean, figures.stddev}) CHECK(std::isnan(figure));
}

TEST_CASE("infinities are numbers, and negative values have a negative maximum") {
  const inventor_cuda::Statistics unbounded = summaryOf(ElementType::FLOAT, {infinity, 1, 2});
  CHECK(unbounded.count == 3);
  CHECK(unbounded.min == 1);
  CHECK(unbounded.max == infinity);
  CHECK(unbounded.sum == infinity);
  CHECK(std::isnan(unbounded.stddev));
  CHECK(summaryOf(ElementType::FLOAT, {1, -infinity}).min == -infinity);
  CHECK(summaryOf(ElementType::FLOAT, {-3, -1, -2}).max == -1);
  CHECK(summaryOf(ElementType::INT8, {-128, -100}).max == -100);
}

TEST_CASE("the deviation survives a large mean") {
  Values values(200'000);
  for (std::size_t index = 0; index < values.size(); ++index) values[index] = 1e7 + static_cast<double>(index % 2);
  const inventor_cuda::Statistics figures = summaryOf(ElementType::FLOAT, values);
  CHECK(figures.mean == 1e7 + 0.5);
  CHECK(figures.stddev == Approx(0.5).epsilon(1e-12));
  CHECK(summaryOf(ElementType::FLOAT, {1e20, 3e20}).stddev == Approx(1e20));
}

TEST_CASE("complex statistics go by magnitude") {
  const inventor_cuda::Statistics figures = summaryOf(ElementType::COMPLEX_FLOAT, {{-3, -4}, {2, 0}, {0, 1}});
  CHECK(figures.min == 1);
  CHECK(figures.max == 5);
  CHECK(figures.sum == -1);
  CHECK(figures.imaginarySum == -3);
}

TEST_CASE("reductions repeat bit for bit") {
  const std::string text = "DEF noise SoCudaNoise { dimensions 1001 1003 3 }";
  const double first = statisticsOf(TestScene(text).get("noise")).stddev;
  for (int repeat = 0; repeat < 5; ++repeat) CHECK(statisticsOf(TestScene(text).get("noise")).stddev == first);
}

TEST_CASE("counts beyond 32 bits are exact", "[large]") {
  if (!hasRoomFor(4)) return;
  // 2^32 + 5 is 3 x 1431655767.
  const TestScene scene(
      "DEF bytes SoCudaMemset { type UINT8  dimensions 1431655767 3 1  value 200  origin 1431655760 2 0 }");
  const inventor_cuda::Statistics figures = statisticsOf(scene.get("bytes"));
  CHECK(figures.count == (std::int64_t{1} << 32) + 5);
  CHECK(figures.max == 200);
  CHECK(figures.sum == 7 * 200);
}
