#include <Inventor/SoPickedPoint.h>
#include <Inventor/actions/SoRayPickAction.h>
#include <fmt/format.h>
#include <inventor_cuda/SoCudaDetail.h>
#include <inventor_cuda/SoCudaMemset.h>
#include <inventor_cuda/SoCudaMonitor.h>
#include <inventor_cuda/Watch.h>

#include <random>

#include "tests/support/Budgets.h"
#include "tests/support/Canvas.h"
#include "tests/support/DataFiles.h"
#include "tests/support/Messages.h"

using namespace test;

namespace {

/// Graphs of local operations, in which nodes are often read twice.
class RandomGraph {
 public:
  explicit RandomGraph(unsigned seed) : random_(seed) {
    size_ = {between(20, 150), between(20, 90), between(0, 2) == 0 ? 1 : between(8, 50)};
    if (size_[2] == 1) size_[1] *= 6;
    const std::string noise = fmt::format("SoCudaNoise {{ seed {} dimensions {} components {} }}", seed, wordsOf(size_),
                                          pick({"1", "1", "2"}));
    add(fmt::format("SoCudaConvert {{ scale 200  type {} input {} }}", pick({"FLOAT", "UINT8", "INT16", "DOUBLE"}),
                    noise));
    for (std::int64_t count = between(1, 5); count > 0; --count) add(anyFilter());
    add(anyEnd());
    text += fmt::format("DEF last SoCudaMemset {{ size 1 1 1  input USE n{} }}", count_ - 1);
  }

  std::string text;

 private:
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(random_() % (high - low + 1));
  }
  std::string pick(const std::vector<std::string>& words) { return words[random_() % words.size()]; }
  static std::string wordsOf(const Dimensions& size) { return fmt::format("{} {} {}", size[0], size[1], size[2]); }
  std::string three(std::int64_t low, std::int64_t high) {
    return wordsOf({between(low, high), between(low, high), between(low, high)});
  }
  void add(const std::string& node) { text += fmt::format("DEF n{} {}\n", count_++, node); }

  std::string anyFilter() {
    const std::string input = fmt::format(" USE n{} ", count_ - 1);
    const std::string other = fmt::format(" USE n{} ", between(0, count_ - 1));
    const std::string edges = " boundary " + pick({"REFLECT", "NEAREST", "WRAP", "ZERO"}) + ' ';
    const auto calculator = [&](const std::string& expression, const std::string& second) {
      return "SoCudaCalculator { a" + input + "b " + second + edges + "expression \"" + expression + "\" }";
    };
    const std::string weights = "kernel SoCudaNoise { dimensions " + three(1, 4) + " }";
    return pick(
        {"SoCudaGaussian { input" + input + edges + "sigma " + pick({"1 0.5 0.7", "0 0 1", "0.4 1.5 0"}) + " }",
         "SoCudaMedian { input" + input + edges + "size " + three(1, 4) + " }",
         "SoCudaGradient { magnitude TRUE  input" + input + '}',
         "SoCudaConvolution { input" + input + edges + weights + " }",
         "SoCudaConvolution { separable TRUE  input" + input + edges + "kernel SoCudaNoise { dimensions 4 1 1 } }",
         "SoCudaConvert { input" + input + pick({"", "scale 0.37  shift 3 "}) + "type " +
             pick({"UINT8", "FLOAT", "INT16"}) + " }",
         "SoCudaMemset { input" + input + "value 7  origin 3 2 0  size 11 15 0 }",
         calculator("sin(a) * b + x / nx - y * z", other), calculator("a(-2) - b(1, 3) + a(0, 0, -1)", other),
         calculator("a - b",
                    "SoCudaReduce { operation MAX  axis " + pick({"ALL", "X", "Y", "Z"}) + " input" + other + '}')});
  }

  std::string anyEnd() {
    const std::string input = fmt::format(" input USE n{} ", count_ - 1);
    return pick({"SoCudaConvert {" + input + '}', "SoCudaConvert {" + input + '}',
                 "SoCudaExtract {" + input + "origin 2 1 0  step " + three(1, 3) + " }",
                 "SoCudaResample {" + input + "spacing " + pick({"0.9 1.2 1", "1.7 0.8 1.1"}) + " interpolation " +
                     pick({"AUTO", "NEAREST", "CUBIC"}) + " }",
                 "SoCudaHistogram {" + input + "bins 17 }"});
  }

  std::mt19937 random_;
  Dimensions size_{};
  int count_ = 0;
};

}  // namespace

