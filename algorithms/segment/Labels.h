#pragma once

#include <cstdint>

#include "interop/ArrayView.h"
#include "interop/Buffer.h"

/// Labels as UINT32, where 0 is the background.
namespace inventor_cuda::algorithms {

/// NaN is the background. Waits for the device, and throws if a sample is no whole number that UINT32 holds.
void convertToLabels(Stream stream, const ConstArrayView& source, const ArrayView& result, Buffer& scratch);

/// What each label stands for, in the bits of a type of 4 bytes. The addresses are in the stream's context.
struct LabelTable {
  const std::uint32_t* labels;  ///< Sorted in ascending order. Null stands for 1, 2 and so on.
  const std::uint32_t* values;
  std::uint32_t count;
  std::uint32_t background;
};

void lookUpLabels(Stream stream, const ConstArrayView& labels, const LabelTable& table, const ArrayView& result);

}  // namespace inventor_cuda::algorithms
