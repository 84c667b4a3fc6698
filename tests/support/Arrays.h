#pragma once

#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaBufferObject.h>

#include <complex>
#include <vector>

#include "tests/support/Catch.h"
#include "tests/support/TestScene.h"

namespace test {

using inventor_cuda::Counters;
using inventor_cuda::Dimensions;
using inventor_cuda::ElementType;
using inventor_cuda::Layout;

/// Elements of any type.
using Values = std::vector<std::complex<double>>;

std::vector<ElementType> allTypes();

/// Different in every element, and exact in the layout's type.
Values randomValues(const Layout& layout, unsigned seed = 1);
Ref<SoCudaBufferObject> bufferOf(const Layout& layout, const Values& values);

/// These require that the node has not failed.
Layout layoutOf(SoCudaNode& node);
std::vector<unsigned char> bytesOf(SoCudaNode& node);
Values valuesOf(SoCudaNode& node);
inventor_cuda::Statistics statisticsOf(SoCudaNode& node);

/// The largest difference over the largest expected magnitude. It is infinite for a NaN or another count.
double relativeError(const Values& actual, const Values& expected);
/// What rounding may cost a result of this type.
double toleranceFor(ElementType type);

bool onGpu();
/// A context on the GPU that takes it for a lesser card.
SoCudaContext* posingAs(const inventor_cuda::DeviceProperties& card);
/// Whether the device has this much free. If not, it says that the case is left out.
bool hasRoomFor(double gibibytes);

/// How far the counters move while `action` runs.
template <class Action>
std::int64_t costOf(std::int64_t Counters::* counter, const Action& action) {
  const std::int64_t before = SoCuda::getCounters().*counter;
  action();
  return SoCuda::getCounters().*counter - before;
}

}  // namespace test
