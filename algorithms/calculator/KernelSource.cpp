#include "algorithms/calculator/KernelSource.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "algorithms/core/Elements.h"

namespace inventor_cuda::algorithms::calculator {
namespace {

using namespace fmt::literals;

/// A longer program has enough to do for one sample, and would take long to compile four times over.
constexpr std::size_t mostStepsToUnroll = 80;
constexpr std::size_t mostStepsToInline = 300;

static_assert(mostNumbers == 48 && inputCount == 4, "as in the text");

constexpr const char* helpers = R"(
struct Arguments {
  const void* inputs[4];
  long long inputSizes[4][3];
  void* result;
  long long size[3];
  double numbers[48];
  long long shifts[4][3];
  long long origin[3];
  long long whole[3];
  long long firstBlock;
};

// A thread's samples, which it moves in the widest accesses that their size allows.
template <class T, int parts>
struct alignas(samples == 1 ? sizeof(T) : (samples * parts * sizeof(T)) % 16 == 0 ? 16 : samples * sizeof(T)) Pack {
  T at[samples * parts];

  void load(const void* array, Index first, Index left) {
    const T* from = static_cast<const T*>(array) + first * parts;
    if (left >= samples) { *this = *reinterpret_cast<const Pack*>(from); return; }
#pragma unroll
    for (int i = 0; i < samples * parts; ++i) at[i] = i < left * parts ? from[i] : T(0);
  }

  void store(void* array, Index first, Index left) const {
    T* to = static_cast<T*>(array) + first * parts;
    if (left >= samples) { *reinterpret_cast<Pack*>(to) = *this; return; }
#pragma unroll
    for (int i = 0; i < samples * parts; ++i) if (i < left * parts) to[i] = at[i];
  }
};

// Few samples need it, and a copy for each neighbour would be most of the code.
__noinline__ Index folded(Index index, Index length) { return resolve(index, length, boundary); }

OUTLINED Index moved(Index from, Real offset, Index length) {
  const Index index = from + toWhole<Index>(offset, reach);
  const bool folds = boundary == Boundary::REFLECT || boundary == Boundary::WRAP;
  return folds && (index < 0 || index >= length) ? folded(index, length) : resolve(index, length, boundary);
}

template <class T>
OUTLINED Real fetch(const void* array, Index width, Index height, Index x, Index y, Index z, int parts, int part) {
  const bool isOutside = boundary == Boundary::ZERO && (x | y | z) < 0;
  const Real value = Real(__ldg(static_cast<const T*>(array) + (isOutside ? 0 : (z * height + y) * width + x) * parts + part));
  return isOutside ? 0 : value;
}

// To nearest, within the limits, and NaN gives 0.
template <class Number>
Real whole(Number number, Number least, Number most) { return number != number ? 0 : Real(fmin(fmax(rint(number), least), most)) + 0; }

Real frequency(Index index, Index length) { return Real(index > (length - 1) / 2 ? index - length : index) / Real(length); }
)";

constexpr const char* kernelStart = R"(
  const Index size[3] = {Index(arguments.size[0]), Index(arguments.size[1]), Index(arguments.size[2])};
  const Index first = ((Index(arguments.firstBlock) + blockIdx.x) * threads + threadIdx.x) * samples;
  const Index left = size[0] * size[1] * size[2] - first;
  if (left <= 0) return;
  Index at[3] = {first % size[0], first / size[0] % size[1], first / size[0] / size[1]};
)";

/// The position wraps after the last sample, so that the loads for a pack's unused places stay inside their arrays.
constexpr const char* kernelEnd =
    R"(    if (++at[0] == size[0]) { at[0] = 0; if (++at[1] == size[1]) { at[1] = 0; if (++at[2] == size[2]) at[2] = 0; } }
  }
  result.store(arguments.result, first, left);
}
)";

/// Names each index that several loads share. The compiler would not merge the repeated branches, and would take
/// seconds to compile them.
struct SharedIndices {
  std::string nameFor(const std::string& formula) {
    const auto [entry, isNew] = names.emplace(formula, fmt::format("index{}", names.size()));
    if (isNew) undeclared += fmt::format("    const Index {} = {};\n", entry->second, formula);
    return entry->second;
  }

  std::map<std::string, std::string> names;
  std::string undeclared;
};

std::string loadText(const Calculation& calculation, const Instruction& load, SharedIndices& indices) {
  const Layout& layout = calculation.inputs.at(load.index).layout;
  const int parts = partsPerSample(layout);
  if (calculation.isOwnSample(load)) return fmt::format("own{}.at[k * {} + {}]", load.index, parts, load.part);
  const std::string sizes = fmt::format("arguments.inputSizes[{}]", load.index);
  std::string text =
      fmt::format("fetch<{}>(arguments.inputs[{}], {}[0], {}[1]", typeNameOf(layout.type), load.index, sizes, sizes);
  for (int axis = 0; axis < 3; ++axis) {
    const std::string shift =
        calculation.isTile() ? fmt::format(" + Index(arguments.shifts[{}][{}])", load.index, axis) : "";
    const std::string start =
        load.isAbsolute || layout.dimensions[axis] == 1 ? "0" : fmt::format("at[{}]{}", axis, shift);
    const int offset = load.arguments[axis];
    text += ", " +
            (offset < 0 ? start : indices.nameFor(fmt::format("moved({}, v{}, {}[{}])", start, offset, sizes, axis)));
  }
  return fmt::format("{}, {}, {})", text, parts, load.part);
}

