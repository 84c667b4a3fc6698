#include "tests/support/Arrays.h"

using namespace test;

TEST_CASE("noise of seed 0 is the top 24 bits of the published SplitMix64 sequence") {
  const TestScene scene("DEF noise SoCudaNoise { dimensions 3 1 1 }");
  CHECK(valuesOf(scene.get("noise")) == Values{0xe220a8 * 0x1p-24, 0x6e789e * 0x1p-24, 0x06c45d * 0x1p-24});
}

TEST_CASE("noise is uniform in [0, 1), and another seed is another array") {
  const TestScene scene("DEF noise SoCudaNoise { dimensions 301 200 5  components 3  seed -4 }");
  const inventor_cuda::Statistics figures = statisticsOf(scene.get("noise"));
  CHECK(figures.count == 903'000);
  CHECK(figures.min >= 0);
  CHECK(figures.max < 1);
  CHECK(figures.mean == Approx(0.5).margin(0.002));
  CHECK(figures.stddev == Approx(std::sqrt(1.0 / 12)).margin(0.001));

  const Values first = valuesOf(scene.get("noise"));
  scene.set("noise.seed", "-3");
  const Values second = valuesOf(scene.get("noise"));
  double covariance = 0;
  for (std::size_t index = 0; index < first.size(); ++index) {
    covariance += (first[index].real() - 0.5) * (second[index].real() - 0.5) / static_cast<double>(first.size());
  }
  CHECK(covariance == Approx(0).margin(0.001));
}

TEST_CASE("noise has the same bits on the default device as on the CPU") {
  const TestScene scene(R"(
    DEF here SoCudaNoise { dimensions 301 200 5  seed 9 }
    DEF host SoCudaNoise { dimensions 301 200 5  seed 9  context SoCudaContext { device SoCudaDevice { type CPU } } })");
  CHECK((bytesOf(scene.get("here")) == bytesOf(scene.get("host"))));
}
