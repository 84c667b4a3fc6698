#pragma once

#include <inventor_cuda/Operation.h>

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

class SoField;
class SoSFNode;

namespace inventor_cuda {

class Memo;
namespace dataflow {
struct Step;
}

/// An input that has been described, and not computed.
class INVENTOR_CUDA_API Operand {
 public:
  explicit Operand(std::shared_ptr<const dataflow::Step> step) : step_(std::move(step)) {}

  const Layout& layout() const;
  const std::shared_ptr<const dataflow::Step>& step() const { return step_; }

 private:
  std::shared_ptr<const dataflow::Step> step_;
};

/// What a node's compute() works with. The first input that is asked for decides the context and makes its device
/// current, so ask for the inputs first.
///
/// A node either describes its inputs and applies an operation, which the runtime runs when and where it must, or it
/// takes whole inputs and fills its whole output at once.
class INVENTOR_CUDA_API Evaluation {
 public:
  explicit Evaluation(Memo& memo) : memo_(&memo) {}

  /// Describes the array of the node that `field` holds, in this node's context.
  Operand describe(const SoSFNode& field);

  /// The arrays of several fields whose samples are to be combined place by place. Arrays that are in the same space as
  /// the first but on another grid are resampled onto its grid. If the spaces differ, the node fails.
  std::vector<Operand> describeOnOneGrid(const std::vector<const SoSFNode*>& fields);

  /// Sets the node's result to the result of a dataflow::Operation.
  template <class Op>
  void apply(Op operation, const std::vector<Operand>& inputs, const Layout& layout) {
    const dataflow::Key values = dataflow::keyOf(operation);
    apply(std::make_shared<Op>(std::move(operation)), values, inputs, layout);
  }

  /// Makes `input` the node's result, in the input's context.
  void passOn(const Operand& input);

  /// As describe() and describeOnOneGrid(), but computed whole.
  ConstArrayView input(const SoSFNode& field);
  std::vector<ConstArrayView> inputsOnOneGrid(const std::vector<const SoSFNode*>& fields);
  /// A number, never 0, that changes whenever the field's array changes.
  std::uint64_t versionOf(const SoSFNode& field);

  /// Memory for the result, whose contents are undefined. It is reused from run to run.
  /// If the count varies, a `capacity` in samples keeps this node and those after it from allocating again.
  ArrayView output(const Layout& layout, std::int64_t capacity = 0);

  /// Uses memory that the node keeps alive as the result, in place of output().
  void adopt(const ConstArrayView& result, std::int64_t capacity = 0);

  Stream stream();
  /// Work memory on the device, which is reused from run to run. A second call in one run replaces it.
  void* scratch(std::size_t bytes);

  /// An object that lasts from run to run, for plans and work areas.
  /// It is made anew after a failure and in a new context.
  template <class State>
  State& state() {
    return states().get<State>();
  }

  /// Posts a warning that names the node.
  void notice(const std::string& message);
  /// The error will name this field if the result is too large.
  void blameForSize(const SoField& field);

  /// For the library: calls a node's compute(), and gives its memo the result.
  static void evaluate(Memo& memo, const std::function<void(Evaluation&)>& compute);

 private:
  class Again;
  /// An input that was computed whole.
  struct Reading {
    const SoSFNode* field;
    bool isOnOneGrid;
    std::shared_ptr<const dataflow::Step> step;
  };

  void apply(std::shared_ptr<const dataflow::Operation> operation, dataflow::Key values,
             const std::vector<Operand>& inputs, const Layout& layout);
  dataflow::Part read(const SoSFNode& field, const Operand* onOneGrid);
  Operand describedBefore(const SoSFNode& field, bool isOnOneGrid) const;
  dataflow::Workspace& states();

  Memo* memo_;
  std::map<std::pair<const SoSFNode*, bool>, std::shared_ptr<const dataflow::Step>> described_;
  std::vector<Reading> readings_;
  enum { NONE, APPLIED, FILLED } result_ = NONE;
  /// Set while an iteration runs a node that fills its output, which then gets these inputs and this memory.
  const dataflow::Tile* tile_ = nullptr;
};

}  // namespace inventor_cuda
