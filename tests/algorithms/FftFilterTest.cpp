#include <inventor_cuda/SoCudaFftFilter.h>

#include "tests/support/Dft.h"
#include "tests/support/Properties.h"

using namespace test;

namespace {

double lowPass(const SoCudaFftFilter& filter, double frequency, double cutoff) {
  if (filter.profile.getValue() == SoCudaFftFilter::IDEAL) return frequency <= cutoff ? 1 : 0;
  if (filter.profile.getValue() == SoCudaFftFilter::GAUSSIAN)
    return std::exp(-frequency * frequency / (2 * cutoff * cutoff));
  return 1 / (1 + std::pow(frequency / cutoff, 2.0 * filter.order.getValue()));
}

double gainOf(const SoCudaFftFilter& filter, double frequency) {
  const double low = lowPass(filter, frequency, filter.cutoff.getValue());
  const double band = lowPass(filter, frequency, filter.highCutoff.getValue()) * (1 - low);
  return std::array{low, 1 - low, band, 1 - band}.at(filter.mode.getValue());
}

Axes axesOf(const SoCudaFftFilter& filter) {
  const SbVec3i32 flags = filter.axes.getValue();
  return {flags[0] == 1, flags[1] == 1, flags[2] == 1};
}

Values filteredAsPeriodic(const SoCudaFftFilter& filter, const Values& values, const Layout& layout) {
  const Axes axes = axesOf(filter);
  Values spectrum = directDft(values, layout, axes, false);
  for (std::int64_t index = 0; index < std::ssize(spectrum); ++index) {
    double squared = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t length = layout.dimensions[axis];
      const std::int64_t bin = index / strideOf(layout, axis) % length;
      const double frequency = static_cast<double>(std::min(bin, length - bin)) / static_cast<double>(length);
      if (axes[axis]) squared += frequency * frequency;
    }
    spectrum[index] *= gainOf(filter, std::sqrt(squared));
  }
  return directDft(spectrum, layout, axes, true);
}

/// With another boundary than WRAP, the filter sees the array's continuation for half its length each way.
Values filteredByDefinition(const SoCudaFftFilter& filter, const Values& values, const Layout& layout) {
  const std::string boundary = std::array{"REFLECT", "NEAREST", "WRAP", "ZERO"}.at(filter.boundary.getValue());
  if (boundary == "WRAP") return filteredAsPeriodic(filter, values, layout);
  const Source source(layout, values);
  Source frame(layout, Values{});
  Dimensions margin{};
  for (int axis = 0; axis < 3; ++axis) {
    if (!axesOf(filter)[axis] || layout.dimensions[axis] == 1) continue;
    margin[axis] = layout.dimensions[axis] / 2;
    frame.layout.dimensions[axis] *= 2;
  }
  frame.values = tabulate(frame.layout, [&](Dimensions at, int component) {
    return source.at({at[0] - margin[0], at[1] - margin[1], at[2] - margin[2]}, component, boundary);
  });
  frame.values = filteredAsPeriodic(filter, frame.values, frame.layout);
  return tabulate(layout, [&](Dimensions at, int component) {
    return frame.at({at[0] + margin[0], at[1] + margin[1], at[2] + margin[2]}, component);
  });
}

void checkFilter(const Layout& layout, const std::string& fields,
                 const std::vector<std::string>& edges = {"REFLECT", "WRAP"}) {
  const Values values = randomValues(layout);
  const TestScene scene("DEF filter SoCudaFftFilter { cutoff 0.17  highCutoff 0.37 " + fields + " }");
  auto& filter = scene.get<SoCudaFftFilter>("filter");
  filter.input = bufferOf(layout, values).get();
  for (const std::string& boundary : edges) {
    CAPTURE(nameOf(layout.type), layout.dimensions, layout.components, fields, boundary);
    scene.set("filter.boundary", boundary);
    CHECK(layoutOf(filter) == layout.asFloating());
    CHECK(relativeError(valuesOf(filter), filteredByDefinition(filter, values, layout)) < toleranceFor(layout.type));
  }
}

/// The statistics of an expression over `a`, which is filtered, and `b`, which is the input.
inventor_cuda::Statistics afterFilter(const std::string& input, const std::string& fields,
                                      const std::string& expression) {
  return statisticsOf(TestScene("DEF node SoCudaCalculator { expression \"" + expression + "\"  a SoCudaFftFilter { " +
                                fields + " input DEF input SoCudaCalculator { " + input + " } }  b USE input }")
                          .get("node"));
}

}  // namespace

