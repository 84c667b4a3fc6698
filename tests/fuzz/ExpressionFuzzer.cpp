// An input is a byte for the form of each of the four arrays, one for the run, and expressions between NULs.
#include "algorithms/calculator/KernelSource.h"
#include "tests/fuzz/Fuzzer.h"

using namespace inventor_cuda;
using namespace inventor_cuda::algorithms::calculator;
using namespace test;

namespace {

constexpr Dimensions resultSize{3, 2, 2};

Layout layoutFor(int byte) {
  return {static_cast<ElementType>(byte % 16 % elementTypeCount),
          {resultSize[0], (byte & 64) != 0 ? 1 : resultSize[1], (byte & 128) != 0 ? 1 : resultSize[2]},
          1 + byte / 16 % maxComponents};
}

/// A program that parses must run, so no error is caught here.
void run(const Program& program, const std::array<Layout, inputCount>& layouts, int byte) {
  Calculation calculation{program, {}, {0.5, -3, 1e300}, static_cast<algorithms::Boundary>(byte % 4)};
  std::array<std::vector<char>, inputCount> inputs;
  for (int input = 0; input < inputCount; ++input) {
    inputs.at(input).assign(layouts.at(input).byteCount(), static_cast<char>(byte + input));
    calculation.inputs.at(input) = {inputs.at(input).data(), layouts.at(input)};
  }
  const ElementType real = byte / 4 % 2 == 0 ? ElementType::FLOAT : ElementType::DOUBLE;
  const Layout layout{program.isComplex ? complexTypeFor(real) : real, resultSize,
                      static_cast<int>(program.results.size()) / (program.isComplex ? 2 : 1)};
  std::vector<char> result(layout.byteCount());
  calculation.result = {result.data(), layout};
  calculateOnHost(calculation);
  kernelSourceFor(calculation);
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size <= inputCount) return -1;
  std::array<Layout, inputCount> layouts;
  InputForms forms;
  for (int input = 0; input < inputCount; ++input) {
    layouts.at(input) = layoutFor(data[input]);
    if (data[input] != 0) forms.at(input) = InputForm::of(layouts.at(input));
  }
  const auto expressions = partsOf(textOf(data, size).substr(inputCount + 1), {"\0", 1});
  Program program;
  try {
    program = parse({expressions.begin(), expressions.end()}, forms);
  } catch (const Error&) {
    return 0;
  }
  run(program, layouts, data[inputCount]);
  return 0;
}
