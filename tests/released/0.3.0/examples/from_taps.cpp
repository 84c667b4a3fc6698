#include <inventor_cuda/SoCpuBufferObject.h>
#include <inventor_cuda/SoCudaGuards.h>

#include <cstdio>

#include "load_kernels.h"

int main(int argc, char** argv) {
  if (SoCuda::init(argc, argv) != SoCuda::SO_CUDA_SUCCESS) return 2;
  loadKernels();

  auto* context = new SoCudaContext;
  context->mapHostMemory = TRUE;
  auto* samples = new SoCpuBufferObject;
  samples->ref();
  samples->context = context;
  samples->pinned = TRUE;
  samples->values = 2;

  SoCudaHandle* scale = SoCuda::findFunction("kernels", "scale");
  SoCudaApi::setParameters(scale, samples, 3.0F, 1);
  {
    const SoCudaContextLock bound(context);
    SoCudaApi::launch(scale, 1);
    const SoCuda::SoCudaError error = SoCuda::checkError("scaling");
    const SoCudaBufferLock lock(samples, SoBufferObject::READ_ONLY);
    if (lock) std::printf("scaled: %g\n%s\n", *lock.getPointer<float>(), SoCuda::getErrorString(error));
  }
  SoCudaApi::freeHandle(scale);
  samples->unref();
}
