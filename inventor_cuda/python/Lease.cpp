#include "inventor_cuda/python/Lease.h"

#include <mutex>
#include <utility>

namespace inventor_cuda::python {
namespace {

constinit std::mutex endedMutex;
constinit std::vector<std::function<void()>> ended;

/// DLPack 1's DLManagedTensorVersioned, which NumPy uses for read-only arrays. Debian 12's header lacks it.
struct VersionedTensor {
  std::uint32_t major;
  std::uint32_t minor;
  void* manager;
  void (*deleter)(VersionedTensor*);
  std::uint64_t flags;
  DLTensor tensor;
};

template <class Managed>
std::function<void()> consume(PyObject* capsule, const char* usedName, Managed* managed) {
  PyCapsule_SetName(capsule, usedName);
  return [managed] {
    if (managed->deleter) managed->deleter(managed);
  };
}

}  // namespace

Lease::Lease(PyObject* capsule, PyObject* source) : source_(shared(source)) {
  if (PyCapsule_IsValid(capsule, "dltensor") != 0) {
    auto* managed = static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule, "dltensor"));
    tensor_ = &managed->dl_tensor;
    giveBack_ = consume(capsule, "used_dltensor", managed);
    return;
  }
  auto* managed = static_cast<VersionedTensor*>(PyCapsule_GetPointer(capsule, "dltensor_versioned"));
  if (!managed) throw PythonFailure();
  if (managed->major != 1)
    throw WrongType("its DLPack has the version " + std::to_string(managed->major) + ", and not 1");
  tensor_ = &managed->tensor;
  giveBack_ = consume(capsule, "used_dltensor_versioned", managed);
}

Lease::~Lease() {
  // A host's scene can outlive the interpreter.
  PyObject* const source = source_.release();
  if (Py_IsInitialized() == 0) return;
  const std::scoped_lock lock(endedMutex);
  ended.emplace_back([giveBack = std::move(giveBack_), source] {
    giveBack();
    Py_DecRef(source);
  });
  if (ended.size() == 1) Py_AddPendingCall([](void* /*closure*/) { return giveBackEnded(), 0; }, nullptr);
}

void Lease::giveBackEnded() {
  std::unique_lock lock(endedMutex);
  const std::vector<std::function<void()>> due = std::exchange(ended, {});
  lock.unlock();
  for (const std::function<void()>& giveBack : due) giveBack();
}

}  // namespace inventor_cuda::python
