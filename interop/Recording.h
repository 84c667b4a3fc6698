#pragma once

#include "interop/Stream.h"

namespace inventor_cuda {

/// Launches that can be queued again as one, which costs far less than making each.
class Recording {
 public:
  Recording() = default;
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  virtual ~Recording() = default;

  /// Their arguments and addresses are those of the time of recording.
  virtual void replay(Stream stream) = 0;
};

}  // namespace inventor_cuda