TEST_CASE("a random graph gives the same bits at any budget, and keeps to it") {
  int tiled = 0;
  for (unsigned seed = 0; seed < 120; ++seed) {
    const RandomGraph graph(seed);
    CAPTURE(seed, graph.text);
    takePeak();
    const auto expected = copyOf(TestScene(graph.text).get("last"));
    const std::size_t budget = std::max<std::size_t>(takePeak() / (2 + seed % 7), 300'000);
    CAPTURE(budget);
    const MemoryLimit limit(budget);
    Messages messages;
    const auto found = copyOf(TestScene(graph.text).get("last"));
    if (!found) {
      CHECK_THAT(messages.takeOne(), mentions("bytes") && mentions("in the budget of"));
      continue;
    }
    ++tiled;
    CHECK((found == expected));
    // Weights, and the scratch of reductions, are not planned for.
    CHECK(takePeak() <= budget + 200'000);
  }
  CHECK(tiled > 110);
}

TEST_CASE("a run that is stopped at any point says nothing, and the next one is right") {
  const std::string text =
      R"(DEF last SoCudaMedian { size 1 1 3  input SoCudaIterate { steps 3  state DEF s SoCudaState { }
    initial SoCudaNoise { dimensions 90 80 70 }  next SoCudaCalculator { expression "sin(a) + b"  b USE s  a SoCudaGaussian { input USE s } } } })";
  const auto expected = copyOf(TestScene(text).get("last"));
  const MemoryLimit limit(GENERATE(0, 18 << 20));
  int stops = 0;
  for (int polls = 0;; polls += 1 + polls / 2) {
    CAPTURE(polls);
    const TestScene scene(text);
    int left = polls;
    std::optional<inventor_cuda::Watch> watch(
        std::in_place, [&](double /*fraction*/) { return left-- > 0; }, std::chrono::milliseconds(0));
    const bool isDone = copyOf(scene.get("last")).has_value();
    REQUIRE(isDone != watch->hasStopped());
    watch.reset();
    CHECK((copyOf(scene.get("last")) == expected));
    if (isDone) break;
    ++stops;
  }
  CHECK(stops > 4);
}

TEST_CASE("a stop spoils no surface, no state and no engine's output") {
  const std::string text = unitView + R"(DirectionalLight { }  Scale { scaleFactor 0.02 0.02 0.02 }
    DEF scan SoCudaIterate { steps 2  state DEF s SoCudaState { }  next SoCudaGaussian { input USE s }
                             initial SoCudaConvert { type UINT8  scale 255  input SoCudaNoise { dimensions 50 50 8 } } }
    SoCudaIsosurface { input USE scan  level = SoCudaStatistics { input USE scan } . mean })";
  Canvas canvas;
  const Picture expected = canvas.draw(TestScene(text));
  for (int polls = 0;; polls += 1 + polls / 8) {
    CAPTURE(polls);
    const TestScene scene(text);
    int left = polls;
    {
      const inventor_cuda::Watch watch([&](double /*fraction*/) { return left-- > 0; }, std::chrono::milliseconds(0));
      canvas.draw(scene);
    }
    CHECK(canvas.draw(scene).differencesFrom(expected) == 0);
    if (left >= 0) break;
  }
}

TEST_CASE(
    "a file that is rewritten after its header was read is not mixed with that, and one that is deleted is read") {
  const TempFolder folder;
  const std::string path = folder.write("a_4x1x1_uint8.raw", "abcd");
  const TestScene scene("DEF file SoCudaFile { filename \"" + path + "\" }");
  REQUIRE(scene.get("file").getLayout());
  folder.write("a_4x1x1_uint8.raw", "\1\2\3\4\n");
  CHECK_THAT(failureOf(scene.get("file")), mentions("has changed"));
  scene.get("file").touch();
  REQUIRE(scene.get("file").getLayout());
  std::filesystem::remove(path);
  CHECK(statisticsOf(scene.get("file")).sum == 10);
}

