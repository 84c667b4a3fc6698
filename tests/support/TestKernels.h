#pragma once

#include <inventor_cuda/SoCudaApi.h>

#include <memory>
#include <string_view>

namespace test {

struct Affine {
  float factor;
  double shift;
};

using Handle = std::unique_ptr<SoCudaHandle, decltype(&SoCudaApi::freeHandle)>;

/// A function of TestKernels.cu, which runs on the device of this test run.
Handle testKernel(const char* name);

/// TestKernels.cu as "cubin", "fatbin" or "ptx". It is empty in a build without CUDA.
std::string_view moduleImage(std::string_view form);
/// The compute capability that the cubin is for, as in 90, or 0 for this machine's.
int cubinCapability();

}  // namespace test
