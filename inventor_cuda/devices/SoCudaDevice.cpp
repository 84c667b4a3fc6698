#include <inventor_cuda/Fields.h>
#include <inventor_cuda/SoCudaDevice.h>

SO_CUDA_NODE_SOURCE(SoCudaDevice, SoNode)

SoCudaDevice::SoCudaDevice() {
  SO_NODE_CONSTRUCTOR(SoCudaDevice);
  SO_NODE_ADD_FIELD(type, (AUTO));
  SO_NODE_ADD_FIELD(index, (-1));
  SO_NODE_ADD_FIELD(useGL, (TRUE));
  inventor_cuda::defineEnum(type, {"AUTO", "CUDA", "CPU"});
}
