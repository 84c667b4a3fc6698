#pragma once

#include <Inventor/SbVec3i32.h>
#include <Inventor/details/SoDetail.h>
#include <inventor_cuda/Export.h>

#include <cstdint>
#include <vector>

/// The sample that is nearest to a pick on one of our shapes. It comes from the first of the fields `input`, `colors`
/// and `vertices` that the shape has set.
class INVENTOR_CUDA_API SoCudaDetail : public SoDetail {
 public:
  static void initClass();
  static SoType getClassTypeId();

  SoCudaDetail(const SbVec3i32& index, std::vector<double> values);

  SoType getTypeId() const override { return getClassTypeId(); }
  SoDetail* copy() const override;

  /// Along the array's x, y and z. A list of vertices has only x.
  const SbVec3i32& getIndex() const { return index_; }

  /// The value as the array holds it, or the magnitude of a complex value. NaN for a component that the sample lacks.
  double getValue(int component = 0) const;
  int getNumValues() const { return static_cast<int>(values_.size()); }

  /// The index of the picked point, line or triangle. It is -1 for a volume and a grid.
  std::int64_t getPrimitiveIndex() const { return primitiveIndex_; }
  void setPrimitiveIndex(std::int64_t index) { primitiveIndex_ = index; }

 private:
  SbVec3i32 index_;
  std::vector<double> values_;
  std::int64_t primitiveIndex_ = -1;
};
