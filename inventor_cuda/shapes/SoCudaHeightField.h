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

  /// An SoCudaColorMap. Its range and scale also map values to heights, unless the values are true elevations. Without
  /// a map the material gives the colour.
  SoSFNode colorMap;

  /// The world height that the range of values spans, from height 0. Until this field is set, it is a tenth of the
  /// longer side, unless the values are true elevations.
  SoSFFloat height;

  /// Multiplies true elevations. The values are true elevations if `height` is not set, and either the image is a
  /// geographic map or this field is set.
  SoSFFloat exaggeration;

  /// Draws the height field from bricks even if it would fit the budget whole.
  SoSFBool bricked;

 protected:
  ~SoCudaHeightField() override = default;

 private:
  inventor_cuda::Mesh describe(inventor_cuda::Memo& run, bool isForDrawing) const override;
};
