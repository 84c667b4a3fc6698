#pragma once

#include <Inventor/fields/SoSFBool.h>
#include <Inventor/fields/SoSFFloat.h>
#include <Inventor/fields/SoSFNode.h>
#include <inventor_cuda/SoCudaMeshShape.h>

/// A lit surface over the x and y of an image's matrix, with a vertex for each sample.
/// NaN and infinite samples leave holes.
class INVENTOR_CUDA_API SoCudaHeightField : public SoCudaMeshShape {
  SO_NODE_HEADER(SoCudaHeightField);

 public:
  static void initClass();
  SoCudaHeightField();

  SoSFNode input;

  /// An SoCudaColorMap, whose range and scale also give the heights that are no elevations. Without one the material
  /// gives the colour.
  SoSFNode colorMap;

  /// The world height of that range, which starts at height 0. Until it is set, it is a tenth of the longer side,
  /// unless the values are elevations.
  SoSFFloat height;

  /// Multiplies elevations. Unless `height` is set, the values are those on a map, and wherever this is set.
  SoSFFloat exaggeration;

  /// Draws it from bricks even if it would fit the budget whole.
  SoSFBool bricked;

 protected:
  ~SoCudaHeightField() override = default;

 private:
  inventor_cuda::Mesh describe(inventor_cuda::Memo& run, bool isForDrawing) const override;
};
