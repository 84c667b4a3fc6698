#include <numeric>

#include "inventor_cuda/dataflow/Pyramid.h"
#include "inventor_cuda/dataflow/Request.h"
#include "tests/support/Budgets.h"

using namespace test;
using namespace inventor_cuda;
using namespace inventor_cuda::dataflow;

namespace {

/// Adds z to its input, or to nothing, and counts the samples that it has computed.
struct AddHeight final : Operation {
  AddHeight(std::int64_t& counter, float slope, std::int64_t reach = 0) : count(&counter), step(slope), margin(reach) {}

  auto values() const { return std::tie(step, margin); }
  Reach reach() const override { return Reach::around({0, 0, margin}); }
  void run(const Tile& tile) const override {
    std::vector<float> samples(tile.box.sampleCount());
    if (!tile.inputs.empty()) tile.stream.download(samples.data(), tile.input().data, 4 * samples.size());
    for (std::int64_t index = 0; index < std::ssize(samples); ++index) {
      const std::int64_t z = tile.box.origin[2] + index / (tile.box.size[0] * tile.box.size[1]);
      samples[index] += step * static_cast<float>(z);
    }
    tile.stream.upload(tile.output.data, samples.data(), 4 * samples.size());
    *count += std::ssize(samples);
  }
  std::shared_ptr<const Operation> coarser(const Dimensions& stride) const override {
    return margin > 0 ? std::make_shared<AddHeight>(*count, step * static_cast<float>(stride[2]), 1) : nullptr;
  }

  std::int64_t* count;
  float step;
  std::int64_t margin;
};

struct Steps {
  static constexpr std::int64_t slice = 64 * 64;

  StepPtr of(const AddHeight& operation, std::vector<StepPtr> inputs = {}) const {
    return Step::of(operation, std::move(inputs), layout, defaultContext(), std::make_shared<NodeState>());
  }

  static double sumOf(const Step& step, const Box& box) {
    double sum = 0;
    Request().forEachRunOnHost(step, box, [&](const Part& run) {
      const auto* const samples = static_cast<const float*>(run.view.data);
      sum = std::accumulate(samples, samples + run.box.sampleCount(), sum);
    });
    return sum;
  }

  std::shared_ptr<Cache> cache = Cache::shared();
  Layout layout{ElementType::FLOAT, {64, 64, 64}};
  std::int64_t read = 0;
  std::int64_t filtered = 0;
  StepPtr source = of({read, 1});
};

}  // namespace

TEST_CASE_METHOD(Steps, "a box costs itself and its margin") {
  CHECK(sumOf(*of({filtered, 2, 3}, {source}), {{0, 0, 10}, {64, 64, 1}}) == 30 * slice);
  CHECK(read == 7 * slice);
  CHECK(filtered == 7 * slice);
}

TEST_CASE_METHOD(Steps, "steps of equal values are computed once") {
  const Cache::Claim input(*cache, source);
  const auto nodeState = std::make_shared<NodeState>(this);
  for (const float slope : {2.0F, 3.0F, 2.0F}) {
    const StepPtr step = Step::of(AddHeight(filtered, slope), {source}, layout, defaultContext(), nodeState);
    const Cache::Claim result(*cache, step);
    CHECK(sumOf(*step, layout.box()) == (1 + slope) * 2016 * slice);
  }
  CHECK(read == 64 * slice);
  CHECK(filtered == 2 * 64 * slice);
}

TEST_CASE_METHOD(Steps, "a request keeps to its budget, or blames a step before any work") {
  const StepPtr step = of({filtered, 2, 1}, {source});
  {
    const MemoryLimit limit(300'000);
    takePeak();
    CHECK(sumOf(*step, layout.box()) == 3 * 2016 * slice);
    CHECK(takePeak() <= 300'000);
    read = 0;
    CHECK_THROWS_AS(Request().whole(*step), StepFailure);
  }
  CHECK(read == 0);
}

TEST_CASE_METHOD(Steps, "a level reads its source once, and computes only coarse samples") {
  Pyramid pyramid(nullptr);
  const Dimensions stride = Pyramid::strideFor(layout, 16 * 16 * 16);
  REQUIRE(stride == Dimensions{4, 4, 4});
  for (const float slope : {2.0F, 3.0F}) {
    const StepPtr coarse = pyramid.at(of({filtered, slope, 8}, {source}), stride).step;
    CHECK(coarse->layout.matrix[2] == std::array<double, 4>{0, 0, 4, 1.5});
    CHECK(sumOf(*coarse, coarse->layout.box()) == (31.5 + 30 * slope) * 16 * 16 * 16);
    cache->erase(*source);
  }
  CHECK(read == 64 * slice);
  CHECK(filtered == 2 * 16 * 16 * 16);
  CHECK(pyramid.at(of({filtered, 1, 8}, {of({filtered, 5}, {source})}), stride).isComputedInFull);
}

TEST_CASE("a level halves the finest axes first") {
  Layout layout{ElementType::FLOAT, {512, 512, 100}};
  layout.matrix[2][2] = 4;
  CHECK(Pyramid::strideFor(layout, 128 * 128 * 100) == Dimensions{4, 4, 1});
}