TEST_CASE("every mode and profile agrees with its definition", "[fft]") {
  const std::string mode = GENERATE("LOW_PASS", "HIGH_PASS", "BAND_PASS", "BAND_STOP");
  const std::string profile =
      GENERATE("GAUSSIAN", "IDEAL", "BUTTERWORTH", "BUTTERWORTH order 1", "BUTTERWORTH order 3.5");
  checkFilter({GENERATE(ElementType::FLOAT, ElementType::DOUBLE), {19, 17, 13}},
              "mode " + mode + " profile " + profile);
}

TEST_CASE("the filter takes any size", "[fft]") {
  const Dimensions size = GENERATE(Dimensions{1, 7, 1}, Dimensions{2, 3, 1}, Dimensions{1, 1, 1}, Dimensions{8, 1, 9},
                                   Dimensions{128, 64, 1}, Dimensions{0, 4, 1});
  checkFilter({GENERATE(ElementType::FLOAT, ElementType::COMPLEX_FLOAT), size}, GENERATE("", "mode HIGH_PASS"));
}

TEST_CASE("what no frequency passes is left out, with every response, batch and choice of axes", "[fft]") {
  const std::string response = GENERATE("mode LOW_PASS", "mode BAND_PASS");
  const std::string profile = GENERATE("profile IDEAL", "cutoff 0.01  highCutoff 0.02");
  checkFilter({ElementType::FLOAT, {67, 33, 20}}, response + ' ' + profile);
  checkFilter({ElementType::INT16, {50, 64, 3}, 2}, response + ' ' + profile + " axes 1 1 0");
  checkFilter({ElementType::FLOAT, {5, 37, 24}}, response + ' ' + profile + " axes 0 1 1");
}

TEST_CASE("unless it is told otherwise, the filter keeps opposite edges apart", "[fft]") {
  const std::string ramp = R"(dimensions 101 1 1  expression "x")";
  // A Gaussian of σ = 1.59 meets the mirrored ramp, and moves each end by 0.85.
  CHECK(afterFilter(ramp, "", "abs(a - b)").max == Approx(0.85).margin(0.01));
  CHECK(afterFilter(ramp, "boundary WRAP", "abs(a - b)").max > 30);
}

TEST_CASE("holes stay holes, and the samples around them are filtered as if the data went on", "[fft]") {
  const std::string size = GENERATE("dimensions 120 90 1", "dimensions 120 90 20");
  const std::string type = GENERATE("", "doublePrecision TRUE");
  const std::string hole =
      GENERATE("x == 50 && y == 40", "hypot(x - 60, y - 45) < 12", "(7 * x + 13 * y + z) % 11 == 0");
  CAPTURE(size, type, hole);
  const std::string input = size + ' ' + type + " expression \"" + hole + " ? 0 / 0 : 1000 + x - y\"";
  CHECK(afterFilter(input, "", "isnan(a) != isnan(b)").max == 0);
  // The filter leaves a slope as it is, away from the edges. Zeros in the holes would move it by hundreds.
  const double error = afterFilter(input, "", "min(x, y) < 10 || x > 110 || y > 80 ? 0 : abs(a - b)").max;
  CHECK(error < (hole.starts_with("hypot") ? 0.5 : 0.05));
  CHECK(afterFilter(input, "mode HIGH_PASS  profile IDEAL", "abs(a)").max < 2);
}

TEST_CASE("a hole disturbs no other trace or component, and an infinity stays one", "[fft]") {
  const Layout layout{GENERATE(ElementType::FLOAT, ElementType::COMPLEX_FLOAT), {40, 5, 1}, 2};
  const Values values = randomValues(layout);
  Values holed = values;
  holed[2 * 7] = INFINITY;
  for (int x = 0; x < 40; ++x) holed[2 * (2 * 40 + x)] = NAN;
  const TestScene scene("DEF filter SoCudaFftFilter { axes 1 0 0 }");
  scene.set("filter.input", bufferOf(layout, values).get());
  Values expected = valuesOf(scene.get("filter"));
  scene.set("filter.input", bufferOf(layout, holed).get());
  Values found = valuesOf(scene.get("filter"));
  CHECK(found[2 * 7].real() == INFINITY);
  CHECK(std::ranges::count_if(found, [](std::complex<double> value) { return !std::isfinite(value.real()); }) == 41);
  for (int x = 0; x < 40; ++x) found[2 * x] = found[2 * (80 + x)] = expected[2 * x] = expected[2 * (80 + x)] = 0;
  CHECK(relativeError(found, expected) < 2e-6);
}

