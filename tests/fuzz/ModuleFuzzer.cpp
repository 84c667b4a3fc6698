// An input is a module's image. It is checked, and never loaded.
#include "interop/Error.h"
#include "interop/Kernel.h"
#include "tests/fuzz/Fuzzer.h"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  inventor_cuda::checkModuleImage(std::string(test::textOf(data, size)));
  return 0;
} catch (const inventor_cuda::Error&) {
  return 0;
}
