#include "inventor_cuda/dataflow/Cache.h"

#include <algorithm>

#include "interop/Budget.h"

namespace inventor_cuda::dataflow {
namespace {

/// Without a limit, spares of sizes that are never asked for again would pile up.
constexpr std::size_t mostSpares = 256;
/// A smaller workspace holds mostly plans and kernels, which take little memory and are slow to make again.
constexpr std::size_t largeWorkspaceBytes = 1 << 16;

bool isOn(const Context& a, const Context& b) { return a.device().cudaIndex == b.device().cudaIndex; }

std::size_t shareOfSpares(Context& context) { return Budget::of(context).bytes / 10; }

}  // namespace

std::shared_ptr<Cache> Cache::shared() {
  // Never destroyed, since a scene may outlive the program's statics.
  static auto& current = *new std::weak_ptr<Cache>;
  std::shared_ptr<Cache> cache = current.lock();
  if (!cache) current = cache = std::make_shared<Cache>();
  return cache;
}

Cache::Claim::Claim(Cache& cache, StepPtr step) : cache_(&cache), step_(std::move(step)) {
  const auto found = cache.results_.find(step_->key);
  if (++cache.claims_[step_->key] == 1 && found != cache.results_.end()) std::erase(cache.spares_, found);
}

Cache::Claim::~Claim() {
  if (--cache_->claims_[step_->key] > 0) return;
  cache_->claims_.erase(step_->key);
  const auto found = cache_->results_.find(step_->key);
  if (found == cache_->results_.end()) return;
  step_->nodeState->lastGivenUp = step_->key;
  step_->operation->holdsResult() ? cache_->drop(found) : cache_->makeSpare(found);
}

void Cache::makeSpare(Entry entry) {
  std::erase(spares_, entry);
  if (entry->second.isRepeatable) return spares_.push_back(entry);
  // Nobody will ask for this result again, so only its memory is worth keeping.
  auto result = results_.extract(entry);
  result.key() = Key::unique();
  spares_.push_back(results_.insert(std::move(result)).position);
}

std::shared_ptr<Array> Cache::find(const Step& step) {
  const auto found = results_.find(step.key);
  if (step.given || found == results_.end()) return step.given;
  found->second.lastUse = ++clock_;
  return found->second.array;
}

std::size_t Cache::spareBytesOn(const Context& context) const {
  std::size_t bytes = 0;
  for (const auto& spare : spares_) {
    const Array& array = *spare->second.array;
    bytes += isOn(array.context(), context) ? array.ownBytes() : 0;
  }
  return bytes;
}

std::shared_ptr<Array> Cache::allocate(const Step& step) {
  Context& context = *step.context;
  const std::size_t bytes = std::max(step.layout.byteCount(), step.capacity * step.layout.sampleBytes());
  const bool keepsUndo = spareBytesOn(context) <= shareOfSpares(context);
  const auto rankOf = [&](Entry spare) {
    const auto& [array, nodeState, isRepeatable, lastUse] = spare->second;
    const bool isForUndo = keepsUndo && isRepeatable && nodeState->owner && nodeState->lastGivenUp == spare->first;
    if (isForUndo || array.use_count() > 1 || &array->context() != &context) return 0;
    const std::size_t own = array->ownBytes();
    if (nodeState == step.nodeState) return isGoodFit(own, bytes) ? 3 : 1;
    // Memory that waits for another node state's next run is not taken, or the two node states would swap it in every
    // frame.
    return own >= bytes && own <= bytes + bytes / 4 && (!nodeState->owner || isRepeatable || !keepsIntermediates) ? 2
                                                                                                                  : 0;
  };
  std::shared_ptr<Array> array;
  if (const auto best = std::ranges::max_element(spares_, {}, rankOf); best != spares_.end() && rankOf(*best) > 0) {
    array = (*best)->second.array;
    drop(*best);
  } else {
    array = std::make_shared<Array>();
  }
  array->allocate(context, step.layout, step.key.shortened(), step.capacity);
  return array;
}

void Cache::insert(const Step& step, std::shared_ptr<Array> result) {
  const auto entry =
      results_.insert_or_assign(step.key, Result{std::move(result), step.nodeState, step.isRepeatable, ++clock_}).first;
  if (!claims_.contains(step.key)) makeSpare(entry);
}

void Cache::erase(const Step& step) {
  if (const auto found = results_.find(step.key); found != results_.end()) drop(found);
}

void Cache::recycle(const Step& step) {
  const auto found = results_.find(step.key);
  if (found == results_.end() || found->second.array.use_count() > 1) return;
  found->second.isRepeatable = false;
  makeSpare(found);
}

void Cache::drop(Entry entry) {
  std::erase(spares_, entry);
  results_.erase(entry);
}

Cache::WorkspaceUse::WorkspaceUse(Cache& cache, const Step& step) : nodeState_(step.nodeState) {
  if (nodeState_->workspaceContext.lock() != step.context) cache.dropWorkspace(*nodeState_);
  nodeState_->workspaceContext = step.context;
  nodeState_->lastUse = ++cache.clock_;
  ++nodeState_->users;
  if (step.operation->workBytes(step.layout) < largeWorkspaceBytes) return;
  // A node state that has run only once may never run again, so only the latest such node state keeps a very large
  // workspace.
  for (const std::shared_ptr<NodeState>& other : std::set(cache.largeWorkspaces_)) {
    if (other->requests == 1 && other->users == 0 && other->workspaceBytes > 256 * largeWorkspaceBytes)
      cache.dropWorkspace(*other);
  }
  ++nodeState_->requests;
  cache.largeWorkspaces_.insert(nodeState_);
}

void Cache::WorkspaceUse::measure(const std::function<void()>& work) const {
  const std::int64_t before = bytesTakenByThread();
  try {
    work();
  } catch (...) {
    // The workspace may be half made.
    nodeState_->workspace.clear();
    nodeState_->workspaceBytes = 0;
    throw;
  }
  nodeState_->workspaceBytes =
      std::max<std::int64_t>(static_cast<std::int64_t>(nodeState_->workspaceBytes) + bytesTakenByThread() - before, 0);
}

void Cache::dropWorkspace(NodeState& nodeState) {
  nodeState.workspace.clear();
  nodeState.workspaceBytes = 0;
  // A non-owning pointer serves as the key to find the owning one.
  largeWorkspaces_.erase(std::shared_ptr<NodeState>(std::shared_ptr<NodeState>(), &nodeState));
}

void Cache::release(NodeState& nodeState) {
  for (const auto& spare : std::vector(spares_)) {
    if (spare->second.nodeState.get() == &nodeState && !spare->second.isRepeatable) drop(spare);
  }
  dropWorkspace(nodeState);
}

Cache::Evictable::Evictable(std::function<bool(const Context&)> giveUp) {
  cache_->evictables_[this] = std::move(giveUp);
}

bool Cache::giveUpReserves(const Context& context) {
  return std::ranges::count_if(evictables_, [&](const auto& entry) { return entry.second(context); }) > 0;
}

std::size_t Cache::roomOn(Context& context) const {
  std::size_t room = Budget::of(context).bytes;
  for (const auto& [key, result] : results_) {
    if (result.array.use_count() == 1 && isOn(result.array->context(), context)) room += result.array->ownBytes();
  }
  for (const std::shared_ptr<NodeState>& nodeState : largeWorkspaces_) {
    const std::shared_ptr<Context> own = nodeState->workspaceContext.lock();
    if (nodeState->users == 0 && own && isOn(*own, context)) room += nodeState->workspaceBytes;
  }
  return room - std::min(room, bytesHeldOn(context));
}

bool Cache::makeRoom(Context& context, std::size_t bytes) {
  const std::size_t budget = Budget::of(context).bytes;
  const auto fits = [&] { return bytesHeldOn(context) + bytes <= budget; };
  if (fits()) return true;
  // The inputs of the node that is being edited were read last, and so are dropped last.
  std::multimap<std::uint64_t, std::function<void()>> drops;
  for (auto entry = results_.begin(); entry != results_.end(); ++entry) {
    const auto& [key, result] = *entry;
    if (result.array.use_count() == 1 && isOn(result.array->context(), context))
      drops.emplace(claims_.contains(key) ? result.lastUse : 0, [this, entry] { drop(entry); });
  }
  for (const std::shared_ptr<NodeState>& nodeState : largeWorkspaces_) {
    const std::shared_ptr<Context> own = nodeState->workspaceContext.lock();
    if (nodeState->users == 0 && own && isOn(*own, context))
      drops.emplace(nodeState->lastUse, [this, nodeState] { dropWorkspace(*nodeState); });
  }
  for (auto next = drops.begin(); next != drops.end() && !fits(); ++next) next->second();
  return fits();
}

void Cache::trim() {
  std::map<int, std::size_t> left;  // The bytes left for spares, by the device's index.
  std::size_t count = 0;
  for (std::size_t index = spares_.size(); index-- > 0;) {
    const Array& array = *spares_[index]->second.array;
    const auto [share, isFirst] = left.try_emplace(array.context().device().cudaIndex);
    if (isFirst) share->second = shareOfSpares(array.context());
    if (++count > mostSpares || array.ownBytes() > share->second) {
      drop(spares_[index]);
    } else {
      share->second -= array.ownBytes();
    }
  }
}

}  // namespace inventor_cuda::dataflow
