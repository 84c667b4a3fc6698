#pragma once

#include <dlfcn.h>

#include <atomic>
#include <cstdlib>
#include <string>
#include <utility>

#include "interop/Error.h"

namespace inventor_cuda {

/// A library that is loaded when it is needed, and stays.
class SharedLibrary {
 public:
  /// `purpose` follows "is needed for" in the error.
  SharedLibrary(std::string name, const char* purpose)
      : name_(std::move(name)), handle_(dlopen(name_.c_str(), RTLD_NOW)) {
    if (handle_) return;
    const std::string cause = dlerror();
    throw Error("cannot load " + name_ + ", which is needed for " + purpose + " (" + cause + ')',
                ErrorCode::DEVICE_FAILURE);
  }

  template <class Function>
  Function* find(const char* symbol) const {
    void* const address = dlsym(handle_, symbol);
    if (!address) throw Error(name_ + " is too old: it has no " + symbol, ErrorCode::DEVICE_FAILURE);
    return reinterpret_cast<Function*>(address);
  }

 private:
  std::string name_;
  void* handle_;
};

/// Declares a member that points to the function of the same name.
#define LIBRARY_FUNCTION(library, name) decltype(&::name) name = library.find<decltype(::name)>(#name)

/// Whether the library's own statics are gone, or about to go. Having been loaded late, they go before the
/// application's.
template <class Functions>
inline std::atomic<bool> hasEnded{false};

/// The one instance of a struct of a SharedLibrary and its functions. If loading throws, the next call tries again.
/// It is never destroyed, since other destructors call it.
template <class Functions>
const Functions& loaded() {
  static const auto* const functions = [] {
    const auto* const made = new Functions;
    std::atexit([] { hasEnded<Functions> = true; });
    return made;
  }();
  return *functions;
}

}  // namespace inventor_cuda
