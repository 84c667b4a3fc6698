#include <inventor_cuda/SoCudaLabel.h>

#include "inventor_cuda/segment/Labelling.h"

using namespace inventor_cuda;

SO_CUDA_NODE_SOURCE(SoCudaLabel, SoCudaNode)

SoCudaLabel::SoCudaLabel() {
  SO_NODE_CONSTRUCTOR(SoCudaLabel);
  SO_CUDA_ADD_FIELD(input, (nullptr), "A mask: its samples that are neither 0 nor NaN");
  SO_CUDA_ADD_FIELD(connectivity, (FACE), "What two samples must share to be of one object");
  SO_CUDA_ADD_FIELD(minSize, (0), "Objects of fewer samples are left out",
                    .range = {{0, algorithms::ObjectRule::largestMinSize}}, .slider = {{0, 1000}},
                    .quantity = FieldInfo::Quantity::SAMPLES);
  SO_CUDA_ADD_FIELD(clearBorder, (FALSE), "Leaves out the objects that touch the array's sides");
  defineConnectivityEnum(connectivity);
}

void SoCudaLabel::compute(Evaluation& run) const {
  const Operand mask = run.describe(input);
  requireScalars(input, mask.layout());
  const algorithms::ObjectRule rule{readConnectivity(connectivity), static_cast<std::uint32_t>(minSize.getValue()),
                                    clearBorder.getValue() != FALSE};
  run.apply(FindObjects(rule), {mask}, labelsLike(mask.layout()));
  stageInSlabs(Memo::of(*this).applied(), rule);
}
