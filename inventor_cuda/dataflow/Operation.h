#pragma once

#include <inventor_cuda/ArrayView.h>
#include <inventor_cuda/Stream.h>

#include <bit>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <ranges>
#include <tuple>
#include <typeindex>
#include <vector>

namespace inventor_cuda {
class Array;
}

/// What a node computes, as plain values. The runtime decides when to run it, on which boxes, and what to keep.
namespace inventor_cuda::dataflow {

/// A hash of values: equal values give equal keys, and different values almost never do.
class INVENTOR_CUDA_API Key {
 public:
  /// Returns a key that differs from every other.
  static Key unique();

  /// Takes numbers, enums, addresses and keys, and ranges, optionals and tuples of these.
  template <class... Values>
  Key& add(const Values&... values) {
    (addOne(values), ...);
    return *this;
  }

  /// The key in 64 bits. It is never 0.
  std::uint64_t shortened() const { return words_[0] | 1; }
  auto operator<=>(const Key&) const = default;

 private:
  template <class Value>
  void addOne(const Value& value) {
    if constexpr (std::is_same_v<Value, Key>) {
      add(value.words_);
    } else if constexpr (std::is_floating_point_v<Value>) {
      mix(std::bit_cast<std::uint64_t>(static_cast<double>(value)));
    } else if constexpr (std::is_pointer_v<Value>) {
      mix(reinterpret_cast<std::uintptr_t>(value));
    } else if constexpr (std::is_scalar_v<Value>) {
      mix(static_cast<std::uint64_t>(value));
    } else if constexpr (std::ranges::sized_range<Value>) {
      mix(std::ranges::size(value));
      for (const auto& item : value) addOne(item);
    } else if constexpr (requires { value.has_value(); }) {
      value ? add(true, *value) : add(false);
    } else {
      std::apply([&](const auto&... members) { add(members...); }, value);
    }
  }
  void mix(std::uint64_t word);

  std::array<std::uint64_t, 2> words_{};
};

/// How far a sample of the result depends on the samples around it. An operation runs on a box that is larger by this
/// margin, as if that box were the whole array. The margin, which the edges spoil, is then dropped.
struct Reach {
  static constexpr std::int64_t all = INT64_MAX / 4;

  static Reach none() { return {}; }
  static Reach around(const Dimensions& margin, bool wraps = false) { return {margin, wraps}; }
  static Reach lines(const std::array<bool, 3>& axes) {
    return {{axes[0] ? all : 0, axes[1] ? all : 0, axes[2] ? all : 0}};
  }
  static Reach whole() { return {{all, all, all}}; }

  bool isWhole() const { return margin == whole().margin; }

  Dimensions margin{};
  /// Whether the array's opposite side lies beyond each edge.
  bool wraps = false;
  /// The operation gets no smaller box than this, unless the array itself is smaller.
  Dimensions leastSize{1, 1, 1};
};

/// The samples of an input in a box. The layout has the box's size, and the matrix of the whole array.
struct Part {
  ConstArrayView view;
  Box box;
  /// Never 0. It changes whenever the samples do.
  std::uint64_t version = 0;
};

/// Plans and work areas that last from run to run, one object of each type.
class Workspace {
 public:
  template <class State>
  State& get() {
    std::shared_ptr<void>& slot = states_[typeid(State)];
    if (!slot) slot = std::make_shared<State>();
    return *static_cast<State*>(slot.get());
  }
  void clear() { states_.clear(); }

 private:
  std::map<std::type_index, std::shared_ptr<void>> states_;
};

/// One run of an operation. The stream's device is current.
struct Tile {
  const ConstArrayView& input(std::size_t index = 0) const { return inputs.at(index).view; }
  /// The runtime may destroy this state between two runs.
  template <class State>
  State& state() const {
    return workspace->get<State>();
  }

  Stream stream;
  std::vector<Part> inputs;
  /// The output has the size of `box`. Its contents are undefined before the run.
  ArrayView output;
  Box box;
  /// The size of the whole result.
  Dimensions whole;
  Workspace* workspace;
};

/// Is called for each part of an array in turn, with the part's index and the number of parts.
using PartVisitor = std::function<void(const Part& part, std::int64_t index, std::int64_t count)>;

/// Derive a struct that holds the values of the fields. Its `auto values() const` returns a tuple of all that the
/// result depends on. Two operations with equal values and equal inputs are computed only once.
class INVENTOR_CUDA_API Operation {
 public:
  Operation() = default;
  Operation(const Operation&) = default;
  Operation(Operation&&) = default;
  Operation& operator=(const Operation&) = delete;
  virtual ~Operation() = default;

  virtual void run(const Tile& tile) const = 0;

  virtual Reach reach() const { return Reach::whole(); }
  /// The box of an input that is read for a box of the result. Beyond the input's sides, the box wraps round.
  virtual Box inputBox(std::size_t /*index*/, const Layout& /*input*/, const Box& box) const { return box; }
  /// Whether run() accepts an input part that is larger than inputBox(), which saves a copy.
  virtual bool takesLargerParts() const { return false; }
  /// The most bytes that the work areas take, besides an output of this layout.
  virtual std::size_t workBytes(const Layout& /*output*/) const { return 0; }

  /// If true, fold() is called instead of run() when the only input is too large to be held whole.
  virtual bool folds() const { return false; }
  virtual void fold(const Tile& /*tile*/, const std::function<void(const PartVisitor&)>& /*forEachPart*/) const {}

  /// For previews: the same operation on a grid where `stride` samples have become one, in the inputs too. Returns null
  /// if there is no such operation.
  virtual std::shared_ptr<const Operation> coarser(const Dimensions& /*stride*/) const { return nullptr; }
  /// Whether the result's labels only tell how input values compare, so that a preview may use averaged inputs.
  virtual bool comparesValues() const { return false; }

  /// Is called before any memory is taken for the operation, to fail early or to survey the inputs.
  virtual void prepare() const {}
  /// Whether prepare() reads the whole of the inputs, whatever the reach.
  virtual bool surveysInputs() const { return false; }
  /// Whether run() only queues work in its stream, so that an iteration may record and replay that work.
  virtual bool onlyLaunches() const { return true; }

  /// If true, the result stays in the operation's own memory. resultFor() is then called instead of run(), with a tile
  /// that has no output.
  virtual bool holdsResult() const { return false; }
  virtual std::shared_ptr<Array> resultFor(const Tile& /*tile*/) const { return nullptr; }
};

/// The type is identified by its address, since private types of different files may have the same name.
template <class Op>
Key keyOf(const Op& operation) {
  return Key().add(&typeid(Op), operation.values());
}

}  // namespace inventor_cuda::dataflow
