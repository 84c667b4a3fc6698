#include "inventor_cuda/devices/DeviceFields.h"

#include <inventor_cuda/SoCudaDevice.h>

#include "inventor_cuda/core/NodeFields.h"

namespace inventor_cuda {

static_assert(SoCudaDevice::CPU == static_cast<int>(DeviceType::CPU));

DeviceChoice toDeviceChoice(int type, int index) { return {static_cast<DeviceType>(type), index}; }

std::shared_ptr<Context> OpenContext::of(SoCudaContext& node) {
  const auto* device = settingsIn<SoCudaDevice>(node.device);
  const DeviceChoice choice =
      device ? toDeviceChoice(device->type.getValue(), device->index.getValue()) : DeviceChoice{};
  const ContextOptions options{.shareWithGl = !device || device->useGL.getValue(),
                               .mapHostMemory = node.mapHostMemory.getValue() != FALSE};
  OpenContext& open = *node.open_;
  if (!open.context_ || choice != open.choice_ || options != open.options_) {
    open.context_ =
        blaming(node.device, [&] { return openContext(choice == DeviceChoice{} ? defaultChoice() : choice, options); });
    open.choice_ = choice;
    open.options_ = options;
  }
  return open.context_;
}

std::shared_ptr<Context> contextIn(const SoSFNode& field) { return OpenContext::of(*settingsIn<SoCudaContext>(field)); }

}  // namespace inventor_cuda
