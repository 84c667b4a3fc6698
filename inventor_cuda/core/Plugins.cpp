#include "inventor_cuda/core/Plugins.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/formats/AddedFormats.h"

using namespace inventor_cuda;

namespace {

std::vector<SoCuda::ClassInfo> addedClasses;

}  // namespace

std::vector<SoCuda::ClassInfo> SoCuda::getClasses() {
  std::vector<ClassInfo> classes = libraryClasses();
  classes.insert(classes.end(), addedClasses.begin(), addedClasses.end());
  return classes;
}

void SoCuda::addClass(const ClassInfo& info) {
  if (std::ranges::count(getClasses(), info.type, &ClassInfo::type) > 0) return;
  // An SbName's text is never freed, so the caller may free its own.
  addedClasses.push_back({info.type, SbName(info.summary).getString()});
}

bool SoCuda::addFormat(FileFormat format) {
  return succeeds("SoCuda::addFormat", [&] { inventor_cuda::addFormat(std::move(format)); });
}

bool SoCuda::loadPlugin(const std::string& filename) {
  static std::set<const void*> started;
  return succeeds("SoCuda::loadPlugin", [&] {
    getClasses();
    withPrefix(fmt::format("cannot load the plug-in \"{}\": ", filename), [&] {
      // dlopen() would look for a bare name in the system's folders. The library stays, since Coin never forgets a
      // class.
      void* const library = dlopen((std::filesystem::current_path() / filename).c_str(), RTLD_NOW);
      if (!library) throw Error(dlerror());
      void* const start = dlsym(library, "initInventorCudaPlugin");
      if (!start) throw Error("it does not define initInventorCudaPlugin()");
      if (started.contains(library)) return;
      reinterpret_cast<decltype(&initInventorCudaPlugin)>(start)();
      started.insert(library);
    });
  });
}
