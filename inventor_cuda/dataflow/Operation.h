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

/// Stands for a value: equal values give equal keys, and others all but never do.
class INVENTOR_CUDA_API Key {
 public:
  /// Unlike any other.
  static Key unique();

  /// Takes numbers, enums, addresses and keys, and ranges, optionals and tuples of these.
  template <class... Values>
  Key& add(const Values&... values) {
    (addOne(values), ...);
    return *this;
  }

  /// Never 0.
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

/// How far a sample of the result depends on those around it. An operation is run on a box that is larger by this, as
/// if that were the whole array, and what its edges spoil is dropped.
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
  /// No box is smaller, unless the array is.
  Dimensions leastSize{1, 1, 1};
};

/// The samples of an input in a box. The layout has the box's size, and the matrix of the whole.
struct Part {
  ConstArrayView view;
  Box box;
  /// Never 0. It changes whenever the samples do.
  std::uint64_t version = 0;
};

/// Plans and work areas that last from run to run, by their type.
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
  /// The runtime may drop it between two runs.
  template <class State>
  State& state() const {
    return workspace->get<State>();
  }

  Stream stream;
  std::vector<Part> inputs;
  /// With the size of `box`. Its contents are undefined.
  ArrayView output;
  Box box;
  /// The size of the whole result.
  Dimensions whole;
  Workspace* workspace;
};

/// Is called with each part of an array in turn, and with its number and their count.
using PartVisitor = std::function<void(const Part& part, std::int64_t index, std::int64_t count)>;

/// Derive a struct that holds the values of the fields, and has `auto values() const`, which ties all that the result
/// depends on. Two with equal values, on equal inputs, are computed once.
class INVENTOR_CUDA_API Operation {
 public:
  Operation() = default;
  Operation(const Operation&) = default;
  Operation(Operation&&) = default;
  Operation& operator=(const Operation&) = delete;
  virtual ~Operation() = default;

  virtual void run(const Tile& tile) const = 0;

  virtual Reach reach() const { return Reach::whole(); }
  /// What it reads of an input for a box of the result. Beyond the input's sides that wraps round.
  virtual Box inputBox(std::size_t /*index*/, const Layout& /*input*/, const Box& box) const { return box; }
  /// Whether it finds its samples in any part that holds them, which spares a copy.
  virtual bool takesLargerParts() const { return false; }
  /// The most that its work areas take beside an output of this layout.
  virtual std::size_t workBytes(const Layout& /*output*/) const { return 0; }

  /// If so, fold() takes the place of run() where its only input is too large to be held.
  virtual bool folds() const { return false; }
  virtual void fold(const Tile& /*tile*/, const std::function<void(const PartVisitor&)>& /*forEachPart*/) const {}

  /// For previews: its like on a grid where `stride` samples have become one, in its inputs too. Null if it has none.
  virtual std::shared_ptr<const Operation> coarser(const Dimensions& /*stride*/) const { return nullptr; }
  /// Whether its labels only tell how measurements compare, so that it may run on their means.
  virtual bool comparesValues() const { return false; }

  /// Is called before any memory is taken for it, to fail early or to survey its inputs.
  virtual void prepare() const {}
  /// Whether that goes through all of them, whatever its reach.
  virtual bool surveysInputs() const { return false; }
  /// Whether run() only queues work in its stream, so that an iteration may replay that.
  virtual bool onlyLaunches() const { return true; }

  /// For a result that stays in the operation's own memory. In place of run(), with a tile that has no output.
  virtual bool holdsResult() const { return false; }
  virtual std::shared_ptr<Array> resultFor(const Tile& /*tile*/) const { return nullptr; }
};

/// The type counts by its address, since private types of different files may have one name.
template <class Op>
Key keyOf(const Op& operation) {
  return Key().add(&typeid(Op), operation.values());
}

}  // namespace inventor_cuda::dataflow
