#include "inventor_cuda/devices/DeviceFields.h"

#include <inventor_cuda/SoCudaDevice.h>

#include <cmath>
#include <map>

#include "interop/HostContext.h"
#include "inventor_cuda/core/FieldChecks.h"

namespace inventor_cuda {

static_assert(SoCudaDevice::CPU == static_cast<int>(DeviceType::CPU));

DeviceChoice toDeviceChoice(int type, int index) { return {static_cast<DeviceType>(type), index}; }

DeviceChoice choiceOf(const SoCudaDevice& node) {
  const DeviceChoice choice = toDeviceChoice(node.type.getValue(), node.index.getValue());
  return choice == DeviceChoice{} ? defaultChoice() : choice;
}

DeviceProperties deviceFor(const DeviceChoice& choice, const ContextOptions& options) {
  if (choice.type == DeviceType::CPU) return hostContext()->device();
  const std::vector<DeviceProperties>& devices = cudaDevices().devices;
  if (choice.index >= 0 && choice.index < std::ssize(devices)) return devices[choice.index];
  return openContext(choice, options)->device();
}

SoCudaContext& OpenContext::nodeForDefault(const std::shared_ptr<Context>& context) {
  static constinit std::mutex mutex;
  static auto& nodes = *new std::map<const Context*, SoCudaContext*>;
  const std::scoped_lock lock(mutex);
  SoCudaContext*& node = nodes[context.get()];
  if (node) return *node;
  requireSceneThread("the first use of the default context's node");
  node = new SoCudaContext;
  node->ref();
  of(*node)->context_ = context;
  of(*node)->isFixed_ = of(*node)->isDefault_ = true;
  return *node;
}

void OpenContext::readSettings(const SoCudaContext& node) {
  Settings settings{.options = {.mapHostMemory = node.mapHostMemory.getValue() != FALSE}};
  try {
    if (const auto* device = settingsIn<SoCudaDevice>(node.device)) {
      settings.choice = toDeviceChoice(device->type.getValue(), device->index.getValue());
      settings.options.shareWithGl = device->useGL.getValue() != FALSE;
    }
  } catch (const Error& error) {
    settings.mistake = errorOf(error, &node).detail();
  }
  std::unique_lock lock(mutex_);
  const bool isRefused = isFixed_ && settings != wanted_ && settings != opened_;
  wanted_ = settings;
  lock.unlock();
  if (isRefused)
    postError(describe(node), "it has been bound, so it keeps its device and its settings; make a new context");
}

std::shared_ptr<Context> OpenContext::open() {
  const std::scoped_lock lock(mutex_);
  if (context_ && (isFixed_ || wanted_ == opened_)) return context_;
  if (!wanted_.mistake.empty()) throw Error(wanted_.mistake, ErrorCode::INVALID_CONTEXT);
  context_ = openContext(wanted_.choice == DeviceChoice{} ? defaultChoice() : wanted_.choice, wanted_.options);
  opened_ = wanted_;
  return context_;
}

std::shared_ptr<Context> OpenContext::fix() {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Context> context = open();
  isFixed_ = true;
  return context;
}

std::shared_ptr<Context> contextIn(const SoSFNode& field) {
  const SoCudaContext& node = *settingsIn<SoCudaContext>(field);
  OpenContext::of(node)->readSettings(node);
  std::shared_ptr<Context> context = blaming(field, [&] { return OpenContext::of(node)->open(); });
  context->memoryLimit =
      static_cast<std::size_t>(std::ceil(static_cast<double>(node.memoryLimit.getValue()) * (1 << 20)));
  return context;
}

std::shared_ptr<Context> contextOf(const SoCudaContext& node) {
  if (isSceneThread()) OpenContext::of(node)->readSettings(node);
  return OpenContext::of(node)->open();
}

std::shared_ptr<Context> currentContext() {
  const std::shared_ptr<Context> bound = boundContext();
  return bound ? bound : defaultContext();
}

}  // namespace inventor_cuda
