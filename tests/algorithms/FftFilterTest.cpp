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

Values filteredByDefinition(const SoCudaFftFilter& filter, const Values& values, const Layout& layout) {
  const SbVec3i32 flags = filter.axes.getValue();
  const Axes axes{flags[0] == 1, flags[1] == 1, flags[2] == 1};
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

void checkFilter(const Layout& layout, const std::string& fields) {
  CAPTURE(nameOf(layout.type), layout.dimensions, layout.components, fields);
  const Values values = randomValues(layout);
  const TestScene scene("DEF filter SoCudaFftFilter { cutoff 0.17  highCutoff 0.37 " + fields + " }");
  auto& filter = scene.get<SoCudaFftFilter>("filter");
  filter.input = bufferOf(layout, values).get();
  CHECK(layoutOf(filter) == layout.asFloating());
  CHECK(relativeError(valuesOf(filter), filteredByDefinition(filter, values, layout)) < toleranceFor(layout.type));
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

TEST_CASE("a last axis of any power of two is filtered by its definition", "[fft]") {
  const std::int64_t length = GENERATE(32, 64, 128, 256, 512, 1024, 2048, 4096);
  checkFilter({ElementType::FLOAT, {length > 1024 ? 3 : 11, length, 1}}, "");
  if (length <= 1024) checkFilter({ElementType::COMPLEX_FLOAT, {3, 2, length}}, "mode HIGH_PASS");
}

TEST_CASE("so it is with every response, batch and choice of axes", "[fft]") {
  const std::string response = GENERATE("mode LOW_PASS", "mode HIGH_PASS", "mode BAND_PASS", "mode BAND_STOP");
  // Under these an ideal filter, and the narrow Gaussian, have whole blocks of columns to skip.
  const std::string profile = GENERATE("profile IDEAL", "profile BUTTERWORTH", "cutoff 0.01  highCutoff 0.02");
  checkFilter({ElementType::FLOAT, {20, 33, 64}}, response + ' ' + profile);
  checkFilter({ElementType::INT16, {9, 64, 3}, 2}, response + ' ' + profile + " axes 1 1 0");
  checkFilter({ElementType::FLOAT, {5, 7, 64}}, response + ' ' + profile + " axes 0 1 1");
}

TEST_CASE("so is an image whose sides are both powers of two", "[fft]") {
  // The ideal filter's last column is the first of a strip.
  checkFilter({ElementType::UINT8, {256, 256, 1}}, GENERATE("mode HIGH_PASS", "profile IDEAL  cutoff 0.125"));
}

TEST_CASE("and a complex one", "[fft]") { checkFilter({ElementType::COMPLEX_FLOAT, {256, 256, 1}}, ""); }

TEST_CASE("one NaN spreads over its whole transform, and no further", "[fft]") {
  const TestScene scene(R"iv(
    DEF filter SoCudaFftFilter { cutoff 0.01  axes 1 1 0
      input SoCudaCalculator { dimensions 256 256 3  expression "sqrt(abs(x - 5) + abs(y - 7) + abs(z - 1) - 0.5)" } })iv");
  CHECK(statisticsOf(scene.get("filter")).nanCount == 65536);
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
  const TestScene scene("DEF filter SoCudaFftFilter { profile IDEAL  cutoff 0.07 }");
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

  CHECK(costOf(&Counters::allocations, [&] { checkAfter("filter.cutoff", "0.3"); }) == 0);
  CHECK(costOf(&Counters::plans, [&] { checkAfter("filter.cutoff", "0.1"); }) == 0);
  CHECK((valuesOf(filter) == first));
  CHECK(costOf(&Counters::plans, [&] { checkAfter("noise.seed", "1"); }) == 0);
  checkAfter("filter.axes", "1 0 0");
  checkAfter("filter.axes", "0 1 1");
  checkAfter("noise.dimensions", "31 21 4");
}

TEST_CASE("with another boundary, the filter sees the array's continuation for half its length each way", "[fft]") {
  const std::string boundary = GENERATE("REFLECT", "NEAREST", "ZERO");
  const Source source({GENERATE(ElementType::UINT8, ElementType::COMPLEX_DOUBLE), {12, 6, 3}, 2});
  const auto scene = source.into("SoCudaFftFilter { axes 1 1 0  boundary " + boundary + " }");
  auto& filter = scene->get<SoCudaFftFilter>("node");
  Source frame({source.layout.type, {24, 12, 3}, 2}, Values{});
  frame.values = tabulate(frame.layout, [&](Dimensions at, int component) {
    return source.at({at[0] - 6, at[1] - 3, at[2]}, component, boundary);
  });
  frame.values = filteredByDefinition(filter, frame.values, frame.layout);
  const Values expected = tabulate(
      source.layout, [&](Dimensions at, int component) { return frame.at({at[0] + 6, at[1] + 3, at[2]}, component); });
  CHECK(relativeError(valuesOf(filter), expected) < toleranceFor(source.layout.type));
}

TEST_CASE("cutoffs can be in hertz", "[fft]") {
  const TestScene scene(R"iv(
    DEF error SoCudaCalculator { expression "abs(a - cos(2 * pi * 30 * 0.004 * x))"
      a SoCudaFftFilter { mode BAND_PASS  profile IDEAL  units WORLD  cutoff 20  highCutoff 40  axes 1 0 0
        input SoCudaCalculator { dimensions 250 3 1  matrix 0.004 0 0 0  0 25 0 0  0 0 1 0  0 0 0 1
                                 expression "w = 2 * pi * 0.004 * x; cos(10 * w) + cos(30 * w) + cos(60 * w)" } } })iv");
  CHECK(statisticsOf(scene.get("error")).max < 1e-4);
}

TEST_CASE("in the world's units each filtered axis has its own spacing", "[fft]") {
  const TestScene scene(R"iv(
    DEF error SoCudaCalculator { expression "abs(a - cos(2 * pi * y / 10) - cos(2 * pi * z / 4))"
      a SoCudaFftFilter { profile IDEAL  units WORLD  cutoff 0.3  axes 0 1 1
        input SoCudaCalculator { dimensions 3 20 16  matrix 9 0 0 0  0 0.5 0 0  0 0 1 0  0 0 0 1
          expression "w = 2 * pi; cos(w * y / 10) + cos(w * y / 5) + cos(w * z / 4) + cos(w * z * 3 / 8)" } } })iv");
  CHECK(statisticsOf(scene.get("error")).max < 1e-4);
}
