#include "inventor_cuda/dataflow/Array.h"

#include <algorithm>

#include "algorithms/reduce/Reduce.h"

namespace inventor_cuda {

ArrayView Array::allocate(Context& context, const Layout& layout, std::uint64_t version, std::int64_t capacity) {
  version_ = 0;
  capacity_ = capacity;
  const ArrayView view{memory_.reserve(context, std::max(layout.byteCount(), capacity * layout.sampleBytes())), layout};
  begin(context, view, version);
  return view;
}

void Array::adopt(Context& context, const ConstArrayView& view, std::uint64_t version, std::int64_t capacity) {
  capacity_ = capacity;
  memory_.release();
  begin(context, view, version);
}

void Array::standIn(Context& context, const Layout& layout, std::uint64_t version, std::function<Bounds()> findBounds) {
  adopt(context, {nullptr, layout}, version, 0);
  findBounds_ = std::move(findBounds);
}

std::shared_ptr<const ConstArrayView> Array::hold() {
  ConstArrayView view = view_;
  Buffer copy;
  const bool isOwn = memory_.data() == view_.data;
  if (!isOwn && !lender_) {
    view.data = copy.reserve(*context_, layout().byteCount());
    context_->stream().copy(copy.data(), view_.data, layout().byteCount());
  }
  // The holder may have queued work on any stream.
  auto giveBack = [context = context_,
                   memory = lender_ ? lender_() : (isOwn ? memory_ : copy).lend()](const ConstArrayView* held) mutable {
    context->waitForDevice();
    memory.reset();
    delete held;
  };
  return {new ConstArrayView(view), std::move(giveBack)};
}

bool Array::trade(Array& other) {
  if (memory_.data() != view_.data || capacity_ != 0) return false;
  std::swap(memory_, other.memory_);
  std::swap(view_.data, other.view_.data);
  return true;
}

void Array::relabel(const Layout& layout, std::uint64_t version) {
  view_.layout = layout;
  version_ = version;
  hasStatistics_ = hasBoundsOnDevice_ = hasBounds_ = false;
}

void Array::begin(Context& context, const ConstArrayView& view, std::uint64_t version) {
  context_ = context.shared_from_this();
  view_.data = view.data;
  lender_ = nullptr;
  findBounds_ = nullptr;
  relabel(view.layout, version);
}

/// The bounds come first, and the statistics after them.
Statistics* Array::summarySlots() { return summaries_.reserveFor<Statistics>(*context_, maxComponents + 1); }

const Statistics& Array::statistics() {
  if (!hasStatistics_) {
    Statistics* const slot = summarySlots() + maxComponents;
    algorithms::summarize(context_->stream(), view_, slot, statisticsScratch_);
    context_->stream().download(&statistics_, slot, sizeof(Statistics));
    hasStatistics_ = true;
  }
  return statistics_;
}

const Statistics* Array::boundsOnDevice() {
  if (hasBoundsOnDevice_) return summarySlots();
  findBounds_ ? context_->stream().upload(summarySlots(), bounds().data(), sizeof(Bounds))
              : algorithms::summarizeFinite(context_->stream(), view_, summarySlots(), boundsScratch_);
  hasBoundsOnDevice_ = true;
  return summarySlots();
}

const Array::Bounds& Array::bounds() {
  if (!hasBounds_) {
    bounds_ = findBounds_ ? findBounds_() : Bounds();
    if (!findBounds_)
      context_->stream().download(bounds_.data(), boundsOnDevice(), sizeof(Statistics) * layout().components);
    hasBounds_ = true;
  }
  return bounds_;
}

}  // namespace inventor_cuda
