#include "algorithms/calculator/Calculator.h"

#include <algorithm>
#include <limits>

#include "algorithms/calculator/KernelSource.h"
#include "algorithms/core/Elements.h"
#include "algorithms/core/Pieces.h"
#include "interop/RuntimeCompiler.h"

namespace inventor_cuda::algorithms::calculator {

bool needsDouble(const Program& program, ElementType result, const Dimensions& size) {
  bool needsIt = program.isDouble || isDoublePrecision(result);
  for (const Instruction& step : program.instructions) {
    constexpr std::int64_t mostExactFloat = 1 << std::numeric_limits<float>::digits;
    needsIt |= worksOnBits(step.code) || (step.code == Code::POSITION && size.at(step.index) > mostExactFloat);
  }
  return needsIt;
}

bool Calculation::isLarge() const {
  return needsLongIndices(result.layout) || std::ranges::max(whole) > 1 << 29 ||
         std::ranges::any_of(inputs, needsLongIndices, &ConstArrayView::layout);
}

void calculate(Stream stream, const Calculation& calculation, CalculatorWorkspace& workspace) {
  const Layout& layout = calculation.result.layout;
  if (layout.sampleCount() == 0) return;
  if (stream.isHost()) return calculateOnHost(calculation);

  KernelSource source = kernelSourceFor(calculation);
  if (source.text != workspace.source) {
    // With fused multiply-add, a*a - b*b would leave a rounding error of either sign where the CPU and NumPy give 0.
    const std::string image = compileFor(stream.device(), source.text, "calculator", {"--fmad=false"});
    workspace.kernel = Module::load(stream.device().cudaIndex, image)->kernel("calculate");
    workspace.source = std::move(source.text);
  }
  KernelArguments arguments{.result = calculation.result.data,
                            .size = layout.dimensions,
                            .numbers = calculation.numbers,
                            .shifts = calculation.shifts,
                            .origin = calculation.origin,
                            .whole = calculation.whole};
  for (int input = 0; input < inputCount; ++input) {
    arguments.inputs.at(input) = calculation.inputs.at(input).data;
    arguments.inputSizes.at(input) = calculation.inputs.at(input).layout.dimensions;
  }
  const auto blocks = divideRoundingUp<std::int64_t>(layout.sampleCount(), calculatorThreads * source.samplesPerThread);
  std::array<void*, 1> parameters{&arguments};
  // Each step is assumed to cost as much as a sine or a power.
  const double instructionsPerStep = 32 * arithmeticCost(stream.device(), calculation.needsDouble());
  const auto steps = static_cast<double>(calculation.program.instructions.size());
  const Pieces pieces(stream.device(), {blocks, 1, 1},
                      calculatorThreads * source.samplesPerThread * steps * instructionsPerStep);
  for (std::int64_t index = 0; index < pieces.count(); ++index) {
    if (index > 0) checkForStop(stream);
    const auto [first, size] = pieces[index];
    arguments.firstBlock = first[0];
    workspace.kernel->launch(stream, {{static_cast<int>(size[0]), 1, 1}, {calculatorThreads, 1, 1}}, parameters.data());
  }
}

}  // namespace inventor_cuda::algorithms::calculator
