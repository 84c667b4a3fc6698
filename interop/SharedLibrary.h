#pragma once

#include <dlfcn.h>

#include <string>
#include <utility>

#include "interop/Error.h"

namespace inventor_cuda {

/// A library that is loaded when it is needed, and stays.
class SharedLibrary {
 public:
  explicit SharedLibrary(std::string name) : name_(std::move(name)), handle_(dlopen(name_.c_str(), RTLD_NOW)) {
    if (!handle_) throw Error(std::string("cannot load ") + dlerror(), ErrorCode::DEVICE_FAILURE);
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

}  // namespace inventor_cuda
