#include "tests/support/Dft.h"
#include "tests/support/Properties.h"

using namespace test;

namespace {

Values analyticSignalOf(const Source& source, int axis) {
  const Axes axes{axis == 0, axis == 1, axis == 2};
  const std::int64_t length = source.layout.dimensions[axis];
  Values spectrum = directDft(source.values, source.layout, axes, false);
  for (std::int64_t index = 0; index < std::ssize(spectrum); ++index) {
    const std::int64_t bin = index / strideOf(source.layout, axis) % length;
    spectrum[index] *= bin == 0 || 2 * bin == length ? 1 : 2 * bin < length ? 2 : 0;
  }
  return directDft(spectrum, source.layout, axes, true);
}

void checkAttributes(const Source& source, int axis) {
  CAPTURE(nameOf(source.layout.type), source.layout.dimensions, source.layout.components, axis);
  const auto attribute = [&](const std::string& name) {
    return source.through("SoCudaSeismic { attribute " + name + " axis " + "XYZ"[axis] + " }");
  };
  const Values envelope = attribute("ENVELOPE");
  const Values phase = attribute("PHASE");
  Values fromParts = attribute("HILBERT");
  Values fromPolar;
  for (std::size_t index = 0; index < fromParts.size(); ++index) {
    fromParts[index] = {source.values[index].real(), fromParts[index].real()};
    fromPolar.push_back(std::polar(envelope[index].real(), phase[index].real()));
  }
  const Values expected = analyticSignalOf(source, axis);
  CHECK(relativeError(fromParts, expected) < toleranceFor(source.layout.type));
  CHECK(relativeError(fromPolar, expected) < toleranceFor(source.layout.type));
}

}  // namespace

TEST_CASE("the attributes are those of the analytic signal, on random arrays", "[fft]") {
  Dice dice(GENERATE(range(0, 40)));
  const Source source(dice.layout(4000));
  checkAttributes(source, dice.between(0, 2));
}

TEST_CASE("traces may have any length", "[fft]") {
  const int length = GENERATE(1, 2, 3, 31, 32, 64, 128, 251, 256, 512, 1001, 1024, 1500, 2048, 2049, 4096, 4099);
  checkAttributes(Source({ElementType::FLOAT, {length, length < 1000 ? 37 : 2, 1}}), 0);
  if (length <= 1024) checkAttributes(Source({ElementType::DOUBLE, {length, 5, 1}}), 0);
}

TEST_CASE("a tone has its amplitude and its frequency in hertz, in each of many traces", "[fft]") {
  const TestScene scene(R"iv(
    DEF tones SoCudaCalculator { dimensions 250 20003 1  matrix 0.004 0 0 0  0 1 0 0  0 0 1 0  0 0 0 1
                                 expression "(1 + y % 7) * cos(2 * pi * ((10 + y % 90) * x % 250) / 250)"
                                 doublePrecision )iv" +
                        std::string(GENERATE("TRUE", "FALSE")) + R"iv( }
    DEF error SoCudaCalculator { a SoCudaSeismic { input USE tones }  b SoCudaSeismic { input USE tones  attribute FREQUENCY }
                                 expression "abs(a - (1 + y % 7)) + abs(b - (10 + y % 90))" })iv");
  CHECK(statisticsOf(scene.get("error")).max < 1e-3);
  CHECK(statisticsOf(scene.get("error")).nanCount == 0);
}

TEST_CASE("a dead or damaged trace and its neighbours leave each other alone", "[fft]") {
  const std::int64_t length = GENERATE(64, 100);
  Source source({ElementType::FLOAT, {length, 4, 1}});
  std::fill_n(source.values.begin(), length, 0);
  source.values[2 * length + 5] = std::nan("");
  const auto scene = source.into("SoCudaSeismic { attribute PHASE }");
  const Values phases = valuesOf(scene->get("node"));
  CHECK(Values(phases.begin(), phases.begin() + length) == Values(length));
  CHECK(statisticsOf(scene->get("node")).nanCount == length);
}
