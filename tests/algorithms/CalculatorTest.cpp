#include <numbers>

#include "tests/support/Arrays.h"
#include "tests/support/CommaLocale.h"
#include "tests/support/Properties.h"

using namespace test;

namespace {

using Number = std::complex<double>;

std::string calculator(const std::string& expression, const std::string& fields = "") {
  return "SoCudaCalculator { expression \"" + expression + "\" " + fields + " }";
}

/// The numbers come from an input, so that the device works them out and the parser cannot.
Number valueOf(const std::string& expression, Number a) {
  const ElementType type = a.imag() == 0 ? ElementType::DOUBLE : ElementType::COMPLEX_DOUBLE;
  return Source({type, {1, 1, 1}}, {a}).through(calculator(expression), "a").at(0);
}

Number interpolated(const Source& source, const std::array<double, 3>& at, int component, const std::string& boundary) {
  Number sum = 0;
  for (int corner = 0; corner < 8; ++corner) {
    Dimensions index{};
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const double place = std::floor(at[axis]) + (corner >> axis & 1);
      weight *= 1 - std::abs(at[axis] - place);
      index[axis] = source.layout.dimensions[axis] == 1 ? 0 : static_cast<std::int64_t>(place);
    }
    sum += weight * source.at(index, component, boundary);
  }
  return sum;
}

}  // namespace

TEST_CASE("operators have C's meaning and precedence, in floating point") {
  const auto [expression, expected] = GENERATE(table<std::string, double>({
      {"1/2 + a/4", 2},
      {"a - 2 - 1 + 2 * a % 5", 5},
      {"-a**2 + 2**-1 + 2**a**0", -33.5},
      {"(a > 5) + 2 * (a <= 5) + 4 * (a == 6) + 8 * (a != 6) + 16 * (a >= 6) + 32 * (a < 6)", 21},
      {"(a && 0 || !a) + 2 * (1 || a && 0)", 2},
      {"(a & 3) + (a | 9) + (a ^ 1) + ~a + (a << 2) + (-a >> 2)", 39},
      {"a < 0 ? 1 : a < 7 ? 2 : 3", 2},
      {"p = a + 1; p = p * p; t = 1; p + t; // the end", 50},
      {"0x10 + 1e1 + .5 + 2.f + a", 34.5},
      {"mod(-a, 4) * 10 + fmod(-a, 4) + min(a, 9, 2) * max(a, 1)", 30},
      {"clamp(a, 0, 4) + mix(10, 20, a / 12) + step(6, a) + smoothstep(4, 8, a) + where(a, 1, 2)", 21.5},
      {"floor(a / 4) + ceil(a / 4) + round(a / 12) + rint(a / 12) + trunc(-a / 4) + fract(a / 8) + sign(-a)", 2.75},
      {"isnan(sqrt(-a)) + isinf(a / 0) + isfinite(a) + isnan(max(a, nan)) + fmax(nan, a)", 10},
  }));
  CAPTURE(expression);
  CHECK(valueOf(expression, 6) == expected);
}

TEST_CASE("functions agree with the C library's") {
  using Function = double (*)(double);
  const auto [name, function] = GENERATE(table<std::string, Function>({
      {"sqrt", sqrt},   {"cbrt", cbrt},   {"exp", exp},     {"exp2", exp2}, {"expm1", expm1}, {"log", log},
      {"log2", log2},   {"log10", log10}, {"log1p", log1p}, {"sin", sin},   {"cos", cos},     {"tan", tan},
      {"asin", asin},   {"acos", acos},   {"atan", atan},   {"sinh", sinh}, {"cosh", cosh},   {"tanh", tanh},
      {"asinh", asinh}, {"atanh", atanh}, {"erf", erf},     {"erfc", erfc},
  }));
  CAPTURE(name);
  Source source({GENERATE(ElementType::FLOAT, ElementType::DOUBLE), {301, 1, 1}});
  Values expected;
  for (auto& value : source.values) {
    value = std::round(std::abs(value) * 100 + 1) / 256;
    expected.emplace_back(function(value.real()));
  }
  CHECK(relativeError(source.through(calculator(name + "(a)"), "a"), expected) < toleranceFor(source.layout.type));
}

TEST_CASE("complex arithmetic agrees with the C++ library's") {
  const Number z{-0.75, 1.25};
  const Number i{0, 1};
  const auto [expression, expected] = GENERATE_COPY(table<std::string, Number>({
      {"a * a - 2 / a + (1 + 2i) / (a - i)", z * z - 2.0 / z + (1.0 + 2.0 * i) / (z - i)},
      {"sqrt(a) + 2 * exp(a) + 3 * log(a)", sqrt(z) + 2.0 * exp(z) + 3.0 * log(z)},
      {"sin(a) + 2 * cos(a) + 3 * tan(a)", sin(z) + 2.0 * cos(z) + 3.0 * tan(z)},
      {"sinh(a) + 2 * cosh(a) + 3 * tanh(a)", sinh(z) + 2.0 * cosh(z) + 3.0 * tanh(z)},
      {"a**3 + a**1.5 + pow(2, a) + a**a", z * z * z + pow(z, 1.5) + pow(2.0, z) + pow(z, z)},
      {"complex(imag(a), real(a)) + conj(a) + polar(abs(a), arg(a))", Number(1.25, -0.75) + conj(z) + z},
      {"a == conj(a) ? 1 : -a", -z},
      {"tanh(a + 1000) + 2 * tan(a - 1000i)", 1.0 - 2.0 * i},
  }));
  CAPTURE(expression);
  CHECK(relativeError({valueOf(expression, z)}, {expected}) < 1e-13);
}

