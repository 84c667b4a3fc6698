#pragma once

#include <cstdint>

#include "algorithms/mesh/Grid.h"

/// Turns real arrays of any type into what OpenGL draws from.
namespace inventor_cuda::algorithms {

/// Writes `width` floats for each sample. Missing components become 0, and further ones are dropped.
void writeVectors(Stream stream, const ConstArrayView& source, int width, float* vectors);

/// The caller must have checked that the indices are in range.
void writeIndices(Stream stream, const ConstArrayView& source, std::uint32_t* indices);

/// These subtract `origin` from the vertices before rounding them to floats.
void writePositions(Stream stream, const ConstArrayView& vertices, Double3 origin, Float3* positions);
void writeGridNormals(Stream stream, const ConstArrayView& vertices, Double3 origin, Grid grid, Float3* normals);

/// For each three positions, writes the normal of their triangle three times.
void writeFacetNormals(Stream stream, const ConstArrayView& vertices, Double3 origin, Float3* normals);

/// Copies the samples that `indices` names, one for each sample of the result. With no indices, each is copied three
/// times.
void gatherSamples(Stream stream, const ConstArrayView& source, const ConstArrayView& indices, const ArrayView& result);

}  // namespace inventor_cuda::algorithms
