#include <inventor_cuda/SoCudaContext.h>

#include <list>

#include "interop/DeviceScope.h"
#include "inventor_cuda/core/ApiCall.h"
#include "inventor_cuda/devices/DeviceFields.h"
#include "inventor_cuda/devices/Streams.h"

using namespace inventor_cuda;

namespace {

/// Lives from a bind() to its unbind(), or to the thread's end.
class Binding {
 public:
  explicit Binding(SoCudaContext& bound)
      : node(&bound),
        context(OpenContext::of(bound)->fix()),
        open_(OpenContext::of(bound)),
        scope_(context->device().cudaIndex) {
    open_->holds.add();
    context->binding().lock();
  }
  Binding(const Binding&) = delete;
  Binding& operator=(const Binding&) = delete;
  ~Binding() {
    context->binding().unlock();
    open_->holds.drop();
  }

  SoCudaContext* node;
  std::shared_ptr<Context> context;

 private:
  std::shared_ptr<OpenContext> open_;
  DeviceScope scope_;
};

thread_local std::list<Binding> bindings;

}  // namespace

std::shared_ptr<Context> inventor_cuda::boundContext() { return bindings.empty() ? nullptr : bindings.back().context; }

SO_CUDA_NODE_SOURCE(SoCudaContext, SoNode)

SoCudaContext::SoCudaContext() : open_(std::make_shared<OpenContext>()) {
  SO_NODE_CONSTRUCTOR(SoCudaContext);
  SO_CUDA_ADD_FIELD(device, (nullptr), "An SoCudaDevice; if empty, the default device");
  SO_CUDA_ADD_FIELD(mapHostMemory, (FALSE), "Lets kernels and nodes use the context's pinned host buffers in place");
  SO_CUDA_ADD_FIELD(memoryLimit, (0),
                    "The MiB that we may hold on the device while its nodes compute; with 0 the common limit holds",
                    .range = {{0, 1e12}});
}

SoCudaContext::SoCudaContext(SoCudaDevice* onDevice) : SoCudaContext() {
  if (onDevice) device = onDevice;
}

SoCudaContext::~SoCudaContext() = default;

void SoCudaContext::destroy() {
  if (!open_->holds.keep(*this)) SoNode::destroy();
}

void SoCudaContext::notify(SoNotList* list) {
  open_->readSettings(*this);
  SoNode::notify(list);
}

SoCuda::SoCudaError SoCudaContext::bind() {
  return apiCall("SoCudaContext::bind", [&] {
    contextOf(*this);
    bindings.emplace_back(*this);
  });
}

// NOLINTNEXTLINE(readability-make-member-function-const): it may delete the node.
SoCuda::SoCudaError SoCudaContext::unbind() {
  return releasingCall("SoCudaContext::unbind", [&] {
    if (!isCurrent()) throw Error("this is not the context that this thread bound last", ErrorCode::INVALID_CONTEXT);
    bindings.pop_back();
  });
}

bool SoCudaContext::isCompatible(const SoCudaContext* other) const {
  return other && apiQuery("SoCudaContext::isCompatible", [&] { return contextOf(*this) == contextOf(*other); });
}

SoCudaContext* SoCudaContext::getCurrent() { return bindings.empty() ? nullptr : bindings.back().node; }

SoCudaContext* SoCudaContext::getDefault() {
  return apiQuery("SoCudaContext::getDefault", [] { return &OpenContext::nodeForDefault(defaultContext()); });
}

SoCudaStream SoCudaContext::getStream() const {
  SoCudaStream stream = Streams::failed();
  apiCall("SoCudaContext::getStream", [&] { stream = contextOf(*this)->stream(); });
  return stream;
}

DeviceProperties SoCudaContext::getProperties() const {
  return apiQuery("SoCudaContext::getProperties", [&] { return contextOf(*this)->device(); });
}
