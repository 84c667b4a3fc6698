#pragma once

#include <Inventor/SbColor4f.h>
#include <Inventor/fields/SoMFColor.h>
#include <Inventor/fields/SoMFFloat.h>
#include <Inventor/fields/SoSFEnum.h>
#include <Inventor/fields/SoSFVec2f.h>
#include <inventor_cuda/SceneFileIo.h>

/// Turns values into colours, for the node whose `colorMap` field holds it. Complex data shows as its magnitude.
class INVENTOR_CUDA_API SoCudaColorMap : public inventor_cuda::SceneFileIo<SoNode> {
  SO_NODE_HEADER(SoCudaColorMap);

 public:
  enum Map { GRAY, VIRIDIS, TERRAIN, MAGMA, INFERNO, PLASMA, SEISMIC };
  enum Scale { LINEAR, LOG };

  static void initClass();
  SoCudaColorMap();

  SoSFEnum map;

  /// If there are any, these replace `map`. They are spread evenly over the range.
  SoMFColor colors;

  /// From 0 to 1, spread evenly over the range. None means opaque.
  SoMFFloat opacity;

  /// If min ≥ max, the range follows the input's finite values, without their leaving the device.
  SoSFVec2f range;

  /// A LOG range that follows the input covers at most six decades below the maximum.
  SoSFEnum scale;

  /// The colour at a level from 0, the start of the range, to 1.
  SbColor4f getColor(float level) const;

  SbBool affectsState() const override { return FALSE; }

 protected:
  ~SoCudaColorMap() override = default;
};
