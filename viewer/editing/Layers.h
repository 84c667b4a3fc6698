#pragma once

#include <map>

#include "editing/SceneIndex.h"

namespace viewer {

using KnownLayouts = std::map<ObjectId, inventor_cuda::Layout>;

/// The layouts that layersOf() needs to list channels. This reads headers, and may compute.
KnownLayouts layoutsForLayers(const SceneIndex& scene);

/// Lists each data source and its processing steps, each followed by the shapes that show it. Figures come last.
std::vector<LayerRow> layersOf(const SceneIndex& scene, const KnownLayouts& layouts);

}  // namespace viewer