TEST_CASE("neighbours and samples agree with their definition on random arrays") {
  Dice dice(GENERATE(range(0, 48)));
  const Source source(dice.layout(3000, ElementType::COMPLEX_DOUBLE));
  const Layout& layout = source.layout;
  const std::string& boundary = boundaries.at(dice.between(0, 3));
  CAPTURE(nameOf(layout.type), layout.dimensions, layout.components, boundary);
  const Values expected = tabulate(layout, [&](Dimensions at, int component) {
    const auto near = [&](double dx, double dy, double dz) {
      const auto [x, y, z] =
          std::array<double, 3>{static_cast<double>(at[0]), static_cast<double>(at[1]), static_cast<double>(at[2])};
      return interpolated(source, {x + dx, y + dy, z + dz}, component, boundary);
    };
    return near(0, 0, 0) - 2.0 * near(-1, 0, 0) + near(7, -2, 3) + near(0, static_cast<double>(at[0] % 3), 0) +
           near(-1.25, 0.5, 2.75);
  });
  const std::string expression = "a - 2 * a(-1) + a(7, -2, 3) + a(0, x % 3) + sample(a, x - 1.25, y + 0.5, z + 2.75)";
  CHECK(relativeError(source.through(calculator(expression, "boundary " + boundary), "a"), expected) <
        4 * toleranceFor(layout.type));
}

TEST_CASE("axes of length 1 broadcast") {
  Dice dice(GENERATE(range(0, 24)));
  const Source whole(dice.layout(3000));
  Layout reduced{ElementType::INT16, whole.layout.dimensions};
  for (std::int64_t& length : reduced.dimensions) length = dice.oneOf<std::int64_t>({1, length});
  const Source part(reduced, 2);
  CAPTURE(whole.layout.dimensions, whole.layout.components, reduced.dimensions);
  const auto scene = whole.into(calculator("d - a"), "d");
  scene->set("node.a", bufferOf(reduced, part.values).get());
  const Values expected = tabulate(
      whole.layout, [&](Dimensions at, int component) { return whole.at(at, component) - part.at(at, 0, "NEAREST"); });
  CHECK(layoutOf(scene->get("node")) == whole.layout.asFloating());
  CHECK(relativeError(valuesOf(scene->get("node")), expected) < toleranceFor(whole.layout.type));
}

TEST_CASE("each string gives a component, from indices, sizes, frequencies and named components") {
  const Source source({ElementType::UINT8, {4, 5, 3}, 3});
  const Values expected = tabulate(source.layout, [&](Dimensions at, int component) {
    const double frequency = std::array{0.0, 0.25, -0.5, -0.25}.at(at[0]) + std::array{0, 2, 4, -4, -2}.at(at[1]);
    const Number mixed = source.at(at, 2) - source.at(at, 1) + source.at(at, 0);
    return std::array<Number, 3>{static_cast<double>(at[0] + 10 * at[1] + 100 * at[2] + 60), frequency, mixed}.at(
        component);
  });
  const std::string node = R"(SoCudaCalculator { expression
    [ "ten = 10", "x + ten * y + 100 * z + nx * ny * nz", "fx + ten * fy", "a.z - a.g + a[0]" ] })";
  CHECK(relativeError(source.through(node, "a"), expected) < 1e-6);
}

TEST_CASE("no position leads outside the array") {
  const std::string boundary = GENERATE(from_range(boundaries));
  const Source source({ElementType::FLOAT, {6, 5, 4}}, Values(120, 1));
  const auto scene =
      source.into(calculator("p = x == 0 ? nan : x == 1 ? inf : x == 2 ? -inf : (x - 4) * 1e30 + 2147483647; "
                             "max(a(p, p, -p), fmax(0, sample(a, p, -p, p)))",
                             "boundary " + boundary),
                  "a");
  CHECK(statisticsOf(scene->get("node")).max == 1);
  CHECK(statisticsOf(scene->get("node")).min == (boundary == "ZERO" ? 0 : 1));
}

TEST_CASE("a sampled input may have another size") {
  const Source source({ElementType::FLOAT, {2, 1, 1}}, {10, 20});
  CHECK(source.through(calculator("sample(a, x / 4)", "dimensions 5 1 1"), "a") == Values{10, 12.5, 15, 17.5, 20});
}

