// What a small card with slow doubles and a display's watchdog does differently.

#include <algorithm>
#include <climits>
#include <numeric>
#include <random>

#include "algorithms/convert/FloatScaling.h"
#include "algorithms/core/Pieces.h"
#include "algorithms/reduce/Accumulator.h"
#include "interop/Faults.h"
#include "tests/support/Arrays.h"

using namespace test;
using namespace inventor_cuda;
using namespace inventor_cuda::algorithms;

namespace {

/// This GPU, said to have one multiprocessor and slow doubles.
SoCudaContext* slowCard() {
  DeviceProperties device = SoCuda::getDefaultDevice();
  device.processors = 1;
  device.floatsPerDouble = 64;
  static SoCudaContext* const context = posingAs(device);
  return context;
}

/// The same, with quick doubles.
SoCudaContext* quickCard() {
  DeviceProperties device = SoCuda::getDefaultDevice();
  device.floatsPerDouble = 1;
  static SoCudaContext* const context = posingAs(device);
  return context;
}

/// Returns how many values needed doubles.
template <class To>
int checkScaling(Scaling scaling, const std::vector<float>& values) {
  int doubtful = 0;
  int wrong = 0;
  for (const float value : values) {
    To result{};
    const To expected = convert<To>(scaling(static_cast<double>(value)));
    const bool isSure = FloatScaling(scaling).apply(value, result);
    doubtful += !isSure;
    wrong += isSure && result != expected && !(std::isnan(result) && std::isnan(expected));
  }
  CHECK(wrong == 0);
  return doubtful;
}

}  // namespace

TEST_CASE("pieces cover their grid once, and none is long") {
  const DeviceProperties device{.processors = 3};
  const Dimensions size =
      GENERATE(Dimensions{1000, 1, 1}, Dimensions{7, 50, 3}, Dimensions{3, 4, 90}, Dimensions{5, 0, 2});
  const int perProcessor = GENERATE(1, 2, 10, 1000);
  const Pieces pieces(device, size, Pieces::instructionsPerProcessor / perProcessor);
  std::vector<int> visits(size[0] * size[1] * size[2]);
  for (std::int64_t index = 0; index < pieces.count(); ++index) {
    const auto [first, side] = pieces[index];
    REQUIRE(side[0] * side[1] * side[2] <= 3 * perProcessor);
    for (std::int64_t at = 0; at < side[0] * side[1] * side[2]; ++at) {
      const std::int64_t row = (first[2] + at / side[0] / side[1]) * size[1] + first[1] + at / side[0] % side[1];
      ++visits.at(row * size[0] + first[0] + at % side[0]);
    }
  }
  CHECK(std::ranges::count(visits, 1) == std::ssize(visits));
  CHECK(pieces.count() <= 2 * std::ssize(visits) / (3 * perProcessor) + 1);
}

TEST_CASE("a piece fits a grid, and fills the card") {
  const DeviceProperties device{.processors = 10};
  CHECK(Pieces(device, {1, 1, 70000}, 1)[0].size == Dimensions{1, 1, 35000});
  CHECK(Pieces(device, {5120, 1, 1}, 1e30, 256).count() == 2);
}

TEST_CASE("sums in floats are as good as sums in doubles") {
  const auto [mean, deviation] = GENERATE(table<float, float>(
      {{0, 1}, {1e6F, 1}, {-1000, 1e-3F}, {3, 1}, {1e30F, 1e25F}, {0, 1e-30F}, {1e-3F, 1e-9F}, {7, 0}}));
  const bool hasHoles = GENERATE(false, true);
  CAPTURE(mean, deviation, hasHoles);
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp)
  std::normal_distribution<float> normal;
  std::vector<float> values(1 << 14);
  for (float& value : values) value = mean + deviation * normal(random);
  for (std::size_t index = 0; hasHoles && index < values.size(); index += index < 40 ? 1 : 7)
    values[index] = index % 5 == 0 && index > 1000 ? INFINITY : NAN;

  Accumulator<float> accumulator(true);
  for (std::size_t first = 0; first < values.size(); first += 16) accumulator.addSparingDoubles<16>(&values[first]);
  const Moments<double> found = accumulator.moments();
  const auto holes =
      static_cast<std::int64_t>(std::erase_if(values, [](float value) { return !std::isfinite(value); }));
  const long double sum = std::accumulate(values.begin(), values.end(), 0.0L);
  long double squares = 0;
  for (const float value : values) squares += std::pow(value - sum / static_cast<long double>(values.size()), 2);
  CHECK(found.count == std::ssize(values));
  CHECK(found.skipped == holes);
  CHECK(found.min == std::ranges::min(values));
  CHECK(found.max == std::ranges::max(values));
  CHECK(std::abs(found.sum - sum) <= 1e-14 * (std::abs(mean) + deviation) * static_cast<double>(values.size()));
  CHECK(std::abs(found.squaredDeviations - squares) <= 1e-12 * squares);
}

TEST_CASE("the deviation of large integers is exact") {
  const std::array<std::uint32_t, 4> values{4294967295, 4294967293, 4294967295, 4294967293};
  Accumulator<std::uint32_t> accumulator;
  for (int turn = 0; turn < 1000; ++turn) accumulator.addGroup<4>(values.data());
  CHECK(accumulator.moments().sum == 4000 * 4294967294.0);
  CHECK(accumulator.moments().squaredDeviations == 4000);
}

