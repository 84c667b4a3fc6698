#include <Inventor/SbName.h>
#include <Inventor/SoDB.h>
#include <inventor_cuda/SoCudaDetail.h>

#include <cmath>
#include <utility>

void SoCudaDetail::initClass() { getClassTypeId(); }

SoType SoCudaDetail::getClassTypeId() {
  static const SoType type = (SoDB::init(), SoType::createType(SoDetail::getClassTypeId(), "SoCudaDetail"));
  return type;
}

SoCudaDetail::SoCudaDetail(const SbVec3i32& index, std::vector<double> values)
    : index_(index), values_(std::move(values)) {}

SoDetail* SoCudaDetail::copy() const { return new SoCudaDetail(*this); }

double SoCudaDetail::getValue(int component) const {
  return component >= 0 && component < getNumValues() ? values_[component] : NAN;
}