TEST_CASE("an offset is rounded to the nearest, and a coordinate left out is the sample's own") {
  const Source source({ElementType::FLOAT, {3, 1, 2}}, {1, 2, 3, 4, 5, 6});
  CHECK(source.through(calculator("a(0.7) + 10 * a(-0.4)"), "a") == Values{12, 23, 33, 45, 56, 66});
  CHECK(source.through(calculator("sample(a, 0.5)"), "a") == Values{1.5, 1.5, 1.5, 4.5, 4.5, 4.5});
}

TEST_CASE("a sampled input lends its length to an axis whose index is used") {
  const Source volume({ElementType::FLOAT, {2, 1, 3}}, {1, 2, 3, 4, 5, 6});
  const std::string level = "b SoCudaBufferObject { dimensions 2 1 1  values [ 2, 1 ] }";
  CHECK(volume.through(calculator("sample(a, x, y, z) - b", level), "a") == Values{-1, 1, 1, 3, 3, 5});
  CHECK(volume.through(calculator("sample(a, x, y, b)", level), "a") == Values{5, 4});
}

TEST_CASE("each product is rounded before it is added") {
  const Source source({ElementType::FLOAT, {1000, 1, 1}});
  const auto scene = source.into(calculator("sqrt(a * a - b * b)"), "a");
  scene->set("node.b", bufferOf(source.layout, source.values).get());
  CHECK(valuesOf(scene->get("node")) == Values(1000));
}

TEST_CASE("a number of up to six digits is the one that was typed, and a longer one the nearest float") {
  const Source source({ElementType::DOUBLE, {1, 1, 1}}, Values{0.1});
  CHECK(source.through(calculator("a - t + u", "t 0.1  u 16777216"), "a") == Values{16777216});
  CHECK(source.through("SoCudaConvert { type DOUBLE  shift -0.1 }") == Values{0.0});
  CHECK(source.through("SoCudaHistogram { bins 2  range 0.1 0.7 }") == Values{1, 0});
}

TEST_CASE("bits and large indices are exact") {
  const Source source({ElementType::UINT16, {2, 1, 1}}, {65535, 4097});
  CHECK(source.through(calculator("(a & 0xFFFFFFF0) + ((a << 16 | 3) & 255)"), "a") == Values{65523, 4099});
  const TestScene scene("DEF node " + calculator("x % 2", "dimensions 16777220 1 1"));
  CHECK(statisticsOf(scene.get("node")).sum == 8388610);
}

TEST_CASE("32-bit integers are exact until the result is rounded") {
  const Source source({ElementType::UINT32, {2, 1, 1}}, {4294967295, 4294967290});
  CHECK(source.through(calculator("a - 4294967289"), "a") == Values{6, 1});
}

TEST_CASE("new numbers and new sizes compile nothing, nor does an expression that comes back") {
  const TestScene scene("DEF node " + calculator("t * x + u - v + 0.125", "dimensions 3 1 1"));
  const auto compilationsAfter = [&](const std::string& field, const std::string& value) {
    scene.set("node." + field, value);
    return costOf(&Counters::compilations, [&] { scene.get("node").getOutput(); });
  };
  CHECK(compilationsAfter("t", "1") == (onGpu() ? 1 : 0));
  CHECK(compilationsAfter("t", "2") + compilationsAfter("u", "30") + compilationsAfter("v", "4") == 0);
  CHECK(compilationsAfter("dimensions", "2 1 1") == 0);
  compilationsAfter("expression", "\"x\"");
  CHECK(compilationsAfter("expression", "\"t*x+u-v+.125\"") == 0);
  CHECK(valuesOf(scene.get("node")) == Values{26.125, 28.125});
}

TEST_CASE("a decimal-comma locale changes no number") {
  const auto scene = Source({ElementType::FLOAT, {1, 1, 1}}, Values{3}).into(calculator("a * 0.5 + 1000.25"), "a");
  const CommaLocale locale;
  CHECK(valuesOf(scene->get("node")) == Values{1001.75});
}

TEST_CASE("a result larger than the cache is whole, though its rows are not aligned") {
  const TestScene scene("DEF node " + calculator("x + 3001 * y", "dimensions 3001 2801 1"));
  const Values values = valuesOf(scene.get("node"));
  REQUIRE(values.size() == 3001 * 2801);
  double next = 0;
  CHECK(std::ranges::all_of(values, [&](std::complex<double> value) { return value == next++; }));
}

TEST_CASE("an array of more than 2^31 elements is indexed right", "[large]") {
  if (!hasRoomFor(2)) return;
  const TestScene scene(R"iv(DEF node SoCudaCalculator { dimensions 2 1 1  expression "a(0) + sample(b, 1e9, 1e9)"
    a SoCudaMemset { dimensions 1 1 1 }
    b SoCudaMemset { type UINT8  dimensions 65536 32769 1  value 200  origin 65535 32768 0 } })iv");
  CHECK(valuesOf(scene.get("node")) == Values{200, 200});
}
