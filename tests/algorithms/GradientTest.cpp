#include "tests/support/Properties.h"

using namespace test;

namespace {

double slopeOf(const Source& source, const Dimensions& at, int component, int axis) {
  Dimensions before = at;
  Dimensions after = at;
  before[axis] = std::max<std::int64_t>(at[axis] - 1, 0);
  after[axis] = std::min(at[axis] + 1, source.layout.dimensions[axis] - 1);
  const auto run = static_cast<double>(after[axis] - before[axis]);
  return run == 0 ? 0 : (source.at(after, component) - source.at(before, component)).real() / run;
}

}  // namespace

TEST_CASE("a gradient agrees with its definition on random arrays") {
  Dice dice(GENERATE(range(0, 60)));
  const Source source(dice.layout(10000));
  Layout layout = source.layout;
  CAPTURE(nameOf(layout.type), layout.dimensions, layout.components);
  const Values lengths = tabulate(layout, [&](Dimensions at, int component) {
    return std::hypot(slopeOf(source, at, component, 0), slopeOf(source, at, component, 1),
                      slopeOf(source, at, component, 2));
  });
  CHECK(relativeError(source.through("SoCudaGradient { magnitude TRUE }"), lengths) < toleranceFor(layout.type));
  if (layout.components > 1) return;
  layout.components = 3;
  const Values vectors = tabulate(layout, [&](Dimensions at, int axis) { return slopeOf(source, at, 0, axis); });
  CHECK(relativeError(source.through("SoCudaGradient { }"), vectors) < toleranceFor(layout.type));
}

TEST_CASE("a ramp in the world has its slope, through a sheared and mirrored matrix") {
  const TestScene scene(R"iv(DEF slope SoCudaGradient { input SoCudaCalculator {
    dimensions 5 4 3  matrix 0 2 1 0  -3 1 0 0  0 0.5 -4 0  7 8 9 1
    expression "5 * (-3 * y) - 6 * (2 * x + y + z / 2) + 7 * (x - 4 * z)" } })iv");
  const Values expected = tabulate({ElementType::FLOAT, {5, 4, 3}, 3},
                                   [](Dimensions /*at*/, int axis) { return std::array{5, -6, 7}.at(axis); });
  CHECK(relativeError(valuesOf(scene.get("slope")), expected) < 1e-6);
  scene.set("slope.units", "SAMPLES");
  const Values inSamples = valuesOf(scene.get("slope"));
  CHECK(Values(inSamples.begin(), inSamples.begin() + 3) == Values{-5, -21, -31});
}

TEST_CASE("a NaN along one axis stays out of the others, where the axes are swapped") {
  const TestScene scene(R"iv(DEF slope SoCudaGradient { input SoCudaCalculator {
    dimensions 2 2 1  matrix 0 1 0 0  1 0 0 0  0 0 1 0  0 0 0 1  expression "x == 1 ? nan : 3 * y" } })iv");
  const Values vectors = valuesOf(scene.get("slope"));
  CHECK(vectors.at(0) == 3.0);
  CHECK(std::isnan(vectors.at(1).real()));
  CHECK(vectors.at(2) == 0.0);
}

TEST_CASE("a gradient's length neither overflows nor vanishes") {
  const double rise = GENERATE(1e30, 1e-30);
  const Source source({ElementType::FLOAT, {2, 1, 1}}, {0, rise});
  CHECK(relativeError(source.through("SoCudaGradient { magnitude TRUE }"), {rise, rise}) < 1e-6);
}
