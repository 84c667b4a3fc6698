// Times each row beside its baseline, on the same device in the same run. The status is 1 if a target is missed.
#include <Inventor/errors/SoDebugError.h>
#include <inventor_cuda/SoCuda.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "tests/benchmark/Report.h"
#include "tests/support/TempFolder.h"

namespace {

void printMessage(const SoError* error, void* /*closure*/) {
  // Coin 4.0.0 looks for a GLX context under EGL too.
  if (error->getDebugString().find("glxglue_isdirect") < 0)
    std::fprintf(stderr, "%s\n", error->getDebugString().getString());
}

void addRows(benchmark::Report& report, bool onCpu) {
  benchmark::addComputeRows(report);
  benchmark::addAlgorithmRows(report);
  benchmark::addAnalysisRows(report);
  benchmark::addFileRows(report);
  if (onCpu) return;
  benchmark::addSourceRows(report);
  benchmark::addFrameRows(report);
  benchmark::addVolumeRows(report);
  benchmark::addMemoryRows(report);
  benchmark::addLargeRows(report);
}

}  // namespace

int main(int argc, char** argv) try {
  bool onCpu = false;
  int soakThousands = 0;
  std::string peerTable;
  std::vector<std::string> filters;
  CLI::App options("Times InventorCuda beside its baselines");
  options.add_flag("--cpu", onCpu, "Time the CPU");
  options.add_option("--peers", peerTable, "A file with what peers.py printed")->check(CLI::ExistingFile);
  options.add_option("--soak", soakThousands, "Time nothing, and look for growth in this many thousand frames");
  options.add_option("rows", filters, "Parts of the names of the rows to time");
  CLI11_PARSE(options, argc, argv);
  SoCuda::init();
  SoDebugError::setHandlerCallback(printMessage, nullptr);
  if (SoCuda::setDefaultDevice(onCpu ? SoCudaDevice::CPU : SoCudaDevice::CUDA) != SoCuda::SO_CUDA_SUCCESS)
    return EXIT_FAILURE;
  std::printf("%s\n\n", SoCuda::getDefaultDevice().name.c_str());

  benchmark::Report report(filters, peerTable.empty() ? "" : test::readFile(peerTable));
  if (soakThousands > 0) {
    benchmark::soak(report, soakThousands);
  } else {
    addRows(report, onCpu);
    if (!report.hasWanted()) throw std::runtime_error("no row has such a name");
  }
  return report.hasMiss() || SoCuda::getCounters().failures > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}
