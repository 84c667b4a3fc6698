#include "algorithms/convolution/VolumePass.h"

#include <KernelTexts.h>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "algorithms/core/Elements.h"
#include "interop/RuntimeCompiler.h"

namespace inventor_cuda::algorithms {
namespace {

using namespace fmt::literals;

constexpr int tileWidth = VolumePass::leastSize[0];
constexpr int tileHeight = VolumePass::leastSize[1];
constexpr int volumeThreads = tileWidth * tileHeight / 4;

/// Must have the same layout as VolumeArguments in VolumeKernel.cuh.
struct VolumeArguments {
  const void* source;
  void* result;
  std::array<int, 3> size;
  int slicesPerBlock;
  std::array<std::array<float, VolumePass::mostTaps>, 3> weights{};
};

}  // namespace

void VolumePass::run(Stream stream, const ConstArrayView& source, const ArrayView& result,
                     const std::array<std::vector<double>, 3>& lines, Boundary boundary) {
  const auto [width, height, depth] = source.layout.dimensions;
  const std::size_t taps = std::ranges::max(lines, {}, &std::vector<double>::size).size();
  const auto reachZ = static_cast<std::int64_t>(lines[2].size() / 2);
  const int residentBlocks = taps <= 17 ? 2 : 1;
  std::string plan =
      fmt::format(R"(struct Plan {{
  using Source = {source};
  static constexpr auto boundary = Boundary({boundary});
  static constexpr bool hasWholePackets = {isWhole};
  static constexpr int width = {width}, height = {height}, mostTaps = {taps}, reach[]{{{x}, {y}, {z}}};
}};
extern "C" __global__ void __launch_bounds__({threads}, {blocks})
volume(const __grid_constant__ VolumeArguments<Plan> arguments) {{ filterVolume(arguments); }}
)",
                  "source"_a = typeNameOf(source.layout.type), "boundary"_a = static_cast<int>(boundary),
                  "isWhole"_a = width % 4 == 0, "width"_a = tileWidth, "height"_a = tileHeight,
                  "taps"_a = VolumePass::mostTaps, "x"_a = lines[0].size() / 2, "y"_a = lines[1].size() / 2,
                  "z"_a = reachZ, "threads"_a = volumeThreads, "blocks"_a = residentBlocks);
  if (plan != plan_) {
    const std::string text =
        fmt::format("{}using namespace inventor_cuda::algorithms;\n{}", kernel_texts::volume, plan);
    kernel_ = Module::load(stream.device().cudaIndex, compileOnce(stream.device(), text, "Gaussian"))->kernel("volume");
    plan_ = std::move(plan);
  }

  // More blocks along z fill the card more evenly, but each must also filter 2 * reachZ extra slices.
  const auto across = divideRoundingUp<std::int64_t>(width, tileWidth);
  const auto down = divideRoundingUp<std::int64_t>(height, tileHeight);
  const auto slicesInTurn = [&, slices = depth](std::int64_t parts) {
    const auto waves =
        divideRoundingUp<std::int64_t>(across * down * parts, residentBlocks * stream.device().processors);
    return waves * (divideRoundingUp(slices, parts) + 2 * reachZ);
  };
  const std::int64_t parts =
      std::ranges::min(std::views::iota(std::int64_t{1}, std::min<std::int64_t>(depth, 64) + 1), {}, slicesInTurn);
  const std::int64_t slices = divideRoundingUp(depth, parts);

  VolumeArguments arguments{source.data,
                            result.data,
                            {static_cast<int>(width), static_cast<int>(height), static_cast<int>(depth)},
                            static_cast<int>(slices)};
  for (int axis = 0; axis < 3; ++axis) std::ranges::copy(lines[axis], arguments.weights[axis].begin());
  std::array<void*, 1> parameters{&arguments};
  kernel_->launch(
      stream,
      {{static_cast<int>(across), static_cast<int>(down), static_cast<int>(divideRoundingUp(depth, slices))},
       {volumeThreads, 1, 1}},
      parameters.data());
}

}  // namespace inventor_cuda::algorithms
