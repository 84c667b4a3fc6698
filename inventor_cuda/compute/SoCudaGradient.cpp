#include <fmt/format.h>
#include <inventor_cuda/SoCudaGradient.h>

#include "algorithms/gradient/Gradient.h"
#include "inventor_cuda/compute/FilterFields.h"

using namespace inventor_cuda;

namespace {

struct Gradient final : dataflow::Operation {
  Gradient(const algorithms::GradientBasis& toWorld, bool isLength) : basis(toWorld), isMagnitude(isLength) {}

  auto values() const { return std::tie(basis, isMagnitude); }
  dataflow::Reach reach() const override { return dataflow::Reach::around({1, 1, 1}); }
  void run(const dataflow::Tile& tile) const override {
    algorithms::gradient(tile.stream, tile.input(), tile.output, basis, isMagnitude);
  }
  std::shared_ptr<const Operation> coarser(const Dimensions& stride) const override {
    const auto coarse = std::make_shared<Gradient>(*this);
    for (std::array<double, 3>& row : coarse->basis) row = inCoarseSamples(row, stride);
    return coarse;
  }

  algorithms::GradientBasis basis;
  bool isMagnitude;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaGradient, SoCudaNode)

SoCudaGradient::SoCudaGradient() {
  SO_NODE_CONSTRUCTOR(SoCudaGradient);
  SO_CUDA_ADD_FIELD(input, (nullptr), "The array to differentiate");
  SO_CUDA_ADD_FIELD(magnitude, (FALSE), "Gives the vector's length, for each of the input's components");
  SO_CUDA_ADD_FIELD(units, (WORLD), "SAMPLES gives the differences along the array's own axes, whatever its matrix");
  defineUnitsEnum(units);
}

void SoCudaGradient::compute(Evaluation& run) const {
  const Operand source = run.describe(input);
  requireReal(input, source.layout());
  const bool isMagnitude = magnitude.getValue() != FALSE;
  Layout layout = source.layout().asFloating();
  if (!isMagnitude && layout.components > 1)
    throw FieldError(input, fmt::format("it has {} components, whose vectors one array cannot hold; set magnitude, or "
                                        "pick one with SoCudaCalculator",
                                        layout.components));
  if (!isMagnitude) {
    layout.components = 3;
    layout.description = layout.description.placeOnly();
    layout.description.meaning = Meaning::VECTORS;
  }
  const Layout measured = units.getValue() == WORLD ? layout : Layout{layout.type, layout.dimensions};
  const algorithms::GradientBasis basis = blaming(input, [&] { return algorithms::gradientBasisOf(measured); });
  run.apply(Gradient(basis, isMagnitude), {source}, layout);
}