TEST_CASE("what is filtered apart shares nothing, so a dead trace stays dead beside a strong one", "[fft]") {
  const auto [axes, apart] = GENERATE(table<std::string, std::string>(
      {{"1 0 0", "y"}, {"0 1 0", "x"}, {"0 0 1", "x"}, {"0 1 1", "x"}, {"1 0 1", "y"}, {"1 1 0", "z"}}));
  CAPTURE(axes);
  const std::string input = "dimensions 21 13 9  expression \"" + apart + " % 2 == 1 ? 0 : 1e30 * sin(x + y + z)\"";
  CHECK(afterFilter(input, "mode HIGH_PASS  axes " + axes, apart + " % 2 == 1 ? abs(a) : 0").max == 0);
}

TEST_CASE("a mark for no data that the file does not declare is a hole", "[fft]") {
  const std::string mark = GENERATE("-3.4028235e38", "9.96921e36");
  const std::string place = GENERATE("x == 5 && y == 7", "x > 30");
  const std::string input = "dimensions 64 41 1  expression \"" + place + " ? " + mark + " : 7\"";
  CHECK(afterFilter(input, "", "abs(a - b) < 1e-5 ? 0 : 1").max == 0);
}

TEST_CASE("holes outlast a new cutoff, and go with their input", "[fft]") {
  const TestScene scene(R"(DEF filter SoCudaFftFilter {
    input DEF data SoCudaCalculator { dimensions 32 20 1  t 1  expression "x < t ? 0 / 0 : 5" } })");
  const auto check = [&](std::int64_t holes) {
    const inventor_cuda::Statistics found = statisticsOf(scene.get("filter"));
    CHECK(std::tuple(found.nanCount, found.min, found.max) == std::tuple(holes, 5.0, 5.0));
  };
  check(20);
  scene.set("filter.cutoff", "0.03");
  check(20);
  scene.set("data.t", "0");
  check(0);
  scene.set("data.t", "32");
  CHECK(statisticsOf(scene.get("filter")).count == 0);
}

TEST_CASE("a large offset does not drown a high-pass", "[fft]") {
  // Each trace has an offset of its own. A float near 1e7 holds whole numbers, and so the wave exactly.
  const auto [offset, axes] = GENERATE(table<std::string, std::string>({{"1e7", "1 1 1"}, {"1e6 * y", "1 0 0"}}));
  const std::string input = "dimensions 64 15 9  expression \"" + offset + " + x % 2 * 2\"";
  CHECK(afterFilter(input, "mode HIGH_PASS  cutoff 0.05  boundary WRAP  axes " + axes, "abs(a - (x % 2 * 2 - 1))").max <
        1e-5);
}

TEST_CASE("lines that are too long for a GPU's block are filtered too", "[fft]") {
  const std::string size = GENERATE("100003 3 1", "5 40000 1", "3 2 50001");
  const std::string wave = R"iv( expression "cos(pi / 5 * (max(x, max(y, z)) + 0.5))")iv";
  const std::string away = "max(x, max(y, z)) > 30 && max(x, max(y, z)) < 39000 ? abs(a - b * exp(-0.5)) : 0";
  CHECK(afterFilter("doublePrecision TRUE  dimensions " + size + wave, GENERATE("", "boundary WRAP"), away).max < 1e-5);
}

TEST_CASE("a photograph's size is filtered as a direct DFT would", "[fft]") {
  checkFilter({ElementType::UINT8, {451, 300, 1}}, "");
}

TEST_CASE("the filter takes every type", "[fft]") { checkFilter({GENERATE(from_range(allTypes())), {10, 9, 1}}, ""); }

TEST_CASE("the filter runs along any choice of axes, each component on its own", "[fft]") {
  const int chosen = GENERATE(range(0, 8));
  const Axes axes{(chosen & 1) != 0, (chosen & 2) != 0, (chosen & 4) != 0};
  checkFilter({GENERATE(ElementType::INT16, ElementType::COMPLEX_FLOAT), {7, 6, 5}, GENERATE(1, 3)},
              "axes " + textOf(axes));
}

TEST_CASE("an ideal filter passes the frequency that lies on its cutoff", "[fft]") {
  Values wave(100);
  for (int x = 0; x < 100; ++x) wave[x] = std::cos(2 * std::numbers::pi * 0.07 * x);
  const TestScene scene("DEF filter SoCudaFftFilter { profile IDEAL  cutoff 0.07  boundary WRAP }");
  scene.set("filter.input", bufferOf({ElementType::FLOAT, {100, 1, 1}}, wave).get());
  CHECK(relativeError(valuesOf(scene.get("filter")), wave) < 1e-5);
  scene.set("filter.cutoff", "0.0699");
  CHECK(relativeError(valuesOf(scene.get("filter")), Values(100)) < 1e-5);
}

