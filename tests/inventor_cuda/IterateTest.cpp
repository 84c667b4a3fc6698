#include <Inventor/fields/SoSFTime.h>
#include <inventor_cuda/SoCudaIterate.h>

#include <numbers>

#include "tests/support/DataFiles.h"
#include "tests/support/Messages.h"
#include "tests/support/Trust.h"

using namespace test;

namespace {

std::string loopOf(const std::string& initial, const std::string& next, const std::string& fields = "") {
  return "DEF loop SoCudaIterate { initial DEF first " + initial + " state DEF before SoCudaState { } next DEF next " +
         next + ' ' + fields + " }";
}

const std::string zero = "SoCudaMemset { dimensions 1 1 1  value 0 }";
const std::string adding = "SoCudaCalculator { a USE before  t 1  expression \"a + t\" }";
const std::string diffusing = R"(SoCudaKernel { fields [ SFNode U ]  U USE before  boundary WRAP
  source "out = U + 0.2f * (U(-1) + U(1) + U(0, -1) + U(0, 1) - 4 * U);" })";

double after(const TestScene& scene, const std::string& target, const std::string& value) {
  scene.set(target, value);
  return valuesOf(scene.get("loop")).at(0).real();
}

}  // namespace

TEST_CASE("the heat equation matches its closed form") {
  const Trust trust;
  // On a GPU the larger one is neither copied nor replayed.
  const std::string size = GENERATE("64 48 1", "1280 960 1");
  if (size != "64 48 1" && !onGpu()) return;
  const std::string wave = "SoCudaCalculator { dimensions " + size +
                           " expression \"sin(2 * pi * (x % 64) / 64) * cos(2 * pi * (y % 48) / 48)\" }";
  const TestScene scene(loopOf(wave, diffusing, "steps 300"));
  const auto waveNumber = [](int length) { return 2 * std::numbers::pi / length; };
  const auto decayedBy = [&](double factor) {
    Values values = valuesOf(scene.get("first"));
    for (auto& value : values) value *= factor;
    return values;
  };
  const double perStep = 1 - 0.4 * (2 - std::cos(waveNumber(64)) - std::cos(waveNumber(48)));
  CHECK(relativeError(valuesOf(scene.get("loop")), decayedBy(std::pow(perStep, 300))) < 2e-5);
  const double exact = std::exp(-0.2 * 300 * (std::pow(waveNumber(64), 2) + std::pow(waveNumber(48), 2)));
  CHECK(relativeError(valuesOf(scene.get("loop")), decayedBy(exact)) < 0.004);
}

TEST_CASE("many steps at once equal as many single steps, through any nodes", "[fft]") {
  const Trust trust;
  const auto mixedWith = [](const std::string& node) {
    return "SoCudaCalculator { a USE before  expression \"fract(1.7 * a(1) + abs(b))\"  b " + node + " }";
  };
  const auto [size, steps, next] = GENERATE_COPY(table<std::string, int, std::string>({
      {"16 16 1", 1000, diffusing},
      {"1100 1000 1", 21, diffusing},
      {"16 16 1", 40, "SoCudaFft { direction INVERSE  input SoCudaFft { input SoCudaGaussian { input USE before } } }"},
      {"16 16 1", 40, mixedWith("SoCudaFftFilter { input USE before }")},
      {"256 256 1", 40, mixedWith("SoCudaFftFilter { input USE before }")},
      {"16 16 1", 40, mixedWith("SoCudaMedian { input SoCudaGradient { magnitude TRUE  input USE before } }")},
      {"16 16 1", 40, mixedWith("SoCudaMatrixProduct { a USE before  b USE first }")},
      {"16 16 1", 40,
       mixedWith("SoCudaConvolution { input USE first  kernel SoCudaExtract { input USE before  size 3 3 1 } }")},
      {"16 16 1", 40, mixedWith("SoCudaConvolution { input USE before  kernel USE first }")},
      {"16 16 1", 40, mixedWith("SoCudaHistogram { input USE before  bins 16 }")},
      {"16 16 1", 40, mixedWith("SoCudaReduce { operation MAX  input SoCudaSeismic { input USE before } }")},
      {"16 16 1", 40, mixedWith("SoCudaMemset { size 2 2 1  input SoCudaConvert { scale 2  input USE before } }")},
      {"16 16 1", 40,
       "SoCudaGaussian { input USE before  context SoCudaContext { device SoCudaDevice { type CPU } } }"},
  }));
  CAPTURE(size, next);
  const std::string text = loopOf("SoCudaNoise { dimensions " + size + " }", next, "steps " + std::to_string(steps));
  const TestScene single(text);
  single.set("loop.restartOnChange", "FALSE");
  for (int step = 1; step <= steps; ++step) {
    // A change in the step keeps it from being replayed.
    single.set("before.matrix", std::string("1 0 0 0  0 1 0 0  0 0 1 0  0 0 ") + (step % 2 == 0 ? "0 1" : "1 1"));
    single.set("loop.steps", std::to_string(step));
    single.get("loop").getOutput();
  }
  const Values atOnce = valuesOf(TestScene(text).get("loop"));
  CHECK((atOnce == valuesOf(single.get("loop"))));
  CHECK((atOnce != valuesOf(single.get("first"))));
}

