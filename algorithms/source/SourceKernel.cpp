#include "algorithms/source/SourceKernel.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <climits>

#include "algorithms/source/Diagnosis.h"
#include "algorithms/source/Prelude.h"
#include "algorithms/source/Wrapping.h"
#include "interop/CodeCache.h"
#include "interop/RuntimeCompiler.h"
#include "interop/Watch.h"

namespace inventor_cuda::algorithms::source {

LaunchShape shapeCovering(const Dimensions& size, std::array<int, 3> block) {
  if (block == std::array{0, 0, 0}) {
    constexpr int threads = 256;
    const auto width =
        static_cast<int>(std::bit_ceil<std::uint64_t>(std::min<std::int64_t>(size[0], size[1] >= 4 ? 64 : threads)));
    block = {width, size[1] > 1 ? threads / width : 1, 1};
  }
  LaunchShape shape{.block = block};
  for (int axis = 0; axis < 3; ++axis)
    shape.grid[axis] =
        static_cast<int>(std::min<std::int64_t>(divideRoundingUp<std::int64_t>(size[axis], block[axis]), INT_MAX));
  return shape;
}

SourceKernel::SourceKernel(const DeviceProperties& device, const Signature& signature) : signature_(signature) {
  const Outline outline = outlineOf(signature.text);
  isBody_ = outline.functions.empty();
  const std::string program = isBody_ ? wrapBody(signature, outline) : wrapFunction(signature, outline);
  if (!isBody_ && !device.isCuda())
    throw Error("a __global__ function needs a GPU; only a body that works out one sample runs on the CPU",
                ErrorCode::NO_DEVICE);
  try {
    load(device, program);
  } catch (const Error& error) {
    const std::optional<SourceError> mistake =
        error.code() == ErrorCode::MODULE_LOAD ? firstErrorIn(error.what(), signature.text) : std::nullopt;
    if (mistake) throw isBody_ ? withRemedy(*mistake, signature) : SourceError(*mistake);
    throw;
  }
}

void SourceKernel::load(const DeviceProperties& device, const std::string& program) {
  if (!device.isCuda()) {
    onHost_ = reinterpret_cast<decltype(onHost_)>(library_.emplace(program).find(entryName));
    return;
  }
  const std::string image =
      cachedCode(compilerIdentity(device) + '\n' + program, [&] { return compileFor(device, program, "prelude"); });
  kernel_ = Module::load(device.cudaIndex, image)->kernel(entryName);
}

void SourceKernel::run(Stream stream, const Call& call, const LaunchShape& shape) {
  if (signature_.isChecked) {
    const Fault none{};
    stream.upload(fault_.reserve(stream.context(), sizeof(none)), &none, sizeof(none));
  }
  words_.assign(1, reinterpret_cast<std::uintptr_t>(fault_.data()));
  const auto addArray = [&](const ConstArrayView& array) {
    words_.push_back(reinterpret_cast<std::uintptr_t>(array.data));
    words_.insert(words_.end(), array.layout.dimensions.begin(), array.layout.dimensions.end());
  };
  addArray(call.result);
  std::ranges::for_each(call.inputs, addArray);
  words_.insert(words_.end(), call.numbers.begin(), call.numbers.end());

  if (onHost_) {
    runOnHost(call.result.layout.dimensions);
  } else if (isBody_) {
    launchBody(stream, call.result.layout.dimensions);
  } else {
    std::array<void*, 1> parameters{words_.data()};
    kernel_->launch(stream, shape, parameters.data());
  }
  if (signature_.isChecked) requireNoFault(stream);
}

void SourceKernel::runOnHost(const Dimensions& size) const {
  constexpr std::int64_t spanLength = 256;
  const std::int64_t spansPerRow = divideRoundingUp(size[0], spanLength);
  // Samples may differ widely in their cost.
  const StopCheck isStopped;
#pragma omp parallel for schedule(guided) if (size[0] * size[1] * size[2] > spanLength)
  for (std::int64_t span = 0; span < spansPerRow * size[1] * size[2]; ++span) {
    if (isStopped()) continue;
    const std::int64_t row = span / spansPerRow;
    const std::int64_t first = span % spansPerRow * spanLength;
    onHost_(words_.data(), first, std::min(first + spanLength, size[0]), row % size[1], row / size[1]);
  }
}

void SourceKernel::launchBody(Stream stream, const Dimensions& size) {
  constexpr int mostBlocks = 65535;
  const LaunchShape whole = shapeCovering(size, {});
  for (std::int64_t z = 0; z < whole.grid[2]; z += mostBlocks) {
    for (std::int64_t y = 0; y < whole.grid[1]; y += mostBlocks) {
      LaunchShape part = whole;
      part.grid[1] = static_cast<int>(std::min<std::int64_t>(whole.grid[1] - y, mostBlocks));
      part.grid[2] = static_cast<int>(std::min<std::int64_t>(whole.grid[2] - z, mostBlocks));
      auto firstY = static_cast<int>(y * whole.block[1]);
      auto firstZ = static_cast<int>(z);
      std::array<void*, 3> parameters{words_.data(), &firstY, &firstZ};
      kernel_->launch(stream, part, parameters.data());
    }
  }
}

void SourceKernel::requireNoFault(Stream stream) const {
  Fault fault{};
  stream.download(&fault, fault_.data(), sizeof(fault));
  if (fault.isSet == 0) return;
  throw BoundsError(fmt::format("{}[{}] is out of bounds: there are {}. It was reached by the {} at {} {} {}",
                                (fault.array < 0 ? signature_.result : signature_.inputs.at(fault.array)).name,
                                fault.index, fault.size, isBody_ ? "sample" : "thread", fault.x, fault.y, fault.z));
}

}  // namespace inventor_cuda::algorithms::source
