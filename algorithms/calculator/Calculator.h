#pragma once

#include <memory>
#include <string>

#include "algorithms/calculator/Program.h"
#include "algorithms/core/Boundary.h"
#include "interop/Kernel.h"

namespace inventor_cuda::algorithms::calculator {

/// True for a result in double precision, or for whole numbers that a float would round.
bool needsDouble(const Program& program, ElementType result, const Dimensions& size);

/// One run of a program. Each input that it uses in place has the result's length or 1 along each axis, and none that
/// it uses is empty.
struct Calculation {
  /// Whether an input has the result's dimensions and no shift.
  bool isFullSize(int input) const {
    return inputs.at(input).layout.dimensions == result.layout.dimensions && shifts.at(input) == Dimensions{};
  }
  bool isTile() const { return whole != result.layout.dimensions; }
  /// Whether a LOAD reads a full-size input at the index of the result's sample.
  bool isOwnSample(const Instruction& load) const {
    return !load.isAbsolute && load.arguments == std::array{-1, -1, -1} && isFullSize(load.index);
  }

  bool needsDouble() const { return calculator::needsDouble(program, result.layout.type, whole); }
  /// Whether some array has too many elements for 32-bit indices.
  bool isLarge() const;
  /// Offsets and positions are clamped to this, so that adding an index cannot overflow.
  double reach() const { return isLarge() ? 0x1p60 : 0x1p29; }

  const Program& program;
  std::array<ConstArrayView, inputCount> inputs;
  std::array<double, mostNumbers> numbers{};
  Boundary boundary = Boundary::NEAREST;
  ArrayView result;
  /// The result is a box of an array of the size `whole`. Its first sample has the index `shifts` in each input.
  Dimensions origin{};
  Dimensions whole = result.layout.dimensions;
  std::array<Dimensions, inputCount> shifts{};
};

/// The kernel of the last run, which is reused when only numbers, sizes and addresses change.
struct CalculatorWorkspace {
  std::string source;
  std::shared_ptr<Kernel> kernel;
};

void calculate(Stream stream, const Calculation& calculation, CalculatorWorkspace& workspace);

/// Interprets the program one instruction at a time, on blocks of samples.
void calculateOnHost(const Calculation& calculation);

}  // namespace inventor_cuda::algorithms::calculator
