#pragma once

#include <atomic>

namespace inventor_cuda {

/// Steps that a test can make fail, because a healthy machine never shows those paths.
enum class Fault { NONE, ALLOCATE, REGISTER, MAP, LAUNCH };

inline std::atomic<Fault> armedFault{Fault::NONE};

/// How many such steps succeed first.
inline std::atomic<int> stepsBeforeFault{0};

/// Returns true exactly once after `step` has been armed.
inline bool faultStrikes(Fault step) {
  if (armedFault != step || stepsBeforeFault-- > 0) return false;
  stepsBeforeFault = 0;
  return armedFault.compare_exchange_strong(step, Fault::NONE);
}

}  // namespace inventor_cuda
