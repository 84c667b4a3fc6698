#include "tests/support/Arrays.h"
#include "tests/support/Messages.h"
#include "tests/support/Properties.h"

using namespace test;

namespace {

constexpr double inf = std::numeric_limits<double>::infinity();

Values countsOf(const Values& values, const std::string& fields, ElementType type = ElementType::FLOAT) {
  return Source({type, {std::ssize(values), 1, 1}}, values).through("SoCudaHistogram { " + fields + " }");
}

}  // namespace

TEST_CASE("a histogram is exact on random arrays") {
  Dice dice(GENERATE(range(0, 80)));
  const Source source(dice.layout(40000));
  // With these bins and this range, every edge is exact in a float.
  const int bins = dice.oneOf({1, 2, 8, 256, 512, 4096, 16384});
  const ElementType type = source.layout.type;
  const double high = isInteger(type) ? std::ldexp(1, 8 * static_cast<int>(sizeOf(type)) - 2) : 1;
  CAPTURE(nameOf(type), source.layout.dimensions, bins);
  Values expected(bins);
  for (const auto& value : source.values) {
    if (std::abs(value) <= high)
      expected[std::min(static_cast<int>((value.real() + high) / (2 * high) * bins), bins - 1)] += 1;
  }
  CHECK((source.through("SoCudaHistogram { bins " + std::to_string(bins) + " range " + std::to_string(-high) + ' ' +
                        std::to_string(high) + " }") == expected));
}

TEST_CASE("a long array is counted whole") {
  const TestScene scene(R"(
    DEF bytes SoCudaConvert { type UINT8  scale 255  input DEF noise SoCudaNoise { dimensions 3000017 1 1 } }
    DEF ofFloats SoCudaHistogram { input USE noise  range 0 1 }
    DEF ofBytes SoCudaHistogram { input USE bytes  range 0 256 })");
  for (const auto& [input, histogram, scale] : {std::tuple{"noise", "ofFloats", 256}, {"bytes", "ofBytes", 1}}) {
    Values expected(256);
    for (const auto& value : valuesOf(scene.get(input))) expected[static_cast<int>(value.real() * scale)] += 1;
    CHECK(valuesOf(scene.get(histogram)) == expected);
  }
}

TEST_CASE("an element on an edge is in the bin above it, but for the last edge") {
  Values edges(1001);
  for (int edge = 0; edge <= 1000; ++edge) edges[edge] = edge * 0.001;
  Values expected(1000, 1);
  expected.back() = 2;
  CHECK(countsOf(edges, "bins 1000  range 0 1", GENERATE(ElementType::FLOAT, ElementType::DOUBLE)) == expected);
}

TEST_CASE("an empty range is that of the finite data") {
  const double nan = std::nan("");
  CHECK(countsOf({nan, -7, -inf, -6, -1, inf, nan}, "bins 3") == Values{2, 0, 1});
  CHECK(countsOf({5, 5}, "bins 3") == Values{0, 2, 0});
  CHECK(countsOf({nan, nan}, "bins 2") == Values{0, 0});
  CHECK(countsOf({}, "bins 2") == Values{0, 0});
  CHECK(countsOf({-3e38, 1, 3e38}, "bins 2") == Values{1, 2});
  CHECK(countsOf({-1.7e308, 1, 1.7e308}, "bins 2", ElementType::DOUBLE) == Values{1, 2});
  CHECK(countsOf({1e7, 1e7 + 1, 1e7 + 1}, "bins 2", ElementType::INT32) == Values{1, 2});
  CHECK(countsOf({{3, 4}, {0, -1}, {-5, 0}}, "bins 2", ElementType::COMPLEX_FLOAT) == Values{1, 2});
  CHECK(countsOf({1, {3e38, 3e38}}, "bins 2", ElementType::COMPLEX_FLOAT) == Values{1, 0});
  CHECK(countsOf({1, {1.5e308, 1.5e308}}, "bins 2", ElementType::COMPLEX_DOUBLE) == Values{1, 0});
}

TEST_CASE("a histogram's matrix takes a bin to its middle") {
  const TestScene scene("DEF counts SoCudaHistogram { bins 4  range 10 18  input SoCudaNoise { } }");
  const Layout layout = layoutOf(scene.get("counts"));
  CHECK(layout.type == ElementType::DOUBLE);
  CHECK(layout.matrix[0] == std::array<double, 4>{2, 0, 0, 11});
}

TEST_CASE("a histogram without bins names the node and the field") {
  const TestScene scene("DEF counts SoCudaHistogram { bins 0  input SoCudaNoise { } }");
  Messages messages;
  CHECK_FALSE(scene.get("counts").getOutput());
  CHECK_THAT(messages.takeOne(), mentions("\"counts\"") && mentions("bins: 0 is out of range"));
}

TEST_CASE("a bin counts beyond 32 bits", "[large]") {
  if (!hasRoomFor(4)) return;
  const TestScene scene(R"(DEF counts SoCudaHistogram { bins 2
    input SoCudaMemset { type UINT8  dimensions 1431655767 3 1  value 200  origin 1431655766 2 0 } })");
  CHECK(valuesOf(scene.get("counts")) == Values{0x1p32 + 4, 1});
}
