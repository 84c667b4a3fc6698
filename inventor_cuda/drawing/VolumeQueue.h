#pragma once

#include <memory>

#include "algorithms/volume/RayCast.h"
#include "inventor_cuda/drawing/Overlays.h"

class SoGLRenderAction;

namespace inventor_cuda {

class Bricks;

/// The volumes of a frame. Coin meets each volume among the opaque shapes, and again among the transparent ones. So all
/// volumes are known before the first is drawn, and those that overlap can be cast together.
class VolumeQueue {
 public:
  struct Entry {
    ScenePlace place;
    std::weak_ptr<const std::vector<algorithms::RayVolume>> channels;
    std::weak_ptr<Bricks> bricks;
    int stride;
    std::array<int, 4> viewport;
    algorithms::PlacedVolume placed;  ///< The placement that all channels share.
    bool isSorted;  ///< Whether it is sorted by distance. Unsorted volumes come later, in the scene's order.
    bool isDrawn = false;
    std::pair<const SoGLRenderAction*, std::uint64_t> traversal;
    std::uint64_t number = 0;  ///< Unique among the entries of all frames.
  };

  struct Cast {
    std::vector<algorithms::PlacedVolume> volumes;
    ScreenRegion region;
    std::vector<std::shared_ptr<Bricks>> bricks;
    std::vector<std::uint64_t> members;  ///< The numbers of its entries, if they were added.
  };

  void add(SoGLRenderAction& action, Entry entry);

  /// The casts to draw, in order, for this volume and all that overlaps join to it. Empty if they are drawn already.
  std::vector<Cast> take(Entry own);

  /// Some of the casts that take() has yet to give: those in this viewport that need no bricks.
  std::vector<Cast> foresee(SoGLRenderAction& action, const std::array<int, 4>& viewport, std::size_t most) const;

  /// Whether a volume of this traversal is yet to be met again.
  bool expectsPass(const SoGLRenderAction& action) const;

 private:
  std::vector<Entry> entries_;
  bool isDrawing_ = false;
  std::uint64_t count_ = 0;
};

}  // namespace inventor_cuda
