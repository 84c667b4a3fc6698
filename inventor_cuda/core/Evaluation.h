#pragma once

#include <inventor_cuda/ArrayView.h>
#include <inventor_cuda/Stream.h>

#include <cstdint>
#include <memory>
#include <string>
#include <typeindex>
#include <vector>

class SoSFNode;

namespace inventor_cuda {

class Evaluator;

/// What a node's compute() works with. The first call of input(), output() or stream() settles the context
/// and makes its device current, so ask for the inputs first.
class INVENTOR_CUDA_API Evaluation {
 public:
  explicit Evaluation(Evaluator& evaluator) : evaluator_(&evaluator) {}

  /// The array of the node in one of this node's fields, in this node's context.
  ConstArrayView input(const SoSFNode& field);

  /// The arrays of several fields whose samples are to be combined place by place. Those that name the space of the
  /// first and lie on another grid are resampled onto its grid. Different spaces fail the node.
  std::vector<ConstArrayView> inputsOnOneGrid(const std::vector<const SoSFNode*>& fields);
  /// A number, never 0, that changes whenever that array does.
  std::uint64_t versionOf(const SoSFNode& field);

  /// Memory for the result, whose contents are undefined. It is reused from run to run.
  /// If the count varies, a `capacity` in samples keeps this node and those after it from allocating again.
  ArrayView output(const Layout& layout, std::int64_t capacity = 0);

  /// Makes memory that the node keeps alive its result, in place of output().
  void adopt(const ConstArrayView& result, std::int64_t capacity = 0);

  Stream stream();
  /// Work memory on the device, which is reused from run to run. A second call in one run replaces it.
  void* scratch(std::size_t bytes);

  /// An object that lasts from run to run, for plans and work areas.
  /// It is made anew after a failure and in a new context.
  template <class State>
  State& state() {
    std::shared_ptr<void>& slot = stateSlot(typeid(State));
    if (!slot) slot = std::make_shared<State>();
    return *static_cast<State*>(slot.get());
  }

  /// Posts a warning that names the node.
  void notice(const std::string& message);

 private:
  std::shared_ptr<void>& stateSlot(std::type_index type);

  Evaluator* evaluator_;
};

}  // namespace inventor_cuda
