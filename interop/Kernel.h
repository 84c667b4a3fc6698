#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "interop/Stream.h"

namespace inventor_cuda {

struct LaunchShape {
  std::array<int, 3> grid{1, 1, 1};
  std::array<int, 3> block{1, 1, 1};
  std::size_t sharedBytes = 0;
};

/// One of the application's functions, ready for one device.
class Kernel {
 public:
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  virtual ~Kernel() = default;

  const std::vector<std::size_t>& parameterBytes() const { return parameterBytes_; }
  /// `arguments` points to a value for each parameter. Any thread may call this.
  virtual void launch(Stream stream, const LaunchShape& shape, void** arguments) = 0;

 protected:
  Kernel() = default;

  std::vector<std::size_t> parameterBytes_;
};

/// A cubin, a fatbin or PTX, loaded on one CUDA device.
class Module {
 public:
  /// The image must have passed checkModuleImage(). Throws an Error that holds the compiler's log.
  static std::shared_ptr<Module> load(int cudaIndex, const std::string& image);

  Module() = default;
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  virtual ~Module() = default;

  /// The linker's names, which are mangled unless the kernels are extern "C".
  virtual std::vector<std::string> kernelNames() = 0;
  /// The returned kernel keeps the module loaded.
  virtual std::shared_ptr<Kernel> kernel(const std::string& name) = 0;
};

/// Throws an Error unless the image is a complete cubin, a complete fatbin, or PTX. The driver is given no size, and
/// would read past the end of a truncated image.
void checkModuleImage(const std::string& image);

}  // namespace inventor_cuda
