#include <inventor_cuda/SoCudaBufferObject.h>

SO_CUDA_NODE_SOURCE(SoCudaBufferObject, SoBufferObject)

SoCudaBufferObject::SoCudaBufferObject() { SO_NODE_CONSTRUCTOR(SoCudaBufferObject); }
