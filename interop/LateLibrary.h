#pragma once

#include <dlfcn.h>
#include <fmt/format.h>

#include <atomic>
#include <cstdlib>
#include <type_traits>

#include "interop/Error.h"

namespace inventor_cuda {

/// A library that is loaded when one of its functions is first called, and is never unloaded.
struct LateLibrary {
  const char* soname;
  const char* purpose;  ///< Follows "is needed for" in the error.
};

/// Whether the library's static objects are destroyed, or about to be. The library was loaded late, so they are
/// destroyed before the application's.
template <const LateLibrary& library>
inline std::atomic<bool> hasEnded{false};

/// If loading throws, the next call tries again.
template <const LateLibrary& library>
void* addressIn(const char* symbol) {
  static void* const handle = [] {
    void* const loaded = dlopen(library.soname, RTLD_NOW);
    if (!loaded) {
      throw Error(
          fmt::format("cannot load {}, which is needed for {} ({})", library.soname, library.purpose, dlerror()),
          ErrorCode::DEVICE_FAILURE);
    }
    std::atexit([] { hasEnded<library> = true; });
    return loaded;
  }();
  if (void* const address = dlsym(handle, symbol)) return address;
  throw Error(fmt::format("{} is too old: it has no {}", library.soname, symbol), ErrorCode::DEVICE_FAILURE);
}

/// Looks up a function that the library's header declares, as in LATE(libzip, zip_fread)(file, bytes, count).
#define LATE(library, name) LATE_AS(library, name, decltype(::name))
/// Like LATE, for a function that is undeclared or overloaded. The last argument is its type.
#define LATE_AS(library, name, ...)                                        \
  ([] {                                                                    \
    static void* const address = inventor_cuda::addressIn<library>(#name); \
    return reinterpret_cast<std::add_pointer_t<__VA_ARGS__>>(address);     \
  }())

}  // namespace inventor_cuda