std::string conversionText(const Instruction& step) {
  const std::string value = step.code == Code::CAST
                                ? fmt::format("(v{} + 0)", step.arguments[0])
                                : fmt::format("fma(double(v{}), arguments.numbers[{}], arguments.numbers[{}])",
                                              step.arguments[0], step.index, step.index + 1);
  const auto type = static_cast<ElementType>(step.part);
  if (!isInteger(type)) return fmt::format("Real({})", value);
  const int count = 1 << 8 * sizeOf(type);
  const int least = holds(type, -1) ? -count / 2 : 0;
  return fmt::format("whole<{}>({}, {}, {})", step.code == Code::CAST ? "Real" : "double", value, least,
                     least + count - 1);
}

std::string textOf(const Calculation& calculation, const Instruction& step, SharedIndices& indices) {
  const std::string position = fmt::format(
      "at[{}]{}", step.index, calculation.isTile() ? fmt::format(" + Index(arguments.origin[{}])", step.index) : "");
  const std::string length = fmt::format("Index(arguments.whole[{}])", step.index);
  switch (step.code) {
    case Code::CONSTANT: return fmt::format("__longlong_as_double({}ULL)", step.constantBits);
    case Code::NUMBER: return fmt::format("arguments.numbers[{}]", step.index);
    case Code::POSITION: return fmt::format("({})", position);
    case Code::LENGTH: return fmt::format("({})", length);
    case Code::FREQUENCY: return fmt::format("frequency({}, {})", position, length);
    case Code::CAST:
    case Code::SCALE: return conversionText(step);
    case Code::LOAD: return loadText(calculation, step, indices);
    default: break;
  }
  std::string text = fmt::format("operation{}(v{}", static_cast<int>(step.code), step.arguments[0]);
  for (int argument = 1; argument < 3; ++argument)
    text += step.arguments[argument] < 0 ? ", 0" : fmt::format(", v{}", step.arguments[argument]);
  return text + ')';
}

bool isAligned(const void* address) { return reinterpret_cast<std::uintptr_t>(address) % 16 == 0; }

}  // namespace

KernelSource kernelSourceFor(const Calculation& calculation) {
  const std::vector<Instruction>& steps = calculation.program.instructions;
  std::set<Code> codes;
  std::set<int> ownInputs;
  for (const Instruction& step : steps) {
    if (isArithmetic(step.code)) codes.insert(step.code);
    if (step.code == Code::LOAD && calculation.isOwnSample(step)) ownInputs.insert(step.index);
  }
  const bool areAligned =
      std::ranges::all_of(ownInputs, [&](int input) { return isAligned(calculation.inputs.at(input).data); });
  const int samples = areAligned && isAligned(calculation.result.data) && steps.size() <= mostStepsToUnroll ? 4 : 1;

  std::string text = fmt::format(
      R"(#define PORTABLE inline
#define OUTLINED {outlined}
using Real = {real};
using Index = {index};
{boundarySource}
constexpr Boundary boundary = Boundary({boundary});
constexpr int samples = {samples};
constexpr int threads = {threads};
constexpr Real reach = {reach};
{wholeSource}{helpers})",
      "outlined"_a = steps.size() > mostStepsToInline ? "__noinline__" : "inline",
      "real"_a = calculation.needsDouble() ? "double" : "float",
      "index"_a = calculation.isLarge() ? "long long" : "int", "boundarySource"_a = boundarySource,
      "boundary"_a = static_cast<int>(calculation.boundary), "samples"_a = samples, "threads"_a = calculatorThreads,
      "reach"_a = static_cast<std::int64_t>(calculation.reach()), "wholeSource"_a = wholeSource, "helpers"_a = helpers);
  for (const Code code : codes) {
    const Operation& operation = operationOf(code);
    text += fmt::format("{}Real operation{}(Real p, Real q, Real r) {{ return {}; }}\n",
                        code >= Code::SQRT || code == Code::FMOD || code == Code::MOD ? "OUTLINED " : "",
                        static_cast<int>(code), operation.result);
  }
  text +=
      fmt::format("\nextern \"C\" __global__ void __launch_bounds__(threads) calculate(const Arguments arguments) {{{}",
                  kernelStart);
  const auto packOf = [](const Layout& layout) {
    return fmt::format("  Pack<{}, {}> ", typeNameOf(layout.type), partsPerSample(layout));
  };
  for (const int input : ownInputs)
    text += fmt::format("{}own{};\n  own{}.load(arguments.inputs[{}], first, left);\n",
                        packOf(calculation.inputs.at(input).layout), input, input, input);
  text += fmt::format("{}result;\n#pragma unroll\n  for (int k = 0; k < samples; ++k) {{\n",
                      packOf(calculation.result.layout));
  SharedIndices indices;
  for (std::size_t place = 0; place < steps.size(); ++place) {
    const std::string value = textOf(calculation, steps[place], indices);
    text += fmt::format("{}    const Real v{} = {};\n", std::exchange(indices.undeclared, {}), place, value);
  }
  const std::vector<int>& results = calculation.program.results;
  for (std::size_t part = 0; part < results.size(); ++part)
    text += fmt::format("    result.at[k * {} + {}] = v{};\n", results.size(), part, results[part]);
  return {text + kernelEnd, samples};
}

}  // namespace inventor_cuda::algorithms::calculator