TEST_CASE("statistics, sums and transforms in tiles agree within rounding", "[fft]") {
  const std::string node = GENERATE(
      "SoCudaReduce { operation SUM", "SoCudaReduce { operation STDDEV", "SoCudaReduce { operation MEAN  axis Z",
      "SoCudaSeismic { axis Y", "SoCudaFft { centered TRUE", "SoCudaFft { axes 1 0 1  direction INVERSE",
      "SoCudaFftFilter {", "SoCudaFftFilter { boundary ZERO", "SoCudaFftFilter { axes 1 1 0  mode HIGH_PASS",
      "SoCudaConvolution { kernel SoCudaNoise { dimensions 19 17 1 }",
      "SoCudaDeconvolve { iterations 2  psf SoCudaMemset { value 1  dimensions 17 17 1 }");
  CAPTURE(node);
  const std::string text =
      "DEF last SoCudaConvert { type COMPLEX_FLOAT  input " + node +
      " input SoCudaConvert { type INT16  scale 900  input SoCudaNoise { dimensions 75 64 150  components 2 } } } }";
  const auto valuesIn = [](const std::optional<std::vector<char>>& bytes) {
    const auto* first = bytes ? reinterpret_cast<const std::complex<float>*>(bytes->data()) : nullptr;
    return Values(first, first + (bytes ? bytes->size() / sizeof(*first) : 0));
  };
  const Values expected = valuesIn(copyOf(TestScene(text).get("last")));
  const inventor_cuda::Statistics whole = statisticsOf(TestScene(text).get("last"));
  const MemoryLimit limit(2 << 20);
  CHECK(relativeError(valuesIn(copyOf(TestScene(text).get("last"))), expected) < 1e-5);
  const inventor_cuda::Statistics folded = statisticsOf(TestScene(text).get("last"));
  CHECK(folded.count == whole.count);
  CHECK(folded.max == Approx(whole.max));
  CHECK(folded.stddev == Approx(whole.stddev).margin(1e-6 * whole.max));
}

TEST_CASE("a wide Gaussian goes axis by axis, with the same bits") {
  const std::string size = GENERATE("100 90 110", "1000 900 1");
  const std::string edges = GENERATE("REFLECT", "WRAP");
  const std::string text = "DEF last SoCudaGradient { magnitude TRUE  input SoCudaGaussian { sigma " +
                           std::string(size.ends_with(" 1") ? "60 70 0" : "9 2 11") + " boundary " + edges +
                           " input SoCudaNoise { dimensions " + size + " } } }";
  const auto expected = copyOf(TestScene(text).get("last"));
  const MemoryLimit limit(1 << 20);
  CHECK((copyOf(TestScene(text).get("last")) == expected));
}

TEST_CASE("restoring gives the same bits in tiles, and many steps go through files") {
  const std::string node = GENERATE("SoCudaDenoise {", "SoCudaDenoise { method TOTAL_VARIATION  iterations 4",
                                    "SoCudaDeconvolve { sigma 0.5 0.7 0.5  iterations 9",
                                    "SoCudaDeconvolve { psf SoCudaNoise { dimensions 3 2 3 }  iterations 5");
  const std::string size = GENERATE("70 60 64", "600 450 1");
  CAPTURE(node, size);
  const std::string text =
      "DEF last " + node +
      " input SoCudaMemset { value 1e39  origin 20 30 0  size 9 7 0  input SoCudaNoise { dimensions " + size + " } } }";
  const auto expected = copyOf(TestScene(text).get("last"));
  REQUIRE(expected);
  const MemoryLimit limit(900 << 10);
  takePeak();
  CHECK((copyOf(TestScene(text).get("last")) == expected));
  CHECK(takePeak() <= (1100 << 10));
}

TEST_CASE("floats are filtered axis by axis, unless their holes would be filled in another way", "[fft]") {
  const std::string text =
      "DEF last SoCudaFftFilter { input DEF fill SoCudaMemset { size 1 1 1  input SoCudaNoise { dimensions 75 64 150 } "
      "} }";
  const double deviation = statisticsOf(TestScene(text).get("last")).stddev;
  const MemoryLimit limit(1 << 20);
  const TestScene scene(text);
  CHECK(statisticsOf(scene.get("last")).stddev == Approx(deviation));
  scene.get<SoCudaMemset>("fill").value = NAN;
  Messages messages;
  CHECK_FALSE(scene.get("last").getStatistics());
  CHECK_THAT(messages.takeOne(), mentions("has holes"));
}

TEST_CASE("a job that cannot fit says what it needs before it starts, and a smaller one works") {
  const TestScene scene(
      R"(DEF filter SoCudaFftFilter { mode HIGH_PASS  input DEF noise SoCudaNoise { dimensions 256 256 64
    context SoCudaContext { memoryLimit 40 } } }  DEF slice SoCudaExtract { input DEF wide SoCudaGradient { input USE noise }  size 0 0 1 })");
  CHECK(costOf(&Counters::evaluations, [&] {
          CHECK_THAT(failureOf(scene.get("filter")),
                     mentions("\"filter\"") && mentions("(48 MiB) are needed") && mentions("budget of 40 MiB"));
          CHECK_THAT(failureOf(scene.get("wide")), mentions("50331648 bytes"));
        }) == 0);
  CHECK(statisticsOf(scene.get("wide")).count == 3 << 22);
  CHECK(valuesOf(scene.get("slice")).size() == 3 << 16);
}

