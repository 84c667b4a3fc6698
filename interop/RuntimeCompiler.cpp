#include "interop/RuntimeCompiler.h"

#include "interop/Error.h"
#include "interop/Text.h"

namespace inventor_cuda {

std::string chooseArchitecture(std::span<const int> supported, int capability) {
  int newest = 0;
  for (const int known : supported) {
    if (known <= capability && known > newest) newest = known;
  }
  if (newest == 0)
    throw Error(concat("this NVRTC is too new for a GPU of compute capability ", capability / 10, '.', capability % 10),
                ErrorCode::DEVICE_FAILURE);
  return concat(newest / 10 == capability / 10 ? "sm_" : "compute_", newest);
}

}  // namespace inventor_cuda
