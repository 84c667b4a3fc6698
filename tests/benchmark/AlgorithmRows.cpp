// peers.py has rows of the same names.
#include <Inventor/SbRotation.h>
#include <fmt/format.h>

#include <numbers>

#include "algorithms/convert/Convert.h"
#include "algorithms/fill/Fill.h"
#include "interop/Buffer.h"
#include "interop/cuda/Check.h"
#include "tests/benchmark/Report.h"

using namespace inventor_cuda;

namespace benchmark {
namespace {

struct Row {
  std::string work;
  std::string node;
  /// The least that it can read and write, over the input's size.
  double traffic = 2;
  /// On a GPU: the peer, and how many times as fast we are to be.
  std::string peer = "CuPy";
  double leastFaster = 0;
  double leastShareOfCopy = 0;
  bool isConstant = false;
  ElementType type = ElementType::FLOAT;  ///< Integers take their whole range.
  double mostMilliseconds = 0;
};

struct Size {
  std::string name;
  SbVec3i32 samples;
};

/// In bytes per millisecond, read and written together.
double bandwidthOfCopy() {
  constexpr std::size_t bytes = 1 << 30;
  Buffer from;
  Buffer to;
  from.reserve(stream().context(), bytes);
  to.reserve(stream().context(), bytes);
  return 2.0 * bytes / timeOf([&] {
           check(cudaMemcpyAsync(to.data(), from.data(), bytes, cudaMemcpyDeviceToDevice, stream().handle()),
                 "copying");
         });
}

void addRow(Report& report, const Size& size, const Row& row) {
  const std::string name = row.work + ", " + size.name;
  if (!report.wants(name)) return;
  const test::TestScene scene("DEF node " + row.node);
  SoCudaNode& node = scene.get("node");
  const auto input = randomBuffer(size.samples);
  if (row.type != ElementType::FLOAT) {
    input->type = static_cast<int>(row.type);
    algorithms::convertScaled(stream(), randomBuffer(size.samples)->getOutput().value_or(ConstArrayView()),
                              {input->getLocation(), {row.type, toDimensions(size.samples)}},
                              sizeOf(row.type) == 1 ? 255 : 65535, 0);
  }
  if (row.isConstant)
    algorithms::clear(stream(), {input->getLocation(), {ElementType::FLOAT, toDimensions(size.samples)}});
  const bool isCalculator = node.getField("a") != nullptr;
  scene.set(isCalculator ? "node.a" : "node.input", input.get());
  if (isCalculator && row.traffic > 2) scene.set("node.b", randomBuffer(size.samples).get());
  if (isCalculator && row.traffic > 3) scene.set("node.c", randomBuffer(size.samples).get());
  const double milliseconds = timeOf([&] {
    input->touch();
    if (!node.getOutput()) throw Error(node.getErrorMessage());
  });
  if (stream().isHost()) return report.addBesidePeer(name, milliseconds, "", 1.5);
  if (row.mostMilliseconds > 0) return report.addWithin(name, milliseconds, row.mostMilliseconds);

  report.addBesidePeer(name, milliseconds, row.peer, row.leastFaster);
  static const double bandwidth = bandwidthOfCopy();
  report.add("", milliseconds,
             {"Its traffic at a copy's speed", row.traffic * static_cast<double>(input->getSize()) / bandwidth,
              row.leastShareOfCopy > 0 ? 1 / row.leastShareOfCopy : 0});
}

std::string convolutionBy(const std::string& size) {
  return "SoCudaConvolution { kernel SoCudaNoise { dimensions " + size + " } }";
}

std::string calculatorOf(const std::string& expression) {
  return "SoCudaCalculator { expression \"" + expression + "\" }";
}

/// A cube of this edge, turned by 30° about its diagonal.
std::string obliqueGrid(int edge) {
  SbMatrix turn;
  turn.setTransform({0, 0, 0}, SbRotation({1, 1, 1}, std::numbers::pi_v<float> / 6), {1, 1, 1}, SbRotation::identity(),
                    SbVec3f(1, 1, 1) * (static_cast<float>(edge - 1) / 2));
  std::string text = fmt::format("SoCudaNoise {{ dimensions {} {} {} matrix", edge, edge, edge);
  for (int index = 0; index < 16; ++index) text += fmt::format(" {:g}", turn[index / 4][index % 4]);
  return text + " }";
}

void addRestorationRows(Report& report, const Size& volume) {
  const bool isSmall = stream().isHost();
  const Size stack = isSmall ? Size{"128 × 128 × 64", {128, 128, 64}} : Size{"512 × 512 × 256", {512, 512, 256}};
  const std::string psf =
      "SoCudaCalculator { a SoCudaNoise { dimensions 33 33 33 }"
      "  expression \"(1 + (x - 16)**2 + (y - 16)**2 + (z - 16)**2)**-2\" }";
  addRow(report, stack, {"Richardson-Lucy, 10 steps", "SoCudaDeconvolve { psf " + psf + '}', 60, "PyTorch", 1.5});
  addRow(report, stack, {"Richardson-Lucy of σ 2, 10 steps", "SoCudaDeconvolve { sigma 2 2 2 }", 60});
  addRow(
      report, volume,
      {"Resample, oblique, linear", "SoCudaResample { like " + obliqueGrid(volume.samples[0]) + '}', 2, "CuPy", 1.5});
  addRow(report, isSmall ? Size{"128³", {128, 128, 128}} : Size{"256³", {256, 256, 256}},
         {"Total variation, 20 steps", "SoCudaDenoise { method TOTAL_VARIATION  strength 0.1 }", 135, "cuCIM", 5});
  addRow(report, isSmall ? Size{"64³", {64, 64, 64}} : volume,
         {.work = "Non-local means", .node = "SoCudaDenoise { strength 0.3 }", .mostMilliseconds = 80});
}

}  // namespace

void addAlgorithmRows(Report& report) {
  // SciPy would take minutes for the sizes of a GPU.
  const bool isSmall = stream().isHost();
  const Size line = isSmall ? Size{"2^25", {1 << 25, 1, 1}} : Size{"2^28", {1 << 28, 1, 1}};
  const Size image = isSmall ? Size{"1024²", {1024, 1024, 1}} : Size{"4096²", {4096, 4096, 1}};
  const Size volume = isSmall ? Size{"160³", {160, 160, 160}} : Size{"512³", {512, 512, 512}};
  const int traces = isSmall ? 8192 : 131072;

  const std::string histogram = "SoCudaHistogram { range 0 1 }";
  addRow(report, line, {"Histogram, 256 bins", histogram, 1, "PyTorch", 2.5});
  addRow(report, line, {"Histogram of a constant", histogram, 1, "PyTorch", 2.5, 0, true});
  addRow(report, volume, {"Gaussian σ 2", "SoCudaGaussian { sigma 2 2 2 }", 2, "CuPy", 10, 0.4});
  addRow(report, volume,
         {"Gaussian σ 2 of 16 bits", "SoCudaGaussian { sigma 2 2 2 }", 3, "CuPy", 0, 0.4, false, ElementType::UINT16});
  addRow(report, image, {"Gaussian σ 8", "SoCudaGaussian { sigma 8 8 8 }"});
  addRow(report, volume, {"Convolution 3 × 3 × 3", convolutionBy("3 3 3")});
  addRow(report, image, {"Convolution 7 × 7", convolutionBy("7 7 1")});
  addRow(report, image, {"Convolution 31 × 31", convolutionBy("31 31 1")});
  addRow(report, volume, {"Median 3 × 3 × 3", "SoCudaMedian { }", 2, "CuPy", 4});
  addRow(report, image, {"Median 5 × 5", "SoCudaMedian { size 5 5 1 }"});
  addRow(report, image, {"Median 9 × 9", "SoCudaMedian { size 9 9 1 }"});
  for (const ElementType type : {ElementType::UINT8, ElementType::UINT16}) {
    const std::string bits = fmt::format(" of {} bits", 8 * sizeOf(type));
    addRow(report, isSmall ? Size{"64³", {64, 64, 64}} : Size{"256³", {256, 256, 256}},
           {"Median 7 × 7 × 7" + bits, "SoCudaMedian { size 7 7 7 }", 2, "CuPy", 10, 0, false, type});
    addRow(report, isSmall ? Size{"256²", {256, 256, 1}} : Size{"2048²", {2048, 2048, 1}},
           {"Median 31 × 31" + bits, "SoCudaMedian { size 31 31 1 }", 2, "CuPy", 10, 0, false, type});
  }
  addRow(report, volume, {"Gradient magnitude", "SoCudaGradient { magnitude TRUE }"});
  addRow(report, volume, {"Resample by 1.1, linear", "SoCudaResample { spacing 1.1 1.1 1.1 }", 1.75});
  for (const int length : {1024, 1501}) {
    addRow(report, {fmt::format("{} traces × {}", traces, length), {length, traces, 1}},
           {"Envelope", "SoCudaSeismic { }", 2, "PyTorch", length == 1024 ? 2.5 : 0});
  }
  addRow(report, line, {"Calculator a*b+c", calculatorOf("a*b+c"), 4, "CuPy", 0, 0.9});
  addRow(report, line, {"Calculator sin(a)*b", calculatorOf("sin(a)*b"), 3, "CuPy", 0, 0.9});
  addRow(report, volume, {"Calculator, Laplacian", calculatorOf("a(-1)+a(1)+a(0,-1)+a(0,1)+a(0,0,-1)+a(0,0,1)-6*a")});
  addRow(report, line, {"Convert to bytes", "SoCudaConvert { type UINT8  scale 255 }", 1.25});
  addRow(report, volume, {"Extract every second sample", "SoCudaExtract { step 2 2 2 }", 0.375});
  addRestorationRows(report, volume);
}

}  // namespace benchmark
