#pragma once

#include <map>
#include <optional>
#include <vector>

#include "algorithms/calculator/Program.h"

namespace inventor_cuda::algorithms::calculator {

/// A real or complex number, as the instructions that give its parts.
struct Value {
  bool isComplex() const { return im >= 0; }

  int re = -1;
  int im = -1;
};

/// Collects instructions, merges duplicates, and folds constants.
class Builder {
 public:
  explicit Builder(const InputForms& inputs) : inputs_(inputs) {}

  int constant(double number);
  /// `code` is NUMBER, POSITION, LENGTH or FREQUENCY.
  int variable(Code code, int index) { return add({.code = code, .index = index}); }
  int apply(Code code, int p, int q = -1, int r = -1);
  std::optional<double> constantIn(int instruction) const;
  bool isComparison(int instruction) const;

  /// Loads at offsets from this sample. Each offset is an instruction whose value is rounded, or -1 for no offset.
  Value neighbor(int input, int component, std::array<int, 3> offsets);
  /// Loads with linear interpolation. Each coordinate is an instruction, or -1 for this sample's own position.
  Value sample(int input, int component, std::array<int, 3> position);

  /// Drops the instructions that no result needs. Throws an Error if too many are left.
  Program finish(const std::vector<Value>& components);

 private:
  int add(const Instruction& instruction);
  Value load(int input, int component, const std::array<int, 3>& offsets, bool isAbsolute);
  Value interpolate(int input, int component, std::array<int, 3> position, int axis);
  std::vector<bool> findNeeded(const std::vector<int>& results) const;

  InputForms inputs_;
  std::vector<Instruction> instructions_;
  std::map<Instruction, int> places_;
};

}  // namespace inventor_cuda::algorithms::calculator
