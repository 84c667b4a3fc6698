#pragma once

#include "algorithms/segment/Watershed.h"
#include "inventor_cuda/dataflow/Step.h"

namespace inventor_cuda {

/// The watershed of a landscape, UINT32 seeds and a mask. These inputs are optional, and come in that order.
struct Flood final : dataflow::Operation {
  auto values() const { return std::tie(rule.connectivity, rule.depth, rule.spacing, hasLandscape, hasSeeds, hasMask); }
  std::size_t workBytes(const Layout& output) const override {
    return algorithms::Basins::workBytes(output.dimensions);
  }
  bool onlyLaunches() const override { return false; }
  void run(const dataflow::Tile& tile) const override;

  algorithms::WatershedInputs named(const std::vector<ConstArrayView>& inputs) const;

  algorithms::WatershedRule rule;
  bool hasLandscape = false;
  bool hasSeeds = false;
  bool hasMask = false;
};

/// For a Flood with a mask: sets the step's `staged` to a form that floods object by object, into a temporary file.
void stageByObjects(dataflow::Step& step, const Flood& flood);

}  // namespace inventor_cuda
