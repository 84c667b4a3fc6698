#include "algorithms/source/Wrapping.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "algorithms/core/Elements.h"
#include "algorithms/source/Prelude.h"
#include "algorithms/source/Tokens.h"

namespace inventor_cuda::algorithms::source {
namespace {

using namespace fmt::literals;

std::string vectorOf(const std::string& type, int parts) {
  return parts == 1 ? type : fmt::format("{}{}", type, parts);
}

std::string fromLine(int line) { return fmt::format("\n#line {} \"{}\"\n", line, userFile); }

std::string openingOf(const Signature& signature) {
  std::string text =
      fmt::format("namespace ivc {{ {} }}\n{}namespace ivc {{ struct Arguments {{ Fault* fault; Array result;",
                  faultSource, commonPrelude);
  for (std::size_t input = 0; input < signature.inputs.size(); ++input) text += fmt::format(" Array input{};", input);
  for (std::size_t number = 0; number < signature.numbers.size(); ++number) {
    for (int part = 0; part < signature.numbers[number].parts; ++part)
      text += fmt::format(" alignas(8) {} number{}_{};", signature.numbers[number].type, number, part);
  }
  return text + " }; }\n";
}

std::string valueOf(const Signature& signature, std::size_t number) {
  const NumberForm& form = signature.numbers[number];
  std::string text = vectorOf(form.type, form.parts) + '{';
  for (int part = 0; part < form.parts; ++part)
    text += fmt::format("{}ivc_all.number{}_{}", part > 0 ? ", " : "", number, part);
  return text + '}';
}

bool isWideInteger(ElementType type) { return isInteger(type) && sizeOf(type) == 4; }

std::string realTypeOf(ElementType type) { return realTypeFor(type) == ElementType::DOUBLE ? "double" : "float"; }

/// Whether a body works with the samples as they lie in memory.
bool isPlain(const ArrayForm& array) {
  return !isInteger(array.type) || (isWideInteger(array.type) && array.components == 1);
}

/// How a body loads and stores an array's samples.
std::string formatOf(const ArrayForm& array) {
  const std::string types = fmt::format("{}, {}", valueTypeOf(array), realTypeOf(array.type));
  if (isPlain(array)) return fmt::format("ivc::Plain<{}>", types);
  return fmt::format("ivc::Widened<{}, {}, {}>", types, typeNameOf(array.type), array.components);
}

std::string declarationsOf(const Signature& signature) {
  // A name such as NAN or EOF may be a macro.
  std::string text;
  for (const ArrayForm& input : signature.inputs) text += fmt::format("#undef {}\n", input.name);
  for (const NumberForm& number : signature.numbers) text += fmt::format("#undef {}\n", number.name);
  for (std::size_t number = 0; number < signature.inputs.size(); ++number) {
    const ArrayForm& input = signature.inputs[number];
    text += fmt::format(
        "  const ivc::Input<{0}, {1}> ivc_array_{2}(ivc_all.input{3}, ivc_all.result, {3}, ivc_all.fault, x, y, z);\n"
        "  const auto {2} = ivc_array_{2}();\n",
        formatOf(input), input.isFullSize, input.name, number);
  }
  for (std::size_t number = 0; number < signature.numbers.size(); ++number)
    text += fmt::format("  const auto {} = {};\n", signature.numbers[number].name, valueOf(signature, number));
  return text;
}

/// An input's bare name is a plain value, since an object that converts to a value would make `c ? A : 0` an integer.
/// So where the name stands for the whole array, it is renamed.
std::string withArraysRenamed(const std::string& text, const std::vector<ArrayForm>& inputs) {
  constexpr std::array members{"at", "sample", "nx", "ny", "nz", "count", "array"};
  const std::vector<Token> tokens = tokensOf(text);
  // An index before the first token wraps around, and gives an empty token too.
  const auto tokenAt = [&](std::size_t index) { return index < tokens.size() ? tokens[index] : Token(); };
  std::string renamed;
  std::size_t copied = 0;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    if (std::ranges::count(inputs, tokens[index], &ArrayForm::name) == 0 || tokenAt(index - 1) == ".") continue;
    if (tokenAt(index - 1) == "auto" || (tokenAt(index - 1) == "&" && tokenAt(index - 2) == "auto"))
      throw SourceError(lineOf(tokens[index], text),
                        fmt::format("{} is an input already; take another name", tokens[index]));
    const bool hasMember = tokenAt(index + 1) == "." && std::ranges::count(members, tokenAt(index + 2)) > 0;
    if (!hasMember && tokenAt(index + 1) != "(" && tokenAt(index + 1) != "[") continue;
    const std::size_t place = tokens[index].data() - text.data();
    renamed.append(text, copied, place - copied).append("ivc_array_");
    copied = place;
  }
  return renamed.append(text, copied);
}

constexpr const char* bodyOpening = R"(
static IVC_INLINE void ivc_body(const ivc::Arguments& ivc_all, const ivc::Index x, const ivc::Index y, const ivc::Index z,
                                ivc::Result::Value& out) {
  const ivc::Index nx = ivc_all.result.nx, ny = ivc_all.result.ny, nz = ivc_all.result.nz;
  const ivc::Index index = (z * ny + y) * nx + x, count = nx * ny * nz;
)";

constexpr const char* bodySchedule = R"(
static IVC_INLINE void ivc_sample(const ivc::Arguments& all, ivc::Index x, ivc::Index y, ivc::Index z) {
  ivc::Result::Value out{};
  ivc_body(all, x, y, z, out);
  ivc::Result::store(all.result.data, (z * ivc::Index(all.result.ny) + y) * ivc::Index(all.result.nx) + x, out);
}
#ifdef __CUDACC_RTC__
extern "C" __global__ void __launch_bounds__(256) ivc_entry(const ivc::Arguments all, int firstY, int firstZ) {
  const ivc::Index x = ivc::Index(blockIdx.x) * blockDim.x + threadIdx.x;
  const ivc::Index y = firstY + ivc::Index(blockIdx.y) * blockDim.y + threadIdx.y;
  if (x < ivc::Index(all.result.nx) && y < ivc::Index(all.result.ny)) ivc_sample(all, x, y, firstZ + blockIdx.z);
}
#else
extern "C" __attribute__((visibility("default")))
void ivc_entry(const ivc::Arguments* given, long long first, long long end, long long y, long long z) {
  const ivc::Arguments all = *given;
  // The result is no input.
#pragma GCC ivdep
  for (ivc::Index x = first; x < ivc::Index(end); ++x) ivc_sample(all, x, y, z);
}
#endif
)";

