#include "inventor_cuda/dataflow/Step.h"

#include <algorithm>
#include <atomic>

#include "interop/Watch.h"

namespace inventor_cuda::dataflow {
namespace {

/// SplitMix64's finaliser.
std::uint64_t scrambled(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

struct Transfer final : Operation {
  explicit Transfer(std::shared_ptr<Context> source) : from(std::move(source)) {}

  static auto values() { return std::tuple(); }
  Reach reach() const override { return Reach::none(); }
  bool onlyLaunches() const override { return false; }
  std::shared_ptr<const Operation> coarser(const Dimensions& /*stride*/) const override {
    return std::make_shared<Transfer>(from);
  }
  void run(const Tile& tile) const override {
    transfer(tile.stream.context(), tile.output.data, *from, tile.input().data, tile.output.layout.byteCount());
  }

  std::shared_ptr<Context> from;
};

void addLayout(Key& key, const Layout& layout) {
  const Description& said = layout.description;
  const World& world = said.world;
  key.add(layout.type, layout.dimensions, layout.components, layout.matrix, said.meaning, said.isSpectrum,
          said.isDisplacement, said.isOfRegions, said.names, said.valueUnit, said.colors, said.noDataValue, said.window,
          said.isNegative, world.axisUnits, world.space, world.definition, world.traceSource, world.isGiven,
          world.isPicture, world.lineage);
  if (said.palette) key.add(*said.palette);
}

}  // namespace

Key Key::unique() {
  static std::atomic<std::uint64_t> last = 0;
  return Key().add(&last, ++last);
}

void Key::mix(std::uint64_t word) {
  words_ = {scrambled(words_[1] + word + 0x9e3779b97f4a7c15), words_[0] + scrambled(std::rotl(words_[1], 23) ^ word)};
  words_[0] ^= scrambled(words_[1]);
}

std::shared_ptr<Step> Step::of(std::shared_ptr<const Operation> operation, Key values, std::vector<StepPtr> inputs,
                               Layout layout, std::shared_ptr<Context> context, std::shared_ptr<NodeState> nodeState) {
  layout.byteCount();
  auto step = std::make_shared<Step>(std::move(operation), std::move(inputs), std::move(layout), std::move(context),
                                     std::move(nodeState), values);
  addLayout(step->key.add(step->context.get()), step->layout);
  for (const StepPtr& input : step->inputs) {
    step->key.add(input->key);
    step->isRepeatable &= input->isRepeatable;
    step->readsState |= input->readsState;
    if (input->layout.dimensions == step->layout.dimensions) step->capacity = std::max(step->capacity, input->capacity);
  }
  return step;
}

StepPtr Step::movedTo(const std::shared_ptr<Context>& context, const StepPtr& input,
                      std::shared_ptr<NodeState> nodeState) {
  return of(Transfer(input->context), {input}, input->layout, context, std::move(nodeState));
}

void blamingStep(const Step& step, const std::function<void()>& action) {
  try {
    action();
  } catch (const StepFailure&) {
    throw;
  } catch (...) {
    // A library may have turned the stop into an error of its own.
    StopCheck().throwIfStopped();
    throw StepFailure(step.nodeState, std::current_exception());
  }
}

}  // namespace inventor_cuda::dataflow
