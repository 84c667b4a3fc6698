#include <inventor_cuda/SoCuda.h>

#include "interop/HostContext.h"
#include "interop/Tally.h"
#include "inventor_cuda/core/HeldEngines.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/devices/DeviceFields.h"
#include "inventor_cuda/formats/ArrayFile.h"

using namespace inventor_cuda;

void SoCuda::init() { getClasses(); }

const char* SoCuda::getVersion() { return INVENTOR_CUDA_VERSION; }

bool SoCuda::isAvailable() { return !cudaDevices().devices.empty(); }

std::string SoCuda::getUnavailableReason() { return cudaDevices().problem; }

std::vector<DeviceProperties> SoCuda::getDevices() {
  std::vector<DeviceProperties> devices = cudaDevices().devices;
  devices.push_back(hostContext()->device());
  return devices;
}

bool SoCuda::setDefaultDevice(SoCudaDevice::Type type, int index) {
  return succeeds("SoCuda::setDefaultDevice", [&] { setDefaultChoice(toDeviceChoice(type, index)); });
}

DeviceProperties SoCuda::getDefaultDevice() { return defaultContext()->device(); }

Counters SoCuda::getCounters() { return readCounters(); }

bool SoCuda::writeArray(const std::string& filename, const ConstArrayView& array) {
  return succeeds("SoCuda::writeArray", [&] { writeArrayFile(filename, array); });
}

SoCuda::EngineHold::EngineHold() { beginEngineHold(); }

SoCuda::EngineHold::~EngineHold() { endEngineHold(); }
