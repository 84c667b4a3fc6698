#pragma once

#include <inventor_cuda/ExactField.h>
#include <inventor_cuda/SoCudaAnnotation.h>

#include <optional>
#include <string>

/// A line between two places, with its length.
class INVENTOR_CUDA_API SoCudaRuler : public SoCudaAnnotation {
  SO_NODE_HEADER(SoCudaRuler);

 public:
  static void initClass();
  SoCudaRuler();

  inventor_cuda::ExactVec3f start;
  inventor_cuda::ExactVec3f end;

  /// In the unit of the input, or in metres for degrees. Nothing if the ruler runs along axes of different units.
  std::optional<double> getLength() const;
  /// Its label: the length, or how far it goes along each axis where their units differ.
  std::string getText() const;

 protected:
  ~SoCudaRuler() override = default;

 private:
  void draw(inventor_cuda::Sheet& sheet) const override;
};
