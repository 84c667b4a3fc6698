#include "WindowModule.h"

#include <dlfcn.h>
#include <inventor_cuda/toolkit/Failure.h>

#include <filesystem>

#include "Toolkit.h"

namespace viewer {

void executeInWindowModule(const Options& options) {
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe");
  void* const module = dlopen((program.parent_path() / WINDOW_MODULE_FROM_PROGRAM).c_str(), RTLD_NOW);
  void* const entry = module ? dlsym(module, "executeWindowCommand") : nullptr;
  if (!entry) throw Failure(std::string("cannot open a window: ") + dlerror());
  reinterpret_cast<decltype(&executeWindowCommand)>(entry)(options);
}

}  // namespace viewer
