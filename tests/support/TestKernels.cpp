#include "tests/support/TestKernels.h"

#include "tests/support/Arrays.h"

#ifdef MODULE_FOLDER
#define EMBED(form)                                                                                   \
  asm(".pushsection .rodata\n" #form "Start: .incbin \"" MODULE_FOLDER "/kernels." #form "\"\n" #form \
      "End:\n.popsection");                                                                           \
  extern "C" const char form##Start, form##End
EMBED(cubin);
EMBED(fatbin);
EMBED(ptx);
#endif

namespace test {
namespace {

void transform(const SoCudaApi::Thread& at, float* result, const float* values, Affine affine, int count) {
  const int index = static_cast<int>(at.blockIdx.x * at.blockDim.x + at.threadIdx.x);
  if (index < count) result[index] = static_cast<float>(values[index] * affine.factor + affine.shift);
}

void writePlaces(const SoCudaApi::Thread& at, int* places) {
  const unsigned x = at.blockIdx.x * at.blockDim.x + at.threadIdx.x;
  const unsigned y = at.blockIdx.y * at.blockDim.y + at.threadIdx.y;
  const unsigned z = at.blockIdx.z * at.blockDim.z + at.threadIdx.z;
  places[(z * at.gridDim.y * at.blockDim.y + y) * at.gridDim.x * at.blockDim.x + x] =
      static_cast<int>(10000 * z + 100 * y + x);
}

void writeLate(const SoCudaApi::Thread& at, float* values, float value) { values[at.threadIdx.x] = value; }

}  // namespace

#ifdef MODULE_FOLDER
std::string_view moduleImage(std::string_view form) {
  if (form == "cubin") return {&cubinStart, &cubinEnd};
  return form == "fatbin" ? std::string_view(&fatbinStart, &fatbinEnd) : std::string_view(&ptxStart, &ptxEnd);
}

int cubinCapability() { return static_cast<int>(CUBIN_CAPABILITY); }
#else
std::string_view moduleImage(std::string_view /*form*/) { return {}; }

int cubinCapability() { return 0; }
#endif

Handle testKernel(const char* name) {
  [[maybe_unused]] static const bool isLoaded = [] {
    SoCudaApi::addHostFunction("tests", "transform", transform);
    SoCudaApi::addHostFunction("tests", "writePlaces", writePlaces);
    SoCudaApi::addHostFunction("tests", "writeLate", writeLate);
    if (onGpu()) SoCuda::loadBinaryModule(moduleImage("fatbin").data(), moduleImage("fatbin").size(), "tests");
    return true;
  }();
  return {SoCuda::findFunction("tests", name), SoCudaApi::freeHandle};
}

}  // namespace test
