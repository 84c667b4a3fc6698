#pragma once

#include <Inventor/fields/SoMFString.h>
#include <inventor_cuda/ExactField.h>
#include <inventor_cuda/SoCudaAnnotation.h>

/// Ticks with their coordinates, along those edges of a box that lie on its outline in the picture.
class INVENTOR_CUDA_API SoCudaAxes : public SoCudaAnnotation {
  SO_NODE_HEADER(SoCudaAxes);

 public:
  static void initClass();
  SoCudaAxes();

  inventor_cuda::ExactVec3f low;
  inventor_cuda::ExactVec3f high;
  SoMFString titles;

 protected:
  ~SoCudaAxes() override = default;

 private:
  void draw(inventor_cuda::Sheet& sheet) const override;
};
