#include "commands/FrameStats.h"

#include <GL/glew.h>

#include <inventor_cuda/SoCuda.h>

#include <algorithm>
#include <span>

#include "commands/Json.h"

namespace viewer {

using inventor_cuda::Counters;

void FrameStats::beginFrame() {
  before_ = SoCuda::getCounters();
  start_ = std::chrono::steady_clock::now();
}

void FrameStats::endFrame() {
  glFinish();
  const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start_;
  frames_.push_back({elapsed.count(), before_, SoCuda::getCounters()});
}

void FrameStats::print() const {
  if (frames_.empty()) return;
  const std::span<const Frame> steady = std::span(frames_).subspan(frames_.size() > 1 ? 1 : 0);
  const auto median = [&](const auto& figureOf) {
    std::vector<Frame> sorted(steady.begin(), steady.end());
    const auto middle = sorted.begin() + std::ssize(sorted) / 2;
    std::ranges::nth_element(sorted, middle, {}, figureOf);
    return figureOf(*middle);
  };
  const auto perFrame = [&](std::int64_t Counters::* counter) {
    return median([=](const Frame& frame) { return frame.after.*counter - frame.before.*counter; });
  };
  const Counters& total = frames_.back().after;
  printLine({{"frame_ms", median([](const Frame& frame) { return frame.milliseconds; })},
             {"bytes_to_device", perFrame(&Counters::bytesToDevice)},
             {"bytes_to_host", perFrame(&Counters::bytesToHost)},
             {"hand_overs", perFrame(&Counters::handOvers)},
             {"evaluations", perFrame(&Counters::evaluations)},
             {"allocations", perFrame(&Counters::allocations)},
             {"device", SoCuda::getDefaultDevice().name},
             {"interop", total.handOvers > 0 && total.stagedHandOvers == 0}});
}

}  // namespace viewer