const GlobalFunction& entryOf(const Signature& signature, const Outline& outline) {
  if (signature.entry.empty() && outline.functions.size() == 1) return outline.functions[0];
  std::vector<std::string> names;
  for (const GlobalFunction& function : outline.functions) {
    if (function.name == signature.entry) return function;
    names.push_back(function.name);
  }
  if (signature.entry.empty())
    throw EntryError(fmt::format("it must name one of the __global__ functions: {}", fmt::join(names, ", ")));
  throw EntryError(fmt::format("the source has no __global__ function \"{}\"{}{}", signature.entry,
                               names.empty() ? "" : "; it has ", fmt::join(names, ", ")));
}

/// CUDA's vector type for a whole sample, if there is one.
std::string sampleTypeOf(const ArrayForm& array) {
  constexpr std::array names{"uchar", "char", "ushort", "short", "uint", "int", "float", "double"};
  const int parts = array.components * (isComplex(array.type) ? 2 : 1);
  return parts == 1 || parts > 4
             ? "ivc::NoVector"
             : fmt::format("{}{}", names.at(static_cast<std::size_t>(partTypeOf(array.type))), parts);
}

/// What a parameter of each name is given.
std::map<std::string, std::string> argumentsOf(const Signature& signature) {
  std::map<std::string, std::string> arguments;
  const auto addArray = [&](const ArrayForm& array, const std::string& member, int number, const std::string& prefix) {
    const char* const qualifier = number < 0 ? "" : "const ";
    arguments[array.name] =
        fmt::format("ivc::ArrayOf<{}{}, {}{}>{{{}, {}, {}, ivc_all.fault}}", qualifier, typeNameOf(array.type),
                    qualifier, sampleTypeOf(array), member, sizeOf(array.type) * array.components, number);
    for (const char* size : {"nx", "ny", "nz"}) arguments[prefix + size] = fmt::format("{}.{}", member, size);
    arguments[prefix + "count"] = fmt::format("{}.nx * {}.ny * {}.nz", member, member, member);
  };
  addArray(signature.result, "ivc_all.result", -1, "");
  for (int input = 0; input < std::ssize(signature.inputs); ++input)
    addArray(signature.inputs[input], fmt::format("ivc_all.input{}", input), input, signature.inputs[input].name + '_');
  for (std::size_t number = 0; number < signature.numbers.size(); ++number)
    arguments[signature.numbers[number].name] = valueOf(signature, number);
  return arguments;
}

