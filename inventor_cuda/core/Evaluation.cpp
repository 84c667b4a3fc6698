#include <Inventor/fields/SoFieldContainer.h>
#include <inventor_cuda/Evaluation.h>

#include <algorithm>

#include "inventor_cuda/core/CommonGrid.h"
#include "inventor_cuda/core/Memo.h"
#include "inventor_cuda/core/Reports.h"

namespace inventor_cuda {

/// Wraps a node that fills its own output as an operation on whole arrays, so that an iteration can run it again.
class Evaluation::Again final : public dataflow::Operation {
 public:
  Again(Evaluation first, std::function<void(Evaluation&)> compute)
      : first_(std::move(first)), compute_(std::move(compute)) {}

  bool onlyLaunches() const override { return false; }
  void run(const dataflow::Tile& tile) const override {
    Evaluation again = first_;
    again.tile_ = &tile;
    compute_(again);
  }

 private:
  Evaluation first_;
  std::function<void(Evaluation&)> compute_;
};

const Layout& Operand::layout() const { return step_->layout; }

void Evaluation::evaluate(Memo& memo, const std::function<void(Evaluation&)>& compute) {
  Evaluation run(memo);

  compute(run);

  if (run.result_ == NONE) throw Error("compute() asked for no output");
  if (run.result_ != FILLED) return;
  std::vector<dataflow::StepPtr> inputs(run.readings_.size());
  std::ranges::transform(run.readings_, inputs.begin(), &Reading::step);
  memo.finishOwnResult(std::make_shared<Again>(run, compute), std::move(inputs));
}

Operand Evaluation::describe(const SoSFNode& field) {
  return tile_ ? describedBefore(field, false) : Operand(described_[{&field, false}] = memo_->describe(field));
}

std::vector<Operand> Evaluation::describeOnOneGrid(const std::vector<const SoSFNode*>& fields) {
  std::vector<Operand> operands = tile_ ? std::vector<Operand>() : ontoCommonGrid(*memo_, fields);
  for (std::size_t index = 0; index < fields.size(); ++index) {
    if (tile_) operands.push_back(describedBefore(*fields[index], true));
    described_[{fields[index], true}] = operands[index].step();
  }
  return operands;
}

Operand Evaluation::describedBefore(const SoSFNode& field, bool isOnOneGrid) const {
  const auto found = described_.find({&field, isOnOneGrid});
  if (found == described_.end())
    throw FieldError(field, "in an iteration a node must read the same inputs in every step");
  return Operand(found->second);
}

void Evaluation::apply(std::shared_ptr<const dataflow::Operation> operation, dataflow::Key values,
                       const std::vector<Operand>& inputs, const Layout& layout) {
  std::vector<dataflow::StepPtr> steps(inputs.size());
  std::ranges::transform(inputs, steps.begin(), &Operand::step);
  // The operation may have taken values from the inputs that were read whole, so their keys count too.
  for (const Reading& reading : readings_) {
    if (reading.step->readsState)
      throw FieldError(*reading.field,
                       "it changes from step to step, so the node must make it an input of its operation");
    values.add(reading.step->key);
  }
  memo_->apply(std::move(operation), values, std::move(steps), layout);
  result_ = APPLIED;
}

void Evaluation::passOn(const Operand& input) {
  memo_->passOn(input.step());
  result_ = APPLIED;
}

dataflow::Part Evaluation::read(const SoSFNode& field, const Operand* onOneGrid) {
  const auto isIt = [&](const Reading& one) {
    return one.field == &field && one.isOnOneGrid == (onOneGrid != nullptr);
  };
  const auto index = static_cast<std::size_t>(std::ranges::find_if(readings_, isIt) - readings_.begin());
  if (tile_) {
    if (index == readings_.size())
      throw FieldError(field, "in an iteration a node must read the same inputs in every step");
    return tile_->inputs[index];
  }
  if (index == readings_.size())
    readings_.push_back({&field, onOneGrid != nullptr, (onOneGrid ? *onOneGrid : describe(field)).step()});
  const Array& array = memo_->input(field, readings_[index].step);
  return {array.view(), array.layout().box(), array.version()};
}

ConstArrayView Evaluation::input(const SoSFNode& field) { return read(field, nullptr).view; }

std::uint64_t Evaluation::versionOf(const SoSFNode& field) { return read(field, nullptr).version; }

std::vector<ConstArrayView> Evaluation::inputsOnOneGrid(const std::vector<const SoSFNode*>& fields) {
  const std::vector<Operand> operands = describeOnOneGrid(fields);
  std::vector<ConstArrayView> views(fields.size());
  for (std::size_t index = 0; index < fields.size(); ++index)
    views[index] = read(*fields[index], &operands[index]).view;
  return views;
}

ArrayView Evaluation::output(const Layout& layout, std::int64_t capacity) {
  if (tile_) {
    const Layout& first = tile_->output.layout;
    if (layout.dimensions != first.dimensions || layout.sampleBytes() != first.sampleBytes())
      throw Error("in an iteration its result must have the same size in every step");
    return {tile_->output.data, layout};
  }
  for (const Reading& reading : readings_) {
    if (reading.step->layout.dimensions == layout.dimensions) capacity = std::max(capacity, reading.step->capacity);
  }
  result_ = FILLED;
  return memo_->ownResult().allocate(memo_->context(), layout, memo_->version(), capacity);
}

void Evaluation::adopt(const ConstArrayView& result, std::int64_t capacity) {
  if (tile_) return stream().copy(output(result.layout).data, result.data, result.layout.byteCount());
  result_ = FILLED;
  memo_->ownResult().adopt(memo_->context(), result, memo_->version(), capacity);
}

Stream Evaluation::stream() { return tile_ ? tile_->stream : memo_->context().stream(); }

void* Evaluation::scratch(std::size_t bytes) { return state<Buffer>().reserve(stream().context(), bytes); }

void Evaluation::notice(const std::string& message) { postNotice(inventor_cuda::describe(memo_->owner()), message); }

void Evaluation::blameForSize(const SoField& field) { memo_->blameForSize(field); }

dataflow::Workspace& Evaluation::states() { return tile_ ? *tile_->workspace : memo_->states(); }

}  // namespace inventor_cuda
