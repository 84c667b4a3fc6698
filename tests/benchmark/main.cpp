// Times each row beside its baseline, on the same device in the same run. The status is 1 if a target is missed.
#include <Inventor/errors/SoDebugError.h>
#include <inventor_cuda/SoCuda.h>

#include <cstdio>
#include <cstdlib>
#include <exception>

#include "tests/benchmark/Report.h"

namespace {

void printMessage(const SoError* error, void* /*closure*/) {
  // Coin 4.0.0 looks for a GLX context under EGL too.
  if (error->getDebugString().find("glxglue_isdirect") < 0)
    std::fprintf(stderr, "%s\n", error->getDebugString().getString());
}

}  // namespace

int main(int argc, char** argv) try {
  const bool onCpu = argc > 1 && std::string(argv[1]) == "--cpu";
  const int filter = onCpu ? 2 : 1;
  if (argc > filter + 1 || (argc > filter && argv[filter][0] == '-')) {
    std::fputs("usage: inventor_cuda_benchmark [--cpu] [PART-OF-A-ROW'S-NAME]\n", stderr);
    return 2;
  }
  setenv("COIN_EGL", "1", 0);
  SoCuda::init();
  SoDebugError::setHandlerCallback(printMessage, nullptr);
  if (SoCuda::setDefaultDevice(onCpu ? SoCudaDevice::CPU : SoCudaDevice::CUDA) != SoCuda::SO_CUDA_SUCCESS)
    return EXIT_FAILURE;
  std::printf("%s\n\n", SoCuda::getDefaultDevice().name.c_str());

  benchmark::Report report(argc > filter ? argv[filter] : "");
  benchmark::addComputeRows(report);
  benchmark::addFileRows(report);
  if (!onCpu) benchmark::addFrameRows(report);
  return report.hasMiss() || SoCuda::getCounters().failures > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}
