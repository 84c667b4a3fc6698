#include <inventor_cuda/SoCudaContext.h>

#include "inventor_cuda/devices/DeviceFields.h"

SO_CUDA_NODE_SOURCE(SoCudaContext, SoNode)

SoCudaContext::SoCudaContext() : open_(std::make_unique<inventor_cuda::OpenContext>()) {
  SO_NODE_CONSTRUCTOR(SoCudaContext);
  SO_NODE_ADD_FIELD(device, (nullptr));
  SO_NODE_ADD_FIELD(mapHostMemory, (FALSE));
}

SoCudaContext::~SoCudaContext() = default;
