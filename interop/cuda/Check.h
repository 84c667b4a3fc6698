#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "interop/Error.h"
#include "interop/Faults.h"

namespace inventor_cuda {

/// Whether a call failed. Also clears the runtime's last error, which the next launch would otherwise report again.
inline bool failed(cudaError_t status) noexcept {
  if (status != cudaSuccess) cudaGetLastError();
  return status != cudaSuccess;
}

inline ErrorCode codeOf(cudaError_t status) {
  // These fatal errors have no names in older toolkits: a contained error, leaked tensor memory, a terminated MPS
  // client and an external device's error.
  if (const int number = status; number == 226 || number == 721 || number == 810 || number == 911)
    return ErrorCode::LAUNCH_FAILED;
  switch (status) {
    case cudaErrorMemoryAllocation: return ErrorCode::OUT_OF_MEMORY;
    case cudaErrorCudartUnloading: return ErrorCode::FINISHED;
    case cudaErrorInvalidValue:
    case cudaErrorInvalidPitchValue:
    case cudaErrorInvalidConfiguration:
    case cudaErrorLaunchOutOfResources: return ErrorCode::INVALID_VALUE;
    case cudaErrorInvalidResourceHandle:
    case cudaErrorDeviceUninitialized: return ErrorCode::INVALID_CONTEXT;
    case cudaErrorIllegalAddress:
    case cudaErrorLaunchTimeout:
    case cudaErrorAssert:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalInstruction:
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure: return ErrorCode::LAUNCH_FAILED;
    default: return ErrorCode::DEVICE_FAILURE;
  }
}

inline void check(cudaError_t status, const char* action) {
  if (!failed(status)) return;
  const ErrorCode code = codeOf(status);
  const char* const whose = code == ErrorCode::LAUNCH_FAILED ? " found that an earlier launch had" : "";
  throw Error(std::string(action) + whose + " failed: " + cudaGetErrorString(status) + " (CUDA error " +
                  std::to_string(status) + ')',
              code);
}

/// Call this before every kind of launch, so that tests can inject a failure.
inline void checkLaunchFault() {
  if (faultStrikes(Fault::LAUNCH)) check(cudaErrorUnknown, "a launch");
}

}  // namespace inventor_cuda
