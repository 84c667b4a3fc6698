#pragma once

#include "algorithms/calculator/Program.h"
#include "algorithms/core/Boundary.h"
#include "inventor_cuda/dataflow/Step.h"

namespace inventor_cuda {

/// What a calculator's kernel works out. Its loads count the step's inputs.
struct Formula {
  algorithms::calculator::Program program;
  std::vector<double> numbers;
  algorithms::Boundary boundary = algorithms::Boundary::NEAREST;
};

/// An operation that can be a part of a calculator's kernel.
class Fusable : public dataflow::Operation {
 public:
  /// Nothing unless arithmetic in floats gives its very bits.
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

/// Gives the step of a Fusable operation a form that takes in those of its inputs, where that can be done.
void fuse(dataflow::Step& step);

}  // namespace inventor_cuda
