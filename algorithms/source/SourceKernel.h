#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "algorithms/source/Signature.h"
#include "interop/Buffer.h"
#include "interop/HostCompiler.h"
#include "interop/Kernel.h"

namespace inventor_cuda::algorithms::source {

/// In the order of the signature. Each part of a number lies at the start of a word.
struct Call {
  ArrayView result;
  std::vector<ConstArrayView> inputs;
  std::vector<std::uint64_t> numbers;
};

/// A user's source, compiled for one device.
class SourceKernel {
 public:
  /// Throws a SourceError for a mistake in the text.
  SourceKernel(const DeviceProperties& device, const Signature& signature);

  /// Whether the source is the body for one sample. Otherwise it is a __global__ function.
  bool isBody() const { return isBody_; }

  /// A body needs no `shape`. A checked run waits for the device, and throws if an access was out of bounds.
  void run(Stream stream, const Call& call, const LaunchShape& shape);

 private:
  void load(const DeviceProperties& device, const std::string& program);
  void runOnHost(const Dimensions& size) const;
  void launchBody(Stream stream, const Dimensions& size);
  void requireNoFault(Stream stream) const;

  Signature signature_;
  bool isBody_ = true;
  std::shared_ptr<Kernel> kernel_;
  std::optional<HostLibrary> library_;
  void (*onHost_)(const void*, long long, long long, long long, long long) = nullptr;
  std::vector<std::uint64_t> words_;
  Buffer fault_;
};

/// A launch shape with a thread for each sample. A `block` of 0 0 0 is chosen automatically.
LaunchShape shapeCovering(const Dimensions& size, std::array<int, 3> block);

}  // namespace inventor_cuda::algorithms::source