TEST_CASE("raising the steps takes only the further ones, and lowering them starts again") {
  const TestScene scene(loopOf(zero, adding));
  CHECK(after(scene, "loop.steps", "0") == 0);
  CHECK(after(scene, "loop.steps", "5.9") == 5);
  // The iteration, and for each step the calculator.
  CHECK(costOf(&Counters::evaluations, [&] { CHECK(after(scene, "loop.steps", "7") == 7); }) == 1 + 2);
  CHECK(costOf(&Counters::evaluations, [&] { CHECK(after(scene, "next.t", "1") == 7); }) == 0);
  CHECK(after(scene, "loop.steps", "3") == 3);
  CHECK(scene.get<SoCudaIterate>("loop").getStepCount() == 3);
}

TEST_CASE("a change starts again, or steers") {
  const std::string next =
      "SoCudaCalculator { a USE before  b DEF push SoCudaMemset { dimensions 1 1 1  value 0 }  t 1  expression \"a + b "
      "+ t\" }";
  const TestScene scene(loopOf(zero, next));
  CHECK(after(scene, "loop.steps", "100") == 100);
  CHECK(after(scene, "next.t", "2") == 200);
  CHECK(after(scene, "push.value", "1") == 300);
  CHECK(after(scene, "loop.restartOnChange", "FALSE") == 300);
  CHECK(after(scene, "next.t", "9") == 300);
  CHECK(after(scene, "loop.steps", "200") == 1300);
  CHECK(after(scene, "push.value", "-8") == 1300);
  CHECK(after(scene, "loop.steps", "300") == 1400);
  CHECK(after(scene, "first.value", "5") == 305);
}

TEST_CASE("a mistake only pauses a simulation that is steered") {
  const TestScene scene(loopOf(zero, adding, "restartOnChange FALSE"));
  CHECK(after(scene, "loop.steps", "50") == 50);
  scene.set("next.expression", "a +");
  CHECK_THAT(failureOf(scene.get("loop")), mentions("next: SoCudaCalculator \"next\": expression"));
  scene.set("loop.steps", "60");
  CHECK(after(scene, "next.expression", "a + 10") == 150);
}

TEST_CASE("an initial of integers is widened for next, and its matrix stays") {
  const TestScene scene(
      loopOf("SoCudaMemset { type UINT8  dimensions 1 1 1  value 0  matrix 2 0 0 0  0 2 0 0  0 0 2 0  0 0 0 1 }",
             "SoCudaCalculator { a USE before  expression \"a + 2.6\"  matrix 1 0 0 0  0 1 0 0  0 0 1 0  0 0 0 1 }"));
  CHECK(after(scene, "loop.steps", "20") == Approx(52));
  CHECK(after(scene, "loop.steps", "200") == Approx(520));
  CHECK(layoutOf(scene.get("loop")) == layoutOf(scene.get("first")).asFloating());
}

