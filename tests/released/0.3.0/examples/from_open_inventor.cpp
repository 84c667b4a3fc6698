#include <Inventor/cuda/SoCuda.h>
#include <Inventor/cuda/SoCudaApi.h>
#include <Inventor/devices/SoCpuBufferObject.h>
#include <Inventor/devices/SoCudaBufferObject.h>
#include <Inventor/devices/SoCudaContext.h>
#include <Inventor/devices/SoCudaDevice.h>

#include <array>
#include <cstdio>

#include "load_kernels.h"

int main() {
  SoCuda::init();
  loadKernels();
  std::array<float, 4> values{1, 2, 3, 4};

  auto* context = new SoCudaContext(SoCudaDevice::findFirstAvailableDevice());
  context->ref();
  context->bind();
  auto* host = new SoCpuBufferObject(values.data(), sizeof(values));
  auto* device = new SoCudaBufferObject;
  host->ref();
  device->ref();

  host->map(device, SoBufferObject::READ_WRITE);
  SoCudaHandle* scale = SoCuda::findFunction("kernels", "scale");
  SoCudaApi::resetParameters(scale);
  SoCudaApi::setParameter(scale, device);
  SoCudaApi::setParameter(scale, 2.0F);
  SoCudaApi::setParameter(scale, 4);
  SoCudaApi::setBlockShape(scale, 4, 1, 1);
  SoCudaApi::launch(scale, 1, 1);
  SoCudaApi::freeHandle(scale);
  host->unmap(device);
  std::printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);

  device->unref();
  host->unref();
  context->unbind();
  context->unref();
  SoCuda::finish();
}
