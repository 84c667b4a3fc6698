// What the dataflow holds, and what tiles cost.

#include <fmt/format.h>

#include <chrono>

#include "interop/Budget.h"
#include "interop/Buffer.h"
#include "interop/Context.h"
#include "tests/benchmark/Report.h"
#include "tests/support/TempFolder.h"

using namespace inventor_cuda;
using test::TestScene;

namespace benchmark {
namespace {

constexpr double gibibyte = 1 << 30;

void requireStatistics(SoCudaNode& node) {
  if (!node.getStatistics()) throw Error(node.getErrorMessage());
}

std::string threeFiltersOf(const std::string& input) {
  return "DEF last SoCudaGradient { magnitude TRUE  input SoCudaGaussian { input DEF median SoCudaMedian { input " +
         input + " } } }";
}

void addPeakOfChain(Report& report, const std::string& row) {
  for (const std::string filter : {"SoCudaGaussian", "SoCudaMedian", "SoCudaFftFilter"}) {
    std::string chain = "SoCudaNoise { dimensions 512 512 512 }";
    for (int link = 0; link < 10; ++link) chain = fmt::format("{} {{ input {}}}", filter, chain);
    const std::size_t before = bytesHeldOn(stream().context());
    takePeakOn(stream().context());
    SoCuda::setKeepsIntermediates(false);
    requireStatistics(TestScene("DEF last " + chain).get("last"));
    SoCuda::setKeepsIntermediates(true);
    report.addCount(fmt::format("{}, {}", row, filter), "inputs",
                    static_cast<double>(takePeakOn(stream().context()) - before) / (gibibyte / 2), 4);
  }
}

void addPointwiseChain(Report& report, const std::string& row) {
  const auto input = randomBuffer({512, 512, 512});
  std::string chain = R"(DEF first SoCudaCalculator { expression "a * 2 + 1" })";
  for (const char* expression : {"abs(a - 2)", "a * a", "min(a, 0.8)", "a > 0.1 ? a : 0", "1 - a"})
    chain = fmt::format("SoCudaCalculator {{ expression \"{}\"  a {}}}", expression, chain);
  const TestScene scene("DEF last SoCudaConvert { scale 3  input SoCudaConvert { input " + chain + "} }");
  scene.set("first.a", input.get());
  const double milliseconds = timeOf([&] {
    input->touch();
    if (!scene.get("last").getOutput()) throw Error(scene.get("last").getErrorMessage());
  });
  Buffer copy;
  void* const to = copy.reserve(stream().context(), input->getSize());
  const void* const from = input->getLocation();
  report.add(row, milliseconds, {"A copy", timeOf([&] { stream().copy(to, from, input->getSize()); }), 1.2});
}

void addChainFromFile(Report& report, const std::string& row) {
  const test::TempFolder folder;
  const std::string path = folder / "large.npy";
  SoCuda::setMemoryLimit(std::size_t{2} << 30);
  if (!TestScene("DEF n SoCudaConvert { type UINT16  scale 4000  input SoCudaNoise { dimensions 2048 2048 2048 } }")
           .get("n")
           .save(path))
    throw Error("the file of 16 GiB cannot be written");
  const TestScene scene(threeFiltersOf("DEF file SoCudaFile { filename \"" + path + "\" }"));
  double least = INFINITY;
  for (int round = 0; round < 3; ++round) {
    scene.get("file").touch();
    const auto start = std::chrono::steady_clock::now();
    requireStatistics(scene.get("last"));
    least =
        std::min(least, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  SoCuda::setMemoryLimit(0);
  report.addWithin(row, least / 16, 60);
}

void addChainInTiles(Report& report, const std::string& row) {
  const auto input = randomBuffer({1024, 1024, 1024});
  const auto timeWithin = [&](std::size_t limit) {
    SoCuda::setMemoryLimit(limit);
    const TestScene scene(threeFiltersOf("SoCudaNoise { }"));
    scene.set("median.input", input.get());
    const double milliseconds = medianMilliseconds(
        [&] {
          input->touch();
          requireStatistics(scene.get("last"));
        },
        [] {}, 1);
    SoCuda::setMemoryLimit(0);
    return milliseconds;
  };
  // Beside the input there is room for two parts and a work area of an eighth each, and not of a sixth.
  const auto limit = static_cast<std::size_t>(static_cast<double>(bytesHeldOn(stream().context())) + 2.0 * gibibyte);
  report.add(row, timeWithin(limit), {"One tile", timeWithin(0), 1.25});
}

void addUndo(Report& report, const std::string& row) {
  const TestScene scene("DEF filter SoCudaFftFilter { input SoCudaNoise { dimensions 512 512 512 } }");
  std::int64_t before = 0;
  for (const char* cutoff : {"0.1", "0.2", "0.1"}) {
    scene.set("filter.cutoff", cutoff);
    before = SoCuda::getCounters().evaluations;
    requireStatistics(scene.get("filter"));
  }
  report.addCount(row, "evaluations", static_cast<double>(SoCuda::getCounters().evaluations - before), 0);
}

}  // namespace

void addMemoryRows(Report& report) {
  using Add = void (*)(Report&, const std::string&);
  for (const auto& [row, add] : std::initializer_list<std::pair<std::string, Add>>{
           {"Memory: peak of ten filters of 512³ in a chain", addPeakOfChain},
           {"Memory: eight pointwise nodes on 512³", addPointwiseChain},
           {"Memory: three filters of a file of 16 GiB within 2 GiB, for each GiB", addChainFromFile},
           {"Memory: three filters of 1024³ in tiles of an eighth", addChainInTiles},
           {"Memory: undo of a cutoff", addUndo}}) {
    if (report.wants(row)) add(report, row);
  }
}

}  // namespace benchmark
