#pragma once

#include <inventor_cuda/Evaluation.h>

#include <cstdint>
#include <vector>

#include "algorithms/resample/Resample.h"

class SoField;

/// Decides when arrays are combined by their places in the world, and when by index.
namespace inventor_cuda {

struct Resample final : dataflow::Operation {
  explicit Resample(algorithms::Resampling chosen) : task(std::move(chosen)) {}

  auto values() const { return std::tie(task.toSource, task.interpolation); }
  dataflow::Reach reach() const override { return dataflow::Reach::none(); }
  Box inputBox(std::size_t /*index*/, const Layout& /*input*/, const Box& box) const override {
    return task.sourceBoxFor(box);
  }
  std::size_t workBytes(const Layout& output) const override { return task.workBytes(output.dimensions); }
  void run(const dataflow::Tile& tile) const override {
    algorithms::resample(tile.stream, task, tile.input(), tile.inputs[0].box.origin, tile.output, tile.box.origin,
                         tile.state<algorithms::ResampleWorkspace>());
  }

  algorithms::Resampling task;
};

/// As Evaluation::describeOnOneGrid(). The inputs in `ofLabels` are treated as labels, whatever their arrays say.
std::vector<Operand> ontoCommonGrid(Memo& memo, const std::vector<const SoSFNode*>& fields,
                                    const std::vector<const SoSFNode*>& ofLabels = {});

/// Whether the array's samples have positions in a named space. Vertices and spectra have none.
bool isFieldInSpace(const Layout& layout);

/// Maps the indices of `grid` to those of `layout`, through the world and its units. Blames the field if their spaces
/// differ, or if the matrix of `layout` has no inverse.
Matrix indicesOf(const Layout& layout, const Layout& grid, const SoField& blamed);

/// World::lineage for an array that has been given a new matrix, and so is no box of its input's array any more.
std::uint64_t lineageAfterMoving(const Layout& layout);

}  // namespace inventor_cuda
