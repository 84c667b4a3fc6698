#include <inventor_cuda/Fields.h>
#include <inventor_cuda/SoCudaDevice.h>

#include <map>

#include "inventor_cuda/core/ApiCall.h"
#include "inventor_cuda/devices/DeviceFields.h"

using namespace inventor_cuda;

namespace {

SoCudaDevice* sharedNode(int index) {
  requireSceneThread("getting a device's node");
  static auto& nodes = *new std::map<int, SoCudaDevice*>;
  SoCudaDevice*& node = nodes[index];
  if (!node) {
    node = new SoCudaDevice;
    node->ref();
    node->type = SoCudaDevice::CUDA;
    node->index = index;
  }
  return node;
}

ContextOptions optionsOf(const SoCudaDevice& node) { return {.shareWithGl = node.useGL.getValue() != FALSE}; }

SbVec3i32 toVector(const std::array<int, 3>& size) { return {size[0], size[1], size[2]}; }

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaDevice, SoNode)

SoCudaDevice::SoCudaDevice() {
  SO_NODE_CONSTRUCTOR(SoCudaDevice);
  SO_CUDA_ADD_FIELD(type, (AUTO), "AUTO is the program's default device");
  SO_CUDA_ADD_FIELD(index, (-1), "A CUDA device; -1 is the GPU that drives OpenGL, or else the first usable one");
  SO_CUDA_ADD_FIELD(useGL, (TRUE),
                    "If FALSE, OpenGL plays no part in the choice, and results reach it through host memory");
  defineEnum(type, {"AUTO", "CUDA", "CPU"});
}

unsigned SoCudaDevice::getDevicesCount() { return static_cast<unsigned>(cudaDevices().devices.size()); }

SoCudaDevice* SoCudaDevice::getDevice(int cudaIndex) {
  return apiQuery("SoCudaDevice::getDevice",
                  [&] { return sharedNode(deviceFor({DeviceType::CUDA, cudaIndex}, {}).cudaIndex); });
}

SoCudaDevice* SoCudaDevice::findFirstAvailableDevice() {
  return apiQuery("SoCudaDevice::findFirstAvailableDevice", [] {
    const DeviceProperties found = deviceFor({}, {.shareWithGl = false});
    return found.isCuda() ? sharedNode(found.cudaIndex) : nullptr;
  });
}

SoCudaDevice* SoCudaDevice::findGLDevice() {
  return apiQuery("SoCudaDevice::findGLDevice", [] {
    const std::optional<int> found = getDevicesCount() > 0 ? cudaDeviceOfGlContext() : std::nullopt;
    return found ? sharedNode(*found) : nullptr;
  });
}

DeviceProperties SoCudaDevice::getProperties() const {
  return apiQuery("SoCudaDevice::getProperties", [&] { return deviceFor(choiceOf(*this), optionsOf(*this)); });
}

std::size_t SoCudaDevice::getAvailableMemory() const {
  return apiQuery("SoCudaDevice::getAvailableMemory",
                  [&] { return openContext(choiceOf(*this), optionsOf(*this))->freeMemory(); });
}

int SoCudaDevice::getAttribute(int attribute) const {
  return apiQuery("SoCudaDevice::getAttribute", [&] {
    const DeviceProperties device = deviceFor(choiceOf(*this), optionsOf(*this));
    if (!device.isCuda()) throw Error("the CPU has no CUDA attributes", ErrorCode::NO_DEVICE);
    return cudaAttribute(device.cudaIndex, attribute);
  });
}

float SoCudaDevice::getComputingVersion() const {
  const DeviceProperties device = getProperties();
  return static_cast<float>(10 * device.computeMajor + device.computeMinor) / 10;
}

SbVec3i32 SoCudaDevice::getMaxGridSize() const { return toVector(getProperties().maxGridSize); }

SbVec3i32 SoCudaDevice::getMaxBlockSize() const { return toVector(getProperties().maxBlockSize); }
