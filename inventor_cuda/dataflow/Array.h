#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

#include "algorithms/reduce/Statistics.h"
#include "interop/ArrayView.h"
#include "interop/Buffer.h"

namespace inventor_cuda {

/// A node's result, with the summaries that its readers share. Each summary is computed at most once per version.
class Array {
 public:
  using Bounds = std::array<Statistics, maxComponents>;

  /// Starts a new version, whose values the caller writes.
  ArrayView allocate(Context& context, const Layout& layout, std::uint64_t version, std::int64_t capacity);

  /// Starts a new version in memory that somebody else keeps alive.
  void adopt(Context& context, const ConstArrayView& view, std::uint64_t version, std::int64_t capacity);

  /// Starts a new version that has a layout but no samples. `findBounds` gives its bounds when they are asked for.
  void standIn(Context& context, const Layout& layout, std::uint64_t version, std::function<Bounds()> findBounds);

  /// Call this after adopt(). `lender` returns a pointer that keeps the adopted memory alive, and unchanged by the
  /// node's later runs.
  void setProducerStream(std::function<std::shared_ptr<const void>()> lender) { lender_ = std::move(lender); }
  /// As SoCudaNode::holdOutput().
  std::shared_ptr<const ConstArrayView> hold();

  /// Swaps memory, and so values, with an array of the same size and context. Returns false if this array does not own
  /// its memory, or if its size varies.
  bool trade(Array& other);

  /// Starts a new version with the same values. The layout may differ in its matrix and its description.
  void relabel(const Layout& layout, std::uint64_t version);

  /// The size of the memory that the array owns. Adopted memory does not count.
  std::size_t ownBytes() const { return memory_.capacity(); }
  bool isLent() const { return memory_.isLent(); }
  /// Valid only if the array owns its memory.
  ArrayView writable() const { return {memory_.data(), view_.layout}; }

  const ConstArrayView& view() const { return view_; }
  const Layout& layout() const { return view_.layout; }
  /// If the array's size varies, the number of samples that its readers should make room for. Otherwise 0.
  std::int64_t capacity() const { return capacity_; }
  Context& context() const { return *context_; }

  /// Two arrays have the same version only if they have the same values. The version is 0 until there are values.
  std::uint64_t version() const { return version_; }

  /// Waits for the device.
  const Statistics& statistics();

  /// A summary of the finite values of each component, at an address in the array's context.
  const Statistics* boundsOnDevice();

  /// The summaries of boundsOnDevice(), on the host. Waits for the device.
  const Bounds& bounds();

 private:
  void begin(Context& context, const ConstArrayView& view, std::uint64_t version);
  Statistics* summarySlots();

  std::shared_ptr<Context> context_;
  Buffer memory_;
  std::function<std::shared_ptr<const void>()> lender_;
  std::function<Bounds()> findBounds_;
  ConstArrayView view_;
  std::uint64_t version_ = 0;
  std::int64_t capacity_ = 0;

  Buffer summaries_;
  Buffer statisticsScratch_;
  Buffer boundsScratch_;
  Statistics statistics_;
  Bounds bounds_;
  bool hasStatistics_ = false;
  bool hasBoundsOnDevice_ = false;
  bool hasBounds_ = false;
};

}  // namespace inventor_cuda
