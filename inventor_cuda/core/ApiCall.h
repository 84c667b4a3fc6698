#pragma once

#include <inventor_cuda/SoCuda.h>

#include <exception>
#include <string>

/// Turns exceptions into an SoCudaError at the boundary of the public calls. Any thread may use these functions.
namespace inventor_cuda {

enum class Phase { NOT_INITIALIZED, RUNNING, FINISHED };
void setPhase(Phase next);
Phase currentPhase();
void requireRunning();

struct LastError {
  SoCuda::SoCudaError value = SoCuda::SO_CUDA_SUCCESS;
  std::string message;
};
LastError& lastErrorOfThisThread();

/// Keeps the failure as this thread's last error, and has the scene's thread post it.
SoCuda::SoCudaError reportFailure(const char* call, const std::exception& error);

/// For a call that releases something, and so must work after SoCuda::finish() too.
template <class Action>
SoCuda::SoCudaError releasingCall(const char* call, const Action& action) {
  try {
    action();
    return SoCuda::SO_CUDA_SUCCESS;
  } catch (const std::exception& error) {
    return reportFailure(call, error);
  }
}

template <class Action>
SoCuda::SoCudaError apiCall(const char* call, const Action& action) {
  return releasingCall(call, [&] {
    requireRunning();
    action();
  });
}

/// For a call that returns a value, which is zero, null or empty after a failure.
template <class Action>
auto apiQuery(const char* call, const Action& action) {
  decltype(action()) result{};
  apiCall(call, [&] { result = action(); });
  return result;
}

template <class Object>
Object& required(Object* object, const char* what) {
  if (!object) throw Error(std::string(what) + " is null");
  return *object;
}

}  // namespace inventor_cuda
