#pragma once

#include <map>

#include "editing/SceneIndex.h"

namespace viewer {

using KnownLayouts = std::map<ObjectId, inventor_cuda::Layout>;

/// Those that layersOf() can tell more with. It reads headers, and may compute.
KnownLayouts layoutsForLayers(const SceneIndex& scene);

/// Each source of data, the steps after it in their order, and after each how it is shown. Then the figures.
std::vector<LayerRow> layersOf(const SceneIndex& scene, const KnownLayouts& layouts);

}  // namespace viewer