TEST_CASE("iterations nest, and the inner one may read both states") {
  const TestScene scene(loopOf("SoCudaMemset { dimensions 1 1 1  value 1 }", R"(SoCudaIterate {
    initial SoCudaMemset { dimensions 1 1 1  value 0 }  state DEF sum SoCudaState { }  steps 3
    next DEF inner SoCudaCalculator { a USE sum  b USE before  expression "a + b + t" } })"));
  CHECK(after(scene, "loop.steps", "10") == 59049);
  CHECK(after(scene, "next.steps", "2") == 1024);
  CHECK(after(scene, "inner.t", "0.5") == 2047);
  scene.set("next.restartOnChange", "FALSE");
  CHECK(after(scene, "loop.steps", "3") == 15);
}

TEST_CASE("a saved scene and a copy hold no state") {
  const TestScene scene(loopOf(zero, adding, "restartOnChange FALSE  steps 10"));
  after(scene, "next.t", "1");
  CHECK(after(scene, "next.t", "3") == 10);
  CHECK(valuesOf(TestScene(scene.written()).get("loop")) == Values{30});
  CHECK(valuesOf(*Ref<SoCudaNode>(static_cast<SoCudaNode*>(scene.get("loop").copy()))) == Values{30});
}

TEST_CASE("an iteration's mistake names the node and the cause") {
  const auto [text, cause] = GENERATE_COPY(table<std::string, std::string>({
      {loopOf(zero, "SoCudaNoise { dimensions 2 1 1 }", "steps 0"),
       "next: SoCudaNoise \"next\" is 2 x 1 x 1 with 1 component, and must be as initial is: 1 x 1 x 1"},
      {loopOf(zero, R"(SoCudaCalculator { a USE before  expression [ "a", "a" ] })"), "with 2 components"},
      {loopOf(zero, "SoCudaConvert { input DEF stray SoCudaState { } }"),
       "SoCudaState \"stray\": it is read outside its iteration"},
      {loopOf(zero, "Cube { }"), "next: it needs a compute node"},
      {loopOf(zero, adding, "steps -1"), "steps: -1 is out of range"},
      {loopOf(zero, "SoCudaCalculator { a USE before  t = SoCudaStatistics { input USE before } . max }"),
       "t: an engine cannot follow the state"},
      {loopOf(zero,
              "SoCudaCalculator { a USE before  b SoCudaConvert { input SoCudaCalculator { a USE first  t = "
              "SoCudaStatistics { input USE before } . max } } }"),
       "an engine cannot follow the state"},
      {"DEF loop SoCudaIterate { initial " + zero + " }", "state: the field is empty"},
      {"DEF loop SoCudaIterate { state DEF s SoCudaState { }  initial USE s  next USE s }",
       "it is read outside its iteration"},
  }));
  CAPTURE(text);
  CHECK_THAT(failureOf(TestScene(text).get("loop")), mentions(cause));
}

TEST_CASE("a failure whose numbers move is posted once", "[fft]") {
  const Trust trust;
  const std::string moving = " = DEF engine Calculator { expression \"oa = a\" } . oa ";
  const std::string next = GENERATE_COPY(
      "SoCudaCalculator { a USE before  b SoCudaFftFilter { input USE before  cutoff" + moving + "} }",
      "SoCudaKernel { fields [ SFNode A, SFInt32 I ]  A USE before  checked TRUE  source \"out = A[I];\"  I" + moving +
          "}");
  const TestScene scene(loopOf(zero, next));
  Messages messages;
  for (const char* value : {"-1", "-2", "-30"}) {
    scene.set("engine.a", value);
    CHECK_FALSE(scene.get("loop").getOutput());
  }
  CHECK_THAT(messages.takeOne(), mentions("-1"));
}

