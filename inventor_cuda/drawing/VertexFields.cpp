#include "inventor_cuda/drawing/VertexFields.h"

#include <fmt/format.h>
#include <inventor_cuda/Fields.h>

namespace inventor_cuda {

void requireVertexCount(const SoSFNode& field, const Array* array, const Array& vertices) {
  const std::int64_t count = vertices.layout().sampleCount();
  if (array && array->layout().sampleCount() != count)
    throw FieldError(field, fmt::format("there are {} samples for {} vertices", array->layout().sampleCount(), count));
}

void requireVectors(const SoSFNode& field, const Array* array, int fewestComponents) {
  if (!array) return;
  if (isComplex(array->layout().type)) throw FieldError(field, "the array must be real, and is complex");
  if (array->layout().components < fewestComponents) {
    throw FieldError(field, fmt::format("it needs {} to 4 components, and the array has {}", fewestComponents,
                                        array->layout().components));
  }
}

}  // namespace inventor_cuda