std::string withCheckedPointers(std::string text, const GlobalFunction& function) {
  for (const GlobalFunction::Parameter& parameter : function.parameters | std::views::reverse) {
    if (parameter.pointee.empty()) continue;
    const std::string lineEnds(std::ranges::count(text.substr(parameter.type.start, parameter.type.size), '\n'), '\n');
    text.replace(parameter.type.start, parameter.type.size,
                 fmt::format("ivc::Checked<{}> {}", parameter.pointee, lineEnds));
  }
  return text;
}

}  // namespace

std::string valueTypeOf(const ArrayForm& array) {
  if (isComplex(array.type)) return 'c' + realTypeOf(array.type);
  return vectorOf(isPlain(array) ? typeNameOf(array.type) : realTypeOf(array.type), array.components);
}

std::string wrapBody(const Signature& signature, const Outline& outline) {
  if (!signature.entry.empty()) entryOf(signature, outline);
  return fmt::format(R"({opening}{math}#define PORTABLE IVC_INLINE
namespace ivc {{ {boundarySource}
using Index = {index}; constexpr Boundary boundary = Boundary({boundary}); constexpr bool isChecked = {isChecked}; }}
{input}namespace ivc {{ using Result = {result}; }}{bodyOpening}{declarations}{{{line}{body}
}}}}{schedule})",
                     "opening"_a = openingOf(signature), "math"_a = mathPrelude, "boundarySource"_a = boundarySource,
                     "index"_a = signature.isLarge ? "long long" : "int",
                     "boundary"_a = static_cast<int>(signature.boundary), "isChecked"_a = signature.isChecked,
                     "input"_a = inputPrelude, "result"_a = formatOf(signature.result), "bodyOpening"_a = bodyOpening,
                     "declarations"_a = declarationsOf(signature), "line"_a = fromLine(1),
                     "body"_a = withArraysRenamed(outline.text, signature.inputs), "schedule"_a = bodySchedule);
}

std::string wrapFunction(const Signature& signature, const Outline& outline) {
  const GlobalFunction& function = entryOf(signature, outline);
  const std::map<std::string, std::string> arguments = argumentsOf(signature);
  std::vector<std::string> call;
  for (const GlobalFunction::Parameter& parameter : function.parameters) {
    if (!arguments.contains(parameter.name)) {
      throw SourceError(function.line, fmt::format("nothing is named \"{}\"; a parameter is one of {}", parameter.name,
                                                   fmt::join(std::views::keys(arguments), ", ")));
    }
    call.push_back(arguments.at(parameter.name));
  }
  return openingOf(signature) + std::string(pointerPrelude) + fromLine(1) +
         (signature.isChecked ? withCheckedPointers(outline.text, function) : outline.text) +
         fmt::format("\nextern \"C\" __global__ void {} {}(const ivc::Arguments ivc_all) {{{}{}({}); }}\n",
                     function.launchBounds, entryName, fromLine(function.line), function.name, fmt::join(call, ", "));
}

}  // namespace inventor_cuda::algorithms::source
