#pragma once

#include <inventor_cuda/SoCudaKernel.h>

namespace test {

/// Lets every kernel run while it lives.
class Trust {
 public:
  Trust() { SoCudaKernel::setAllTrusted(true); }
  Trust(const Trust&) = delete;
  Trust& operator=(const Trust&) = delete;
  ~Trust() { SoCudaKernel::setAllTrusted(false); }
};

}  // namespace test
