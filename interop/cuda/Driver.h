#pragma once

#include <cuda.h>

#include "interop/SharedLibrary.h"

namespace inventor_cuda {

/// What the runtime does not offer. The driver's library is not linked, so that programs start without it.
struct Driver {
  /// Throws if there is no driver.
  static const Driver& get() { return loaded<Driver>(); }

  SharedLibrary library{"libcuda.so.1", "CUDA devices"};
  LIBRARY_FUNCTION(library, cuCtxGetCurrent);
  LIBRARY_FUNCTION(library, cuCtxSetCurrent);
  LIBRARY_FUNCTION(library, cuDeviceGet);
  LIBRARY_FUNCTION(library, cuDevicePrimaryCtxRetain);
  LIBRARY_FUNCTION(library, cuFuncGetAttribute);
  LIBRARY_FUNCTION(library, cuFuncGetName);
  LIBRARY_FUNCTION(library, cuFuncGetParamInfo);
  LIBRARY_FUNCTION(library, cuFuncSetAttribute);
  LIBRARY_FUNCTION(library, cuLaunchKernel);
  LIBRARY_FUNCTION(library, cuModuleEnumerateFunctions);
  LIBRARY_FUNCTION(library, cuModuleGetFunction);
  LIBRARY_FUNCTION(library, cuModuleGetFunctionCount);
  LIBRARY_FUNCTION(library, cuModuleLoadDataEx);
  LIBRARY_FUNCTION(library, cuModuleUnload);
};

}  // namespace inventor_cuda
