#pragma once

#include <Inventor/SbColor4f.h>
#include <Inventor/fields/SoMFColor.h>
#include <Inventor/fields/SoMFFloat.h>
#include <Inventor/fields/SoSFEnum.h>
#include <Inventor/fields/SoSFString.h>
#include <inventor_cuda/ExactField.h>
#include <inventor_cuda/SceneFileIo.h>

#include <memory>
#include <vector>

namespace inventor_cuda {
class Legend;
struct Layout;
}  // namespace inventor_cuda

/// Turns values into colours, for the node whose `colorMap` field holds it. Complex data shows as its magnitude.
class INVENTOR_CUDA_API SoCudaColorMap : public inventor_cuda::SceneFileIo<SoNode> {
  SO_NODE_HEADER(SoCudaColorMap);

 public:
  enum Map { GRAY, VIRIDIS, TERRAIN, MAGMA, INFERNO, PLASMA, SEISMIC, LABELS };
  enum Scale { LINEAR, LOG };

  static void initClass();
  SoCudaColorMap();

  /// LABELS gives each whole number a colour, from a cycle, and leaves 0 clear. It ignores `range`. The entries of
  /// `colors` and `opacity` are then for the labels 1, 2 and so on.
  SoSFEnum map;
  SoMFColor colors;
  SoMFFloat opacity;
  inventor_cuda::ExactVec2f range;
  SoSFEnum scale;

  /// A title, for a labelled colour bar at the right of the picture. It shows wherever a node draws with this map, or
  /// where the map itself is in the scene with a `range`.
  SoSFString legend;

  /// The colour at a level from 0, the start of the range, to 1. For LABELS, the levels span the first twelve labels.
  SbColor4f getColor(float level) const;

  /// The colour of a channel whose map chooses none: the colour in the file if it has one, and otherwise a default.
  static SbColor getChannelColor(const inventor_cuda::Layout& layout, int channel);

  SbBool affectsState() const override { return FALSE; }
  void GLRender(SoGLRenderAction* action) override;

 protected:
  ~SoCudaColorMap() override;

 private:
  friend class inventor_cuda::Legend;

  mutable std::shared_ptr<inventor_cuda::Legend> drawnLegend_;
};

namespace inventor_cuda {

/// The colours of the labels 1, 2 and so on. Higher labels repeat them. `map` may be null.
std::vector<SbColor4f> labelColorsOf(const SoCudaColorMap* map);

inline bool hasLegend(const SoCudaColorMap* map) {
  return map && map->legend.getValue() != "" && map->map.getValue() != SoCudaColorMap::LABELS;
}

}  // namespace inventor_cuda
