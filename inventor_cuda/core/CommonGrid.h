#pragma once

#include <inventor_cuda/Evaluation.h>

#include <cstdint>
#include <vector>

class SoField;

/// When arrays are combined by their places in the world, and when by index.
namespace inventor_cuda {

/// As Evaluation::inputsOnOneGrid().
std::vector<ConstArrayView> ontoCommonGrid(Evaluation& run, const std::vector<const SoSFNode*>& fields);

/// Whether its samples have places in a space that it names. Vertices and spectra have none.
bool isFieldInSpace(const Layout& layout);

/// Takes the indices of `grid` to those of `layout`, through the world and its units. Blames the field if their spaces
/// differ, or if `layout` has a matrix that cannot be undone.
Matrix indicesOf(const Layout& layout, const Layout& grid, const SoField& blamed);

/// World::lineage for an array that has been given a new matrix, and so is no box of its input's array any more.
std::uint64_t lineageAfterMoving(const Layout& layout);

}  // namespace inventor_cuda
