#pragma once

#include <memory>

#include "algorithms/volume/RayCast.h"
#include "inventor_cuda/drawing/SceneLog.h"

namespace inventor_cuda {

class Bricks;

/// The volumes of a frame. Coin meets each among the opaque shapes, and again among the transparent ones. So when the
/// first is to be drawn all are known, and those that overlap can be cast together.
class VolumeQueue {
 public:
  struct Entry {
    ScenePlace place;
    std::weak_ptr<const std::vector<algorithms::RayVolume>> channels;
    std::weak_ptr<Bricks> bricks;
    int stride;
    algorithms::PlacedVolume placed;  ///< As each channel is.
    bool isDrawn = false;
  };

  struct Cast {
    std::vector<algorithms::PlacedVolume> volumes;
    ScreenRegion region;
    std::vector<std::shared_ptr<Bricks>> bricks;
  };

  void add(Entry entry);

  /// What to draw, in order, for this volume and all that it is joined to by overlaps. Nothing if that has been drawn.
  std::vector<Cast> take(Entry own);

 private:
  std::vector<Entry> entries_;
  bool isDrawing_ = false;
};

}  // namespace inventor_cuda
