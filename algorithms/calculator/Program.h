#pragma once

#include <array>
#include <bit>
#include <optional>
#include <string>
#include <vector>

#include "algorithms/calculator/Operations.h"
#include "interop/ArrayView.h"
#include "interop/Error.h"

namespace inventor_cuda::algorithms::calculator {

inline constexpr int inputCount = 4;
/// One script has three numbers (t, u and v). Several fused scripts have more.
inline constexpr std::size_t mostNumbers = 48;

/// All that a program knows of an input. The input's size may change without the need for a new program.
struct InputForm {
  static InputForm of(const Layout& layout);

  bool operator==(const InputForm&) const = default;

  ElementType type = ElementType::FLOAT;
  int components = 1;
  /// Whether each axis has length 1. Such an axis is broadcast.
  std::array<bool, 3> isFlat{};
};

using InputForms = std::array<std::optional<InputForm>, inputCount>;

/// One step on real numbers. Complex arithmetic and interpolation are spelt out in these.
struct Instruction {
  auto operator<=>(const Instruction&) const = default;

  Code code = Code::CONSTANT;
  /// Earlier instructions, or -1. For LOAD they are whole offsets along x, y and z, and -1 is no offset.
  std::array<int, 3> arguments{-1, -1, -1};
  std::uint64_t constantBits = 0;
  int index = 0;
  /// For LOAD: which real number of the sample, and whether the offsets are from the array's start and not from this
  /// sample.
  int part = 0;
  bool isAbsolute = false;
};

inline double constantOf(const Instruction& instruction) { return std::bit_cast<double>(instruction.constantBits); }

struct Program {
  /// An input that is only sampled may have any size.
  enum class Use { NONE, SAMPLED, IN_PLACE };

  /// Only the instructions that some result needs.
  std::vector<Instruction> instructions;
  /// The instruction for each real number of an output sample.
  std::vector<int> results;
  bool isComplex = false;
  /// Whether to compute in double precision whatever the result's type.
  bool isDouble = false;
  std::array<Use, inputCount> uses{};
  /// Likely mistakes that are valid all the same.
  std::vector<std::string> notices;
};

/// An expression names an input that is not there.
class MissingInput : public Error {
 public:
  explicit MissingInput(int input) : Error("the field is empty, and the expression uses it"), input_(input) {}

  int input() const { return input_; }

 private:
  int input_;
};

/// Safe on any text. An Error says where the text is wrong, and what was expected. With `columns`, the first input is a
/// table whose rows lie along y, and it is read only through those column names.
Program parse(const std::vector<std::string>& expressions, const InputForms& inputs,
              const std::vector<std::string>& columns = {});

}  // namespace inventor_cuda::algorithms::calculator
