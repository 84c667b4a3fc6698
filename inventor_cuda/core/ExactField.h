#pragma once

#include <Inventor/fields/SoSFFloat.h>
#include <Inventor/fields/SoSFMatrix.h>
#include <Inventor/fields/SoSFVec2f.h>
#include <Inventor/fields/SoSFVec3f.h>
#include <inventor_cuda/Export.h>

#include <array>
#include <memory>
#include <string>

namespace inventor_cuda {

/// A field of `count` floats that also keeps each number as a double. To Coin it is a `Field`, so that engines can
/// drive it. Text scene files, SoField::set() and setExact() set the doubles.
template <class Field, int count>
class INVENTOR_CUDA_API ExactField : public Field {
 public:
  using Numbers = std::array<double, count>;
  using Field::operator=;

  /// A number that was set as a float is taken as it was probably typed: 0.1F gives 0.1.
  Numbers getExact() const;
  void setExact(const Numbers& numbers);

  void copyFrom(const SoField& other) override;
  SbBool isSame(const SoField& other) const override;

 private:
  SbBool readValue(SoInput* in) override;
  void writeValue(SoOutput* out) const override;
  void store(const Numbers& numbers);

  Numbers exact_{};  ///< Each double is valid as long as it rounds to the field's float.
};

using ExactFloat = ExactField<SoSFFloat, 1>;
using ExactVec2f = ExactField<SoSFVec2f, 2>;
using ExactVec3f = ExactField<SoSFVec3f, 3>;
using ExactMatrix = ExactField<SoSFMatrix, 16>;

extern template class INVENTOR_CUDA_API ExactField<SoSFFloat, 1>;
extern template class INVENTOR_CUDA_API ExactField<SoSFVec2f, 2>;
extern template class INVENTOR_CUDA_API ExactField<SoSFVec3f, 3>;
extern template class INVENTOR_CUDA_API ExactField<SoSFMatrix, 16>;

/// The decimal number of up to six digits that rounds to this float, or the float itself if there is none.
INVENTOR_CUDA_API double asTyped(float number);

/// Copies any field's value, with all its digits, into a new field that belongs to no node.
INVENTOR_CUDA_API std::unique_ptr<SoField> copyOf(const SoField& field);

/// Sets any field, and returns whether all of the text was one value. SoField::set() would take "0.1x" for 0.1, "010"
/// for 8, and 4294967552 for 256.
INVENTOR_CUDA_API bool setExactly(SoField& field, const std::string& text);

}  // namespace inventor_cuda
