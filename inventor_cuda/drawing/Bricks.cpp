#include "inventor_cuda/drawing/Bricks.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_set>

#include "algorithms/bricks/BrickCopy.h"
#include "algorithms/reduce/Shrink.h"
#include "interop/Boxes.h"
#include "interop/TempFile.h"
#include "interop/Watch.h"
#include "inventor_cuda/core/Reports.h"

namespace inventor_cuda {
namespace {

using algorithms::PageTable;
using namespace std::chrono_literals;

std::set<const Bricks*>& allBricks() {
  // Never destroyed, since a scene may outlive the program's statics.
  static auto* const all = new std::set<const Bricks*>;
  return *all;
}

bool isDrawing = false;

std::int64_t productOf(const Dimensions& size) { return Box{{}, size}.sampleCount(); }

template <class Number>
algorithms::Vector3<Number> toVector(const Dimensions& size) {
  return algorithms::Vector3<std::int64_t>{size[0], size[1], size[2]}.as<Number>();
}

/// The bricks of a level that a region touches.
Box bricksIn(const Box& region, const Dimensions& ownSide, const Dimensions& stride) {
  Box bricks;
  for (int axis = 0; axis < 3; ++axis) {
    bricks.origin[axis] = region.origin[axis] / stride[axis] / ownSide[axis];
    bricks.size[axis] = (region.end(axis) - 1) / stride[axis] / ownSide[axis] + 1 - bricks.origin[axis];
  }
  return bricks;
}

bool isOverBudget(const dataflow::StepFailure& failure) {
  try {
    std::rethrow_exception(failure.cause);
  } catch (const dataflow::OverBudget&) {
    return true;
  } catch (...) {
    return false;
  }
}

}  // namespace

Bricks::Streaming Bricks::streaming;

Bricks::Bricks() { allBricks().insert(this); }

Bricks::~Bricks() {
  cancelReads();
  allBricks().erase(this);
}

Dimensions Bricks::ownSide() const {
  return {form_.side[0] - 2 * form_.apron[0], form_.side[1] - 2 * form_.apron[1], form_.side[2] - 2 * form_.apron[2]};
}

Bricks::Brick Bricks::brickOf(Entry entry) const {
  int level = table_.count - 1;
  while (table_.levels[level].firstEntry > entry) --level;
  const auto& [perStride, firstEntry, first, count, extent] = table_.levels[level];
  const auto place = static_cast<int>(entry - firstEntry);
  return {level, {first.x + place % count.x, first.y + place / count.x % count.y, first.z + place / count.x / count.y}};
}

Bricks::Entry Bricks::entryOf(const Brick& brick) const {
  const auto& [perStride, firstEntry, first, count, extent] = table_.levels[brick.level];
  return firstEntry + offsetIn({{first.x, first.y, first.z}, {count.x, count.y, count.z}}, brick.index);
}

Bricks::Entry Bricks::parentOf(Entry entry) const {
  if (entry == root()) return entry;
  auto [level, index] = brickOf(entry);
  for (int axis = 0; axis < 3; ++axis) index[axis] /= levels_[level + 1].stride[axis] / levels_[level].stride[axis];
  return entryOf({level + 1, index});
}

Box Bricks::boxOf(const Brick& brick) const {
  Box box{{}, form_.side};
  for (int axis = 0; axis < 3; ++axis) box.origin[axis] = brick.index[axis] * ownSide()[axis] - form_.apron[axis];
  return box;
}

Dimensions Bricks::placeOf(std::uint32_t slot) const {
  return {(slot & 1023) * form_.side[0], (slot >> 10 & 1023) * form_.side[1], (slot >> 20 & 1023) * form_.side[2]};
}

void Bricks::follow(const dataflow::StepPtr& step, const Form& form, void* owner) {
  if (step == step_ && form == form_) return;
  const bool isSame = step_ && step->key == step_->key && form == form_;
  cancelReads();
  if (!isSame) forget();
  if (form.side != form_.side) shareWhenMade_ = 0;
  step_ = step;
  form_ = form;
  if (!pyramid_) {
    pyramid_.emplace(owner);
    if (roomForTempFile() == 0 && dataflow::isTooLargeToSurvey(*step))
      postNotice("InventorCuda",
                 "coarse levels cannot be kept, since the cache's disk has less than a tenth of its size free; "
                 "INVENTOR_CUDA_CACHE names another folder");
  }
  std::vector<Dimensions> strides;
  const auto mostEntries = static_cast<std::int64_t>(Budget::of(context()).bytes / 8 / (2 * sizeof(Entry)));
  for (const Dimensions& stride : algorithms::pyramidStridesFor(step->layout)) {
    const std::int64_t count = bricksIn(form.region, ownSide(), stride).sampleCount();
    if (isSame ? productOf(stride) >= productOf(levels_[0].stride)
               : count <= std::min<std::int64_t>(mostEntries, 1 << 28) || count == 1)
      strides.push_back(stride);
    if (count == 1) break;
  }
  levels_ = pyramid_->forBricks(step, strides, form.areLabels);
  groupSides_.assign(levels_.size(), 0);
  if (isSame) return;
  layOutLevels();
  // The pass that computes a full-size result should have all the room, so the atlas is freed and made again.
  if (std::ranges::any_of(levels_, &dataflow::Pyramid::Level::isComputedInFull)) shareWhenMade_ = 0;
}

void Bricks::layOutLevels() {
  const Entry formerCount = std::exchange(entryCount_, 0);
  table_.count = static_cast<int>(levels_.size());
  for (int level = 0; level < table_.count; ++level) {
    const Box bricks = bricksIn(form_.region, ownSide(), levels_[level].stride);
    const algorithms::Float3 stride = toVector<float>(levels_[level].stride);
    table_.levels.at(level) = {{1 / stride.x, 1 / stride.y, 1 / stride.z},
                               entryCount_,
                               toVector<int>(bricks.origin),
                               toVector<int>(bricks.size),
                               stride * toVector<float>(ownSide())};
    entryCount_ += bricks.sampleCount();
  }
  table_.side = toVector<float>(form_.side);
  table_.own = toVector<float>(ownSide());
  table_.perOwn = {1 / table_.own.x, 1 / table_.own.y, 1 / table_.own.z};
  table_.finest = 0;
  // With as many entries as before, the next picture will want much the same bricks.
  if (entryCount_ == formerCount) return;
  asked_.clear();
  table_.lodBias = 0;
  shareWhenMade_ = 0;
}

void Bricks::cancelReads() {
  for (Group& group : reading_) {
    group.fetch->cancel();
    idleFetches_.push_back(std::move(group.fetch));
  }
  reading_.clear();
  waiting_.clear();
}

void Bricks::forget() {
  cancelReads();
  residents_.clear();
}

std::size_t Bricks::share() const {
  int weights = 0;
  for (const Bricks* other : allBricks()) {
    if (other->step_ && other->context().device().cudaIndex == context().device().cudaIndex)
      weights += other->form_.weight;
  }
  // The rest is for computing bricks and for the picture's pixels, which take more of a small budget.
  const std::size_t budget = Budget::of(context()).bytes;
  return budget / 5 * (budget < 256 << 20 ? 2 : 3) / weights * form_.weight;
}

void Bricks::release() {
  forget();
  atlas_.release();
  samples_.release();
  atlasBytes_ = shareWhenMade_ = 0;
}

bool Bricks::giveWayOn(const Context& other) {
  // During drawing a coarser level is used instead, or two shapes would take each other's room in turn.
  if (atlasBytes_ == 0 || isAwaited_ || isDrawing || other.device().cudaIndex != context().device().cudaIndex)
    return false;
  release();
  return true;
}

void Bricks::allocate() {
  release();
  tableMemory_.reserve(context(), sizeof(PageTable));
  words_.reserveFor<std::uint32_t>(context(),
                                   2 * std::int64_t{entryCount_} + 1 + std::min(entryCount_, PageTable::mostAsked));
  const std::size_t slotBytes = productOf(form_.side) * atlas_.sampleBytes;
  const std::size_t room = dataflow::Request().roomBeside(*step_);
  const std::int64_t most = std::min(static_cast<std::int64_t>(std::min(share(), room / 4 * 3) / slotBytes),
                                     form_.mostSamples / productOf(form_.side));
  if (most < 1) throw dataflow::OverBudget(context(), 2 * slotBytes, room, "; that is for one brick");
  const std::int64_t count = std::min<std::int64_t>(most, entryCount_);
  const std::int64_t across = std::llround(std::cbrt(count) / 2);
  slots_ = {across, 2 * across, 0};
  if (count < 64) slots_ = {1, 1, 0};
  const std::int64_t layer = slots_[0] * slots_[1];
  slots_[2] = std::min(most / layer, (count + layer - 1) / layer);
  atlasBytes_ = productOf(slots_) * slotBytes;
  shareWhenMade_ = share();
  table_.lodBias = table_.finest = 0;
}

void Bricks::prepare(Atlas atlas) {
  isAwaited_ = true;
  const std::size_t formerBytes = std::exchange(atlas_, std::move(atlas)).sampleBytes;
  // Small changes are ignored, since the free memory changes all the time, and the default budget with it.
  if (const std::size_t now = share(); formerBytes != atlas_.sampleBytes || now > 2 * shareWhenMade_ ||
                                       (now < shareWhenMade_ && atlasBytes_ > now + now / 4))
    allocate();
  if (residents_.contains(root())) return;

  forget();
  auto* const words = static_cast<std::uint32_t*>(words_.data());
  context().zero(context().stream().handle(), words, 2 * sizeof(Entry) * entryCount_);
  table_.entries = words;
  table_.stamps = words + entryCount_;
  table_.asked = table_.stamps + entryCount_;
  sharedSlots_.clear();
  freeSlots_.clear();
  forEachPart({{}, slots_}, {1, 1, 1}, [&](const Box& slot) {
    freeSlots_.push_back(PageTable::isThere | slot.origin[0] | slot.origin[1] << 10 | slot.origin[2] << 20);
  });
  std::ranges::reverse(freeSlots_);
  waiting_.push_back({{root()}});
  load(Clock::time_point::max());
  isNew_ = true;
  sendTable();
  sentLevels_.reset();
}

void Bricks::drawWith(std::span<const std::shared_ptr<Bricks>> all, const std::function<void()>& draw) {
  isDrawing = true;
  const std::shared_ptr<void> atEnd(nullptr, [&](void* /*none*/) {
    isDrawing = false;
    for (const std::shared_ptr<Bricks>& bricks : all) bricks->isAwaited_ = false;
  });
  for (const std::shared_ptr<Bricks>& bricks : all) {
    if (streaming.depth == 0) break;
    // After an edit there is no earlier picture worth showing, so loading gets more time.
    const Clock::duration time = std::exchange(bricks->isNew_, false) ? 40ms : 8ms;
    if (bricks->waiting_.empty() && time > 8ms) bricks->plan();
    bricks->load(Clock::now() + std::max(time, bricks->pictureTime_ / 2) / all.size());
  }
  for (bool isDone = false; !isDone;) {
    for (const std::shared_ptr<Bricks>& bricks : all) bricks->beginPicture();
    const Clock::time_point start = Clock::now();
    draw();
    isDone = true;
    for (const std::shared_ptr<Bricks>& bricks : all) {
      isDone &= bricks->endPicture();
      bricks->pictureTime_ = Clock::now() - start;
    }
    for (const std::shared_ptr<Bricks>& bricks : all)
      bricks->load(streaming.depth > 0 ? Clock::time_point::min() : Clock::time_point::max());
    if (streaming.depth == 0) continue;
    streaming.isUnfinished |= !isDone;
    return;
  }
}

void Bricks::beginPicture() {
  requests_.clear();
  requestCount_ = 0;
  if (!form_.isAskedByHost && std::exchange(sentLevels_, std::nullopt) != std::pair(table_.lodBias, table_.finest))
    sendTable();
}

void Bricks::sendTable() {
  ++table_.stamp;
  const Stream stream = context().stream();
  context().zero(stream.handle(), table_.asked, sizeof(Entry));
  stream.upload(tableMemory_.data(), &table_, sizeof(table_));
}

void Bricks::collectRequests() {
  const Stream stream = context().stream();
  stream.download(&requestCount_, table_.asked, sizeof(requestCount_));
  requests_.resize(std::min(requestCount_, PageTable::mostAsked));
  stream.download(requests_.data(), table_.asked + 1, requests_.size() * sizeof(Entry));
  sendTable();
  sentLevels_ = {table_.lodBias, table_.finest};
}

bool Bricks::endPicture() {
  asked_ = requests_;
  if (asked_.empty()) return true;
  const bool isPreview = levels_[brickOf(std::ranges::max(asked_)).level].isPreview;
  streaming.showsPreview |= isPreview;
  const int lodBias = table_.lodBias;
  requestCount_ > PageTable::mostAsked ? coarsen(requestCount_) : plan();
  const auto isMissing = [&](Entry entry) { return !residents_.contains(entry); };
  if (table_.lodBias != lodBias || std::ranges::any_of(asked_, isMissing)) return false;

  const auto used = static_cast<double>(usedSlots_);
  if (const std::size_t tooMany = std::exchange(slotsOfFailedTry_, 0); tooMany > 0)
    slotsWorthATry_ = 0.9 * used * std::min(static_cast<double>(productOf(slots_)) / static_cast<double>(tooMany), 1.0);
  if (table_.lodBias > 0 && used < slotsWorthATry_) {
    --table_.lodBias;
    slotsWorthATry_ = HUGE_VAL;
    return false;
  }
  const bool lacksRoom = table_.lodBias + table_.finest > 0;
  streaming.lacksRoom |= lacksRoom;
  if (streaming.depth > 0) return true;
  if (lacksRoom && !std::exchange(hasToldOfLimit_, true))
    postNotice("InventorCuda",
               "the picture has a coarser level than the view needs, since no finer one fits the budget");
  if (isPreview && !std::exchange(hasToldOfPreview_, true))
    postNotice("InventorCuda",
               "the picture is a preview: its filters ran on a coarse level; a closer view shows the true result");
  return true;
}

void Bricks::plan() {
  ++clock_;
  waiting_.clear();
  usedSlots_ = sharedSlots_.size();
  std::unordered_set<Entry> missing;
  for (Entry entry : asked_) {
    // A brick's coarser ancestors stand in for it until it is loaded, and when the view changes.
    for (;; entry = parentOf(entry)) {
      const auto found = residents_.find(entry);
      if (found == residents_.end() ? !missing.insert(entry).second
                                    : std::exchange(found->second.lastUse, clock_) == clock_)
        break;
      usedSlots_ += found != residents_.end() && !found->second.isShared ? 1 : 0;
    }
  }
  const auto capacity = static_cast<std::size_t>(productOf(slots_));
  if (usedSlots_ + missing.size() > capacity) {
    // Finer bricks may yet turn out hidden or empty.
    std::erase_if(missing, [&](Entry entry) { return !residents_.contains(parentOf(entry)); });
    const std::size_t needed = usedSlots_ + std::ranges::count_if(missing, [&](Entry entry) {
                                 return !residents_.at(parentOf(entry)).isShared;
                               });
    if (needed > capacity) return coarsen(needed);
  }

  for (const Group& group : reading_) {
    for (const Entry entry : group.entries) missing.erase(entry);
  }
  // The coarsest bricks are loaded first.
  std::map<Entry, std::vector<Entry>, std::greater<>> groups;
  for (const Entry entry : missing) {
    auto [level, index] = brickOf(entry);
    const algorithms::Int3 first = table_.levels[level].first;
    for (int axis = 0; const int least : {first.x, first.y, first.z}) {
      index[axis] -= (index[axis] - least) % groupSideAt(level);
      ++axis;
    }
    groups[entryOf({level, index})].push_back(entry);
  }
  for (auto& [first, entries] : groups) waiting_.push_back({std::move(entries)});
}

void Bricks::coarsen(std::size_t neededSlots) {
  cancelReads();
  table_.lodBias = std::min(table_.lodBias + 1, table_.count - 1);
  slotsOfFailedTry_ = neededSlots;
  for (Entry& entry : asked_) entry = parentOf(entry);
}

std::int64_t Bricks::groupSideAt(int level) {
  std::int64_t& side = groupSides_[level];
  if (side > 0) return side;
  const dataflow::Step& step = *levels_[level].step;
  const auto mostSamples =
      std::min<std::int64_t>(context().isHost() ? 1 << 21 : 1 << 24,
                             static_cast<std::int64_t>(Budget::of(context()).bytes / 32 / step.layout.sampleBytes()));
  for (side = 8; side > 1; side /= 2) {
    Box box = step.layout.box();
    const Box bricks = bricksIn(form_.region, ownSide(), levels_[level].stride);
    for (int axis = 0; axis < 3; ++axis) {
      box.size[axis] =
          std::min(box.size[axis], (std::min(side, bricks.size[axis]) - 1) * ownSide()[axis] + form_.side[axis]);
      box.origin[axis] = (step.layout.dimensions[axis] - box.size[axis]) / 2;
    }
    std::size_t bytes = 0;
    for (const dataflow::Request::FileBox& read : dataflow::Request().fileBoxesFor(step, box)) bytes += read.bytes;
    if (box.sampleCount() <= mostSamples &&
        bytes < std::min<std::size_t>(dataflow::Prefetch::mostBytesFor(context()), 64 << 20))
      break;
  }
  return side;
}

void Bricks::start(Group& group) {
  const Brick first = brickOf(group.entries.front());
  const dataflow::StepPtr& step = levels_[first.level].step;
  group.box = boxOf(first);
  for (const Entry entry : group.entries) group.box = hullOf(group.box, boxOf(brickOf(entry)));
  group.box = overlapOf(group.box, step->layout.box());
  auto idle = std::ranges::find(idleFetches_, false, &dataflow::Prefetch::isReading);
  if (idle == idleFetches_.end()) {
    // Cancelled reads keep their memory until the disk has answered, so their number is limited.
    if (std::ssize(idleFetches_) < 2 * mostReads()) idleFetches_.push_front(std::make_unique<dataflow::Prefetch>());
    idle = idleFetches_.begin();
  }
  group.fetch = std::move(*idle);
  idleFetches_.erase(idle);
  group.fetch->start(step, group.box);
}

void Bricks::load(Clock::time_point deadline) {
  bool hasStored = false;
  int level = 0;
  try {
    while (true) {
      while (!waiting_.empty() && std::ssize(reading_) < mostReads()) {
        level = brickOf(waiting_.front().entries.front()).level;
        start(waiting_.front());
        reading_.push_back(std::move(waiting_.front()));
        waiting_.pop_front();
      }
      if (reading_.empty() || Clock::now() > deadline || !reading_.front().fetch->waitUntil(deadline)) break;
      Group group = std::move(reading_.front());
      reading_.pop_front();
      level = brickOf(group.entries.front()).level;
      hasStored = true;
      store(group);
      idleFetches_.push_back(std::move(group.fetch));
    }
  } catch (const dataflow::StepFailure& failure) {
    // A level may exceed the budget, as with a transform that needs all of it at once. A coarser level is then used.
    if (level + 1 == table_.count || !isOverBudget(failure)) throw;
    table_.finest = level + 1;
    asked_.clear();
    cancelReads();
  }
  if (hasStored && atlas_.finish && residents_.contains(root())) atlas_.finish();
}

void Bricks::store(Group& group) {
  const Stream stream = context().stream();
  const Layout layout = step_->layout.sized(group.box.size);
  void* const memory = samples_.reserve(context(), std::max(layout.byteCount(), samples_.capacity()));
  group.fetch->finish(memory);
  const auto boxIn = [&](Entry entry) {
    Box box = boxOf(brickOf(entry));
    for (int axis = 0; axis < 3; ++axis) box.origin[axis] -= group.box.origin[axis];
    return box;
  };
  std::vector<std::uint32_t> varies(group.entries.size());
  auto* const flags = flags_.reserveFor<std::uint32_t>(context(), 8L * 8 * 8);
  context().zero(stream.handle(), flags, std::span(varies).size_bytes());
  for (std::size_t index = 0; index < varies.size(); ++index)
    algorithms::findIfVaries(stream, {memory, layout}, boxIn(group.entries[index]), flags + index);
  stream.download(varies.data(), flags, std::span(varies).size_bytes());

  for (std::size_t index = 0; index < varies.size(); ++index) {
    const Entry entry = group.entries[index];
    const Box box = boxIn(entry);
    std::string sample(varies[index] != 0 ? 0 : layout.sampleBytes(), '\0');
    if (!sample.empty()) {
      const std::int64_t first = offsetIn(layout.box(), overlapOf(box, layout.box()).origin);
      stream.download(sample.data(), static_cast<const char*>(memory) + first * sample.size(), sample.size());
    }
    const bool isKnown = sharedSlots_.contains(sample);
    const std::optional<std::uint32_t> slot = isKnown ? sharedSlots_[sample] : takeSlot();
    if (!slot) return coarsen(productOf(slots_) + 1);
    if (!isKnown) {
      atlas_.store({memory, layout}, box, placeOf(*slot),
                   {slots_[0] * form_.side[0], slots_[1] * form_.side[1], slots_[2] * form_.side[2]});
      // Shared slots are never freed, so only a few are allowed.
      if (!sample.empty() && std::ssize(sharedSlots_) <= productOf(slots_) / 32) sharedSlots_[sample] = *slot;
    }
    residents_[entry] = {*slot, clock_, sharedSlots_.contains(sample)};
    setEntry(entry, *slot);
  }
}

std::optional<std::uint32_t> Bricks::takeSlot() {
  if (freeSlots_.empty()) {
    // The least recently used bricks are dropped first, and among those the finest.
    std::vector<std::pair<std::uint64_t, Entry>> unused;
    for (const auto& [entry, resident] : residents_) {
      if (resident.lastUse < clock_ && !resident.isShared && entry != root())
        unused.emplace_back(resident.lastUse, entry);
    }
    std::ranges::sort(unused);
    for (const auto& [lastUse, entry] : unused | std::views::take(1 + productOf(slots_) / 32)) {
      freeSlots_.push_back(residents_.extract(entry).mapped().slot);
      setEntry(entry, 0);
    }
    if (freeSlots_.empty()) return std::nullopt;
  }
  const std::uint32_t slot = freeSlots_.back();
  freeSlots_.pop_back();
  return slot;
}

void Bricks::setEntry(Entry entry, std::uint32_t slot) {
  context().stream().upload(static_cast<std::uint32_t*>(words_.data()) + entry, &slot, sizeof(slot));
}

}  // namespace inventor_cuda