TEST_CASE("the kept spectrum survives other cutoffs, and follows the input and the axes", "[fft]") {
  const TestScene scene("DEF filter SoCudaFftFilter { input DEF noise SoCudaNoise { dimensions 30 21 4 } }");
  auto& filter = scene.get<SoCudaFftFilter>("filter");
  const Values first = valuesOf(filter);
  const auto checkAfter = [&](const std::string& target, const std::string& value) {
    CAPTURE(target);
    scene.set(target, value);
    SoCudaNode& noise = scene.get("noise");
    CHECK(relativeError(valuesOf(filter), filteredByDefinition(filter, valuesOf(noise), layoutOf(noise))) < 5e-6);
  };

  checkAfter("filter.cutoff", "0.2");  // The first edit takes a second array, for an undo.
  CHECK(costOf(&Counters::allocations, [&] { checkAfter("filter.cutoff", "0.3"); }) == 0);
  CHECK(costOf(&Counters::plans, [&] { checkAfter("filter.cutoff", "0.1"); }) == 0);
  CHECK((valuesOf(filter) == first));
  CHECK(costOf(&Counters::plans, [&] { checkAfter("noise.seed", "1"); }) == 0);
  checkAfter("filter.boundary", "NEAREST");
  checkAfter("filter.boundary", "WRAP");
  checkAfter("filter.axes", "1 0 0");
  checkAfter("filter.axes", "0 1 1");
  checkAfter("noise.dimensions", "31 21 4");
}

TEST_CASE("NEAREST and ZERO pad an array", "[fft]") {
  checkFilter({GENERATE(ElementType::UINT8, ElementType::COMPLEX_DOUBLE), {13, 6, 3}, 2},
              GENERATE("axes 1 1 0", "axes 0 1 1", ""), {"NEAREST", "ZERO"});
}

TEST_CASE("they pad by no more than the filter reaches, with the same result", "[fft]") {
  const std::string fields = GENERATE("cutoff 0.05", "mode BAND_PASS  cutoff 0.03  highCutoff 0.07",
                                      "profile BUTTERWORTH  order 5  cutoff 0.08");
  checkFilter({ElementType::FLOAT, {501, 3, 1}}, fields, {"NEAREST", "ZERO"});
  const TestScene scene(
      "DEF filter SoCudaFftFilter { cutoff 0.05  boundary NEAREST  input DEF noise SoCudaNoise { dimensions 200 200 "
      "200 } }");
  const auto bytes = static_cast<std::int64_t>(layoutOf(scene.get("noise")).byteCount());
  CHECK(costOf(&Counters::bytesHeld, [&] { layoutOf(scene.get("filter")); }) < 5.1 * static_cast<double>(bytes));
}

TEST_CASE("cutoffs can be in hertz", "[fft]") {
  const TestScene scene(R"iv(
    DEF error SoCudaCalculator { expression "abs(a - cos(2 * pi * 30 * 0.004 * x))"
      a SoCudaFftFilter { mode BAND_PASS  profile IDEAL  units WORLD  cutoff 20  highCutoff 40  boundary WRAP  axes 1 0 0
        input SoCudaCalculator { dimensions 250 3 1  matrix 0.004 0 0 0  0 25 0 0  0 0 1 0  0 0 0 1
                                 expression "w = 2 * pi * 0.004 * x; cos(10 * w) + cos(30 * w) + cos(60 * w)" } } })iv");
  CHECK(statisticsOf(scene.get("error")).max < 1e-4);
}

TEST_CASE("in the world's units each filtered axis has its own spacing", "[fft]") {
  const TestScene scene(R"iv(
    DEF error SoCudaCalculator { expression "abs(a - cos(2 * pi * y / 10) - cos(2 * pi * z / 4))"
      a SoCudaFftFilter { profile IDEAL  units WORLD  boundary WRAP  cutoff 0.3  axes 0 1 1
        input SoCudaCalculator { dimensions 3 20 16  matrix 9 0 0 0  0 0.5 0 0  0 0 1 0  0 0 0 1
          expression "w = 2 * pi; cos(w * y / 10) + cos(w * y / 5) + cos(w * z / 4) + cos(w * z * 3 / 8)" } } })iv");
  CHECK(statisticsOf(scene.get("error")).max < 1e-4);
}
