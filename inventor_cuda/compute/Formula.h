#pragma once

#include "algorithms/calculator/Program.h"
#include "algorithms/core/Boundary.h"
#include "inventor_cuda/dataflow/Step.h"

namespace inventor_cuda {

/// What a calculator's kernel computes. The index of a LOAD instruction refers to the step's inputs.
struct Formula {
  algorithms::calculator::Program program;
  std::vector<double> numbers;
  algorithms::Boundary boundary = algorithms::Boundary::NEAREST;
};

/// An operation that can be a part of a calculator's kernel.
class Fusable : public dataflow::Operation {
 public:
  /// Returns nothing unless the formula, computed in floats, gives exactly the operation's bits.
  virtual std::optional<Formula> formulaFor(const dataflow::Step& step) const = 0;
};

struct Calculate final : Fusable {
  explicit Calculate(Formula chosen) : formula(std::move(chosen)) {}

  dataflow::Key values() const;
  dataflow::Reach reach() const override { return dataflow::Reach::none(); }
  Box inputBox(std::size_t index, const Layout& input, const Box& box) const override;
  void run(const dataflow::Tile& tile) const override;
  std::shared_ptr<const Operation> coarser(const Dimensions& stride) const override;
  bool comparesValues() const override;
  std::optional<Formula> formulaFor(const dataflow::Step& step) const override;

  Formula formula;
};

/// For a Fusable operation: sets the step's `fused` to one kernel that also does its inputs' operations, if possible.
void fuse(dataflow::Step& step);

}  // namespace inventor_cuda
