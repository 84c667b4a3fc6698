#include "inventor_cuda/drawing/VertexFields.h"

#include <inventor_cuda/Fields.h>

#include "interop/Text.h"

namespace inventor_cuda {

void requireVertexCount(const SoSFNode& field, const Array* array, const Array& vertices) {
  const std::int64_t count = vertices.layout().sampleCount();
  if (array && array->layout().sampleCount() != count)
    throw FieldError(field, concat("there are ", array->layout().sampleCount(), " samples for ", count, " vertices"));
}

void requireVectors(const SoSFNode& field, const Array* array, int fewestComponents) {
  if (!array) return;
  if (isComplex(array->layout().type)) throw FieldError(field, "the array must be real, and is complex");
  if (array->layout().components < fewestComponents) {
    throw FieldError(field, concat("it needs ", fewestComponents, " to 4 components, and the array has ",
                                   array->layout().components));
  }
}

}  // namespace inventor_cuda