TEST_CASE("scaling in floats gives the bits of scaling in doubles, and seldom asks for those") {
  const Scaling scaling =
      GENERATE(Scaling{1, 0}, Scaling{0.5, -1024}, Scaling{1 / 257.0, 0}, Scaling{0.1234567, 7.654321},
               Scaling{-3.14159e-9, 1e6 + 0.1}, Scaling{0.1, 0}, Scaling{1e9, -3e9});
  CAPTURE(scaling.scale, scaling.shift);
  std::vector<float> values(1 << 16);
  std::iota(values.begin(), values.end(), -30000.0F);
  CHECK(checkScaling<float>(scaling, values) < std::ssize(values) / 100);
  // A tenth of these are ties in decimal.
  if (scaling.scale != 0.1 && scaling.scale < 1e9) CHECK(checkScaling<std::int16_t>(scaling, values) < 100);

  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp)
  for (int count = 0; count < 100'000; ++count)
    values.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(random())));
  values.insert(values.end(), {INFINITY, -INFINITY, NAN, 1e-45F, 0x1p31F});
  checkScaling<float>(scaling, values);
  checkScaling<std::uint8_t>(scaling, values);
  checkScaling<std::int16_t>(scaling, values);
  checkScaling<std::int32_t>(scaling, values);
  checkScaling<std::uint32_t>(scaling, values);
}

TEST_CASE("a slow card converts to the same bits", "[gpu]") {
  const ElementType from = GENERATE(from_range(allTypes()));
  const Layout layout{from, {5000, 1, 1}};
  const TestScene scene(std::string("DEF node SoCudaConvert { ") +
                        GENERATE("", "scale 0.1", "scale 1234.567  shift -0.3") + " }");
  scene.set("node.input", bufferOf(layout, randomValues(layout)).get());
  for (const ElementType to : allTypes()) {
    CAPTURE(nameOf(from), nameOf(to));
    scene.set("node.type", nameOf(to));
    scene.set("node.context", quickCard());
    const Values expected = valuesOf(scene.get("node"));
    scene.set("node.context", slowCard());
    CHECK((valuesOf(scene.get("node")) == expected));
  }
}

TEST_CASE("a slow card reduces as well", "[gpu]") {
  const std::string input = GENERATE(
      R"(SoCudaCalculator { expression "a < 0.1 ? 0 / 0 : 1e4 + a"  a SoCudaNoise { dimensions 301 200 70 } })",
      "SoCudaFft { input SoCudaNoise { dimensions 301 200 70 } }");
  const TestScene scene("DEF deviations SoCudaReduce { operation STDDEV  axis Y  input DEF node " + input + " }");
  scene.set("node.context", quickCard());
  const Statistics expected = statisticsOf(scene.get("node"));
  const Values deviations = valuesOf(scene.get("deviations"));
  scene.set("node.context", slowCard());
  const Statistics found = statisticsOf(scene.get("node"));
  CHECK(std::tuple(found.count, found.nanCount, found.min, found.max) ==
        std::tuple(expected.count, expected.nanCount, expected.min, expected.max));
  CHECK(std::abs(found.mean - expected.mean) <= 1e-13 * expected.max);
  CHECK(std::abs(found.stddev - expected.stddev) <= 1e-12 * expected.stddev);
  CHECK(relativeError(valuesOf(scene.get("deviations")), deviations) < 2e-7);
}

TEST_CASE("work that is cut into many launches gives the same result", "[gpu]") {
  const auto noise = [](const std::string& fields) { return " SoCudaNoise { dimensions " + fields + " } "; };
  const auto doubles = [=](const std::string& size) {
    return " SoCudaConvert { type DOUBLE  input" + noise(size) + "} ";
  };
  const std::string node = GENERATE_COPY(
      "Median { size 15 15 15  input" + noise("70 50 30"), "Median { size 5 5 5  input" + noise("300 200 100"),
      "Gaussian { sigma 40 40 40  input" + doubles("300 200 100"),
      "Gaussian { sigma 4 4 0  input" + doubles("300 200 100"),
      "Convolution { input" + doubles("300 200 100") + "kernel" + noise("5 5 5"),
      "Resample { spacing 0.7 0.7 0.7  interpolation CUBIC  input" + doubles("200 200 100"),
      "Calculator { doublePrecision TRUE  expression \"sin(a) + x * y - z\"  a" + noise("300 200 100"),
      "Convolution { input SoCudaCalculator { expression \"x == 3 ? 0 / 0 : a\"  doublePrecision TRUE  a" +
          noise("300 9 2") + "} kernel" + noise("41 41 41"),
      "MatrixProduct { a SoCudaFft { input" + doubles("9000 200 1") + "} b" + doubles("300 9000 2"),
      "MatrixProduct { a" + doubles("2000 700 2") + "b" + doubles("900 2000 2"));
  CAPTURE(node);
  const TestScene scene("DEF node SoCuda" + node + " }");
  const auto launchesOn = [&](SoCudaContext* card, Values& values) {
    scene.set("node.context", card);
    // A fault that is far off counts the launches.
    stepsBeforeFault = INT_MAX;
    armedFault = Fault::LAUNCH;
    values = valuesOf(scene.get("node"));
    armedFault = Fault::NONE;
    return INT_MAX - stepsBeforeFault.exchange(0);
  };
  Values expected;
  Values found;
  layoutOf(scene.get("node"));  // The inputs run now, and are not counted.
  const int whole = launchesOn(quickCard(), expected);
  CHECK(launchesOn(slowCard(), found) > whole);
  // NaN equals nothing.
  for (std::size_t index = 0; index < found.size(); ++index) {
    if (std::isnan(found[index].real()) && std::isnan(expected[index].real())) found[index] = expected[index] = 0;
  }
  CHECK(relativeError(found, expected) <= (node.starts_with("Matrix") ? 1e-14 : 0));
}
