#include <inventor_cuda/SoCuda.h>

#include <algorithm>
#include <cstdio>

int main() {
  SoCuda::init();
  int best = -1;
  float newest = 0;
  for (int index = 0; index < static_cast<int>(SoCudaDevice::getDevicesCount()); ++index) {
    const float capability = SoCudaDevice::getDevice(index)->getComputingVersion();
    if (capability > newest) best = index;
    newest = std::max(newest, capability);
  }
  const bool useGL = false;
  SoCuda::setDefaultDevice(SoCudaDevice::AUTO, best, useGL);

  auto* chosen = new SoCudaDevice;
  chosen->ref();
  std::printf("chose %s, with %zu MiB free\n", chosen->getDeviceName().getString(), chosen->getAvailableMemory() >> 20);
  chosen->unref();
}