TEST_CASE("an undo, an equal branch and a reloaded scene compute nothing twice") {
  const std::string branch = "SoCudaMedian { input DEF blur SoCudaGaussian { input SoCudaNoise { } } }";
  const auto evaluationsFor = [](SoCudaNode& node) {
    return costOf(&Counters::evaluations, [&] { REQUIRE(node.getOutput()); });
  };
  auto scene = std::make_unique<TestScene>("DEF one " + branch + "DEF two " + branch);
  CHECK(evaluationsFor(scene->get("one")) + evaluationsFor(scene->get("two")) == 3);
  for (const auto& [sigma, count] : {std::pair("2 2 2", 2), {"3 3 3", 2}, {"2 2 2", 0}, {"1 1 1", 0}}) {
    scene->set("blur.sigma", sigma);
    CHECK(evaluationsFor(scene->get("two")) == count);
  }
  scene = std::make_unique<TestScene>("DEF one " + branch);
  CHECK(evaluationsFor(scene->get("one")) == 0);
}

TEST_CASE("pointwise neighbours are one pass, with the bits of several") {
  const TestScene scene(R"iv(DEF last SoCudaConvert { type UINT8  scale 40.3  shift 99  input
    DEF c SoCudaCalculator { expression "a * t - b(1)"  t 0.3  b DEF noise SoCudaNoise { dimensions 300 301 1  components 2 }  a
    DEF b SoCudaConvert { type INT8  input DEF a SoCudaCalculator { expression "tan(7 * a) * u + x / 99"  u 9  a USE noise } } } })iv");
  std::optional<std::vector<char>> fused;
  CHECK(costOf(&Counters::evaluations, [&] { fused = copyOf(scene.get("last")); }) == 2);
  SoCudaMonitor::releaseMemory(scene.get("last"));
  for (const char* name : {"a", "b", "c"}) REQUIRE(scene.get(name).getOutput());
  CHECK((copyOf(scene.get("last")) == fused));
}

TEST_CASE("a slice of an array that does not fit looks and picks as if it did") {
  const auto [shape, mebibytes] =
      GENERATE(table<std::string, int>({{"SoCudaSlice { axis Z", 6}, {"SoCudaSlice { plane 0.1 0 1 50", 7}}));
  const std::string text =
      unitView + "Scale { scaleFactor 0.01 0.01 0.01 }" + shape +
      " input SoCudaGaussian { input SoCudaConvert { type DOUBLE  input SoCudaNoise { dimensions 100 100 100 } } } }";
  CAPTURE(shape);
  Canvas canvas;
  const auto pickIn = [](const TestScene& scene) {
    SoRayPickAction action(SbViewportRegion(64, 64));
    action.setPoint({40, 21});
    action.apply(&scene.root());
    const auto* detail =
        action.getPickedPoint() ? dynamic_cast<const SoCudaDetail*>(action.getPickedPoint()->getDetail()) : nullptr;
    if (!detail) throw std::runtime_error("nothing is picked");
    return std::pair(detail->getIndex(), detail->getValue(0));
  };
  const Picture expected = canvas.draw(TestScene(text));
  const auto picked = pickIn(TestScene(text));
  REQUIRE(expected.countOf(black) < 2000);
  const MemoryLimit limit(mebibytes << 20);
  const TestScene scene(text);
  CHECK(canvas.draw(scene).differencesFrom(expected, 8) < 10);
  CHECK((pickIn(scene) == picked));
}

TEST_CASE("describing computes nothing") {
  const TestScene scene(
      "DEF last SoCudaGradient { input SoCudaFftFilter { input SoCudaNoise { dimensions 90000 9000 9000 } } }");
  CHECK(costOf(&Counters::evaluations,
               [&] { CHECK(scene.get("last").getLayout().value_or(Layout()).components == 3); }) == 0);
}

TEST_CASE("a chain that nobody edits holds a few arrays at a time", "[fft]") {
  std::string chain = "SoCudaNoise { dimensions 256 256 80 }";
  for (int link = 0; link < 10; ++link)
    chain = (link % 2 == 0 ? "SoCudaGaussian { input " : "SoCudaFftFilter { input ") + chain + '}';
  SoCuda::setKeepsIntermediates(false);
  takePeak();
  statisticsOf(TestScene("DEF last " + chain).get("last"));
  SoCuda::setKeepsIntermediates(true);
  CHECK(takePeak() <= 4 * (20 << 20));
}
