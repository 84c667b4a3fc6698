#include <Inventor/C/glue/dl.h>
#include <Inventor/SoType.h>
#include <dlfcn.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaKernel.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/Messages.h>
#include <inventor_cuda/toolkit/scene/SceneFile.h>
#include <inventor_cuda/toolkit/scene/TextureFiles.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <iostream>

#include "Examples.h"
#include "Options.h"
#include "Toolkit.h"
#include "WindowModule.h"
#include "commands/Commands.h"

namespace {

using namespace viewer;

constexpr int usageStatus = 2;

void execute(const Options& options) {
  initClasses();
  // A window can open other files, which the user has not vouched for.
  if (options.trustsSource && options.command != Options::Command::VIEW) SoCudaKernel::setAllTrusted(true);
  SoCuda::setMemoryLimit(options.memoryLimit);
  SoCuda::setKeepsIntermediates(options.command != Options::Command::RUN);
  routeCoinMessages(printMessage);
  readTexturesThroughOurFormats();
  if (!std::ranges::all_of(options.plugins, SoCuda::loadPlugin)) throw ReportedFailure();
  const bool hasDevice = SoCuda::setDefaultDevice(options.deviceType, options.deviceIndex) == SoCuda::SO_CUDA_SUCCESS;
  // `devices` must work without a device, since its list helps to find the cause.
  if (!hasDevice && options.command != Options::Command::DEVICES) throw ReportedFailure();

  switch (options.command) {
    case Options::Command::VIEW: return executeInWindowModule(options);
    case Options::Command::RENDER: return render(options);
    case Options::Command::RUN: return run(options);
    case Options::Command::INFO: return info(options);
    case Options::Command::DEVICES: return listDevices(options);
    case Options::Command::NODES: return listNodes(options);
    case Options::Command::EXAMPLES: return listExamples();
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (const std::optional<Options> options = parseCommandLine({argv + 1, argv + argc})) execute(*options);
    if (!std::cout.flush()) throw Failure("cannot write to standard output");
    return anythingFailed() ? EXIT_FAILURE : EXIT_SUCCESS;
  } catch (const UsageError& error) {
    printMessage(std::string(error.what()) +
                 "\nRun ivcuda --help for the commands, or ivcuda COMMAND --help for their options.");
    return usageStatus;
  } catch (const ReportedFailure&) {
    return EXIT_FAILURE;
  } catch (const std::exception& error) {
    printMessage(std::string("error: ") + error.what());
    return EXIT_FAILURE;
  }
}

/// Replaces Coin's function, so that a class name in a scene cannot load a library. Coin's own switch for that,
/// COIN_NO_SOTYPE_DYNLOAD, makes a build with assertions abort at every unknown name.
cc_libhandle cc_dl_open(const char* filename) {
  Dl_info caller{};
  if (filename && dladdr(__builtin_return_address(0), &caller) != 0 &&
      caller.dli_saddr == reinterpret_cast<void*>(&SoType::fromName))
    return nullptr;
  return reinterpret_cast<decltype(&cc_dl_open)>(dlsym(RTLD_NEXT, "cc_dl_open"))(filename);
}
