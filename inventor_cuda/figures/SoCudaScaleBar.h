#pragma once

#include <Inventor/fields/SoSFFloat.h>
#include <inventor_cuda/SoCudaAnnotation.h>

/// A bar of a round length at the lower left. In perspective it holds at the camera's focal distance. It is left out
/// while the picture's width goes along axes of different units, such as seconds and lines.
class INVENTOR_CUDA_API SoCudaScaleBar : public SoCudaAnnotation {
  SO_NODE_HEADER(SoCudaScaleBar);

 public:
  static void initClass();
  SoCudaScaleBar();

  SoSFFloat length;

 protected:
  ~SoCudaScaleBar() override = default;

 private:
  void draw(inventor_cuda::Sheet& sheet) const override;
};
