#pragma once

#include <inventor_cuda/SoCudaNode.h>

#include "inventor_cuda/python/Lease.h"

/// An array that a Python object reads box by box, with its method read(origin, size, address).
class SoCudaLazyArray : public SoCudaNode, public inventor_cuda::python::Leased {
  SO_NODE_HEADER(SoCudaLazyArray);

 public:
  static void initClass();
  SoCudaLazyArray();

  void show(PyObject* source, const inventor_cuda::Layout& layout);

 protected:
  ~SoCudaLazyArray() override = default;
  void compute(Evaluation& run) const override;
  bool readsOutsideData() const override { return true; }

 private:
  std::shared_ptr<inventor_cuda::python::Lease> source_;
  inventor_cuda::Layout layout_;
  inventor_cuda::dataflow::Key identity_ = inventor_cuda::dataflow::Key::unique();
};
