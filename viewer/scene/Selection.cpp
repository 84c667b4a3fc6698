#include "scene/Selection.h"

#include <inventor_cuda/SoCudaConvert.h>
#include <inventor_cuda/SoCudaExtract.h>

#include <algorithm>
#include <cmath>

#include "Failure.h"
#include "scene/Layouts.h"
#include "scene/Ref.h"

namespace viewer {
namespace {

SbVec3i32 thinningOf(const inventor_cuda::Dimensions& size) {
  constexpr std::int64_t mostSamples = 1 << 18;
  inventor_cuda::Dimensions step{1, 1, 1};
  const auto countAlong = [&](int axis) { return (size[axis] + step[axis] - 1) / step[axis]; };
  while (countAlong(0) * countAlong(1) * countAlong(2) > mostSamples) {
    // Odd steps do not keep to one phase of a pattern that alternates.
    step[std::ranges::max({0, 1, 2}, {}, countAlong)] += 2;
  }
  return {static_cast<int>(step[0]), static_cast<int>(step[1]), static_cast<int>(step[2])};
}

}  // namespace

Selection::Selection(SoCudaNode& array) {
  const std::optional<inventor_cuda::ConstArrayView> whole = array.getOutput();
  if (!whole) throw ReportedFailure();
  if (whole->layout.sampleCount() == 0) return;
  auto* thinned = new SoCudaExtract;
  thinned->input = &array;
  thinned->step = thinningOf(whole->layout.dimensions);
  const Ref<SoCudaConvert> floats(new SoCudaConvert);
  floats->input = thinned;
  floats->type = isComplex(whole->layout.type) ? SoCudaNode::COMPLEX_FLOAT : SoCudaNode::FLOAT;
  const std::optional<inventor_cuda::ConstArrayView> output = floats->getOutput();
  if (!output) throw ReportedFailure();
  layout_ = output->layout;
  numbers_.resize(layout_.byteCount() / sizeof(float));
  if (!floats->copyToHost(numbers_.data(), layout_.byteCount())) throw ReportedFailure();
}

float Selection::valueOf(std::int64_t sample, int component) const {
  const std::int64_t element = sample * layout_.components + component;
  return isComplex(layout_.type) ? std::hypot(numbers_[2 * element], numbers_[2 * element + 1]) : numbers_[element];
}

SbVec3f Selection::placeOf(std::int64_t sample) const {
  const SbVec3i32 at = indexOf(layout_, sample);
  const std::array index{at[0], at[1], at[2], 1};
  SbVec3f place(0, 0, 0);
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column)
      place[row] += static_cast<float>(layout_.matrix[row][column] * static_cast<double>(index[column]));
  }
  return place;
}

}  // namespace viewer
