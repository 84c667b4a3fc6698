#pragma once

#include <Inventor/fields/SoSFNode.h>

#include "inventor_cuda/dataflow/Array.h"

/// Checks of the arrays that have a sample for each vertex. Each blames `field`, and passes a null array.
namespace inventor_cuda {

void requireVertexCount(const SoSFNode& field, const Array* array, const Array& vertices);
void requireVectors(const SoSFNode& field, const Array* array, int fewestComponents);

}  // namespace inventor_cuda