TEST_CASE("a kernel's new file starts every iteration over it again, whoever asks first") {
  const Trust trust;
  const TempFolder folder;
  const TestScene scene(loopOf(zero,
                               "SoCudaKernel { fields [ SFNode A ]  A USE before  filename \"" +
                                   folder.write("a.cu", "out = A + 1;") + "\" }",
                               "steps 10") +
                        "DEF other SoCudaIterate { initial USE first  state USE before  next USE next  steps 20 }");
  for (const double gain : {1, 7}) {
    folder.write("a.cu", "out = A + " + std::to_string(gain) + ';');
    scene.get("next").touch();
    CHECK(valuesOf(scene.get("loop")) == Values{10 * gain});
    CHECK(valuesOf(scene.get("other")) == Values{20 * gain});
  }
}

TEST_CASE("the state cannot be read from outside, which is said once and does the iteration no harm") {
  const TestScene scene(loopOf(zero, adding));
  Messages messages;
  for (int steps = 20; steps < 100; steps += 20) {
    CHECK(after(scene, "loop.steps", std::to_string(steps)) == steps);
    CHECK_FALSE(scene.get("next").getOutput());
  }
  CHECK_THAT(messages.takeOne(), mentions("SoCudaState \"before\"") && mentions("outside its iteration"));
}

TEST_CASE("steps that follow a running clock are left out if they do not fit, and no others") {
  auto& realTime = *static_cast<SoSFTime*>(SoDB::getGlobalField("realTime"));
  const bool isRunning = GENERATE(true, false);
  realTime = isRunning ? SbTime::getTimeOfDay() : SbTime(5.0);
  const TestScene scene(loopOf(zero, adding, "timeLimit 1e-9  steps = ElapsedTime { speed 100 } . timeOut"));
  auto& loop = scene.get<SoCudaIterate>("loop");
  CHECK(loop.getStepCount() == 0);
  for (int frame = 1; frame <= 3; ++frame) {
    realTime = realTime.getValue() + SbTime(1.0);
    CHECK(loop.getStepCount() == (isRunning ? frame : 100 * frame));
  }
  // What was left out is not made up for.
  loop.timeLimit = 0;
  realTime = realTime.getValue() + SbTime(1.0);
  CHECK(loop.getStepCount() == (isRunning ? 103 : 400));
}

TEST_CASE("matrix products are replayed too, and an FFT filter, which asks for holes, is not", "[gpu]") {
  const auto evaluationsOf = [](const std::string& step) {
    const TestScene scene(loopOf("SoCudaNoise { dimensions 16 16 1 }", step));
    after(scene, "loop.steps", "12");
    return costOf(&Counters::evaluations, [&] { after(scene, "loop.steps", "20"); });
  };
  const std::string product = "SoCudaMatrixProduct { a USE before  b USE first }";
  CHECK(evaluationsOf(product) == 1);
  CHECK(evaluationsOf("SoCudaFftFilter { input " + product + " }") > 8);
}

TEST_CASE("small steps are replayed on a GPU, and steady ones allocate nothing") {
  const Trust trust;
  const std::string size = GENERATE("16 16 1", "1100 1000 1");
  const TestScene scene(loopOf("SoCudaNoise { dimensions " + size + " }", diffusing));
  after(scene, "loop.steps", "20");
  const Counters before = SoCuda::getCounters();
  scene.set("loop.steps", "51");
  scene.get("loop").getOutput();
  const Counters now = SoCuda::getCounters();
  CHECK(now.evaluations - before.evaluations == (onGpu() && size == "16 16 1" ? 1 : 32));
  CHECK(now.allocations == before.allocations);
  CHECK(now.bytesToHost == before.bytesToHost);
}

TEST_CASE("a simulation that reads a buffer goes on when another buffer changes") {
  const TestScene scene(R"(DEF other SoCudaBufferObject { values 1 }
    DEF loop SoCudaIterate { initial SoCudaNoise { }  state DEF before SoCudaState { }  steps 5
      next SoCudaConvolution { input USE before  kernel SoCudaBufferObject { values [ 0.5, 0.5 ] } } })");
  REQUIRE(scene.get("loop").getOutput());
  scene.get("other").touch();
  CHECK(costOf(&Counters::evaluations, [&] { scene.get("loop").getOutput(); }) == 0);
}
