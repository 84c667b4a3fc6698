#pragma once

#include <dlpack/dlpack.h>

#include "inventor_cuda/python/Binding.h"

namespace inventor_cuda::python {

/// Another library's array, taken over from a DLPack capsule. Any thread may destroy it.
class Lease {
 public:
  /// `source` is the object that gave the capsule.
  Lease(PyObject* capsule, PyObject* source);
  /// For a lazy array, which has no tensor.
  explicit Lease(PyObject* source) : giveBack_([] {}), source_(shared(source)) {}
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  /// Releases the arrays of destroyed leases. A lease may be destroyed inside Coin, where no Python code may run, so
  /// the release waits for this call or for a pending call of the interpreter.
  static void giveBackEnded();

  const DLTensor& tensor() const { return *tensor_; }
  PyObject* source() const { return source_.get(); }

 private:
  const DLTensor* tensor_ = nullptr;
  std::function<void()> giveBack_;
  Object source_;
};

/// A buffer node that remembers whose memory it uses. To Coin and in a file it looks like its base class.
struct Leased {
  std::weak_ptr<Lease> lease;
};
template <class Buffer>
struct LeasedBuffer final : Buffer, Leased {};

inline std::shared_ptr<Lease> leaseOf(const SoFieldContainer& object) {
  const auto* leased = dynamic_cast<const Leased*>(&object);
  return leased ? leased->lease.lock() : nullptr;
}

}  // namespace inventor_cuda::python
