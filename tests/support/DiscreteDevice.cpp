#include "tests/support/DiscreteDevice.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <vector>

#include "interop/Error.h"

namespace test {
namespace {

using namespace inventor_cuda;

/// The memory of all stand-ins, since each can copy from any other.
class DeviceMemory {
 public:
  static DeviceMemory& get() {
    static auto* const memory = new DeviceMemory;
    return *memory;
  }

  void* map(std::size_t bytes, MemoryKind kind) {
    void* const start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw OutOfMemory("the stand-in", bytes, 0);
    std::memset(start, '?', bytes);
    if (kind == MemoryKind::DEVICE) mprotect(start, bytes, PROT_NONE);
    blocks_[static_cast<std::byte*>(start)] = {bytes, kind};
    return start;
  }

  void unmap(void* start) {
    munmap(start, blocks_.at(static_cast<std::byte*>(start)).bytes);
    blocks_.erase(static_cast<std::byte*>(start));
  }

  /// False for the host's ordinary memory.
  bool holds(const void* address) const {
    const auto after = blocks_.upper_bound(static_cast<const std::byte*>(address));
    return after != blocks_.begin() && address < std::prev(after)->first + std::prev(after)->second.bytes;
  }

  void runOnDevice(const std::function<void()>& work) {
    if (depth_++ == 0) protect(PROT_READ | PROT_WRITE);
    work();
    if (--depth_ == 0) protect(PROT_NONE);
  }

 private:
  struct Block {
    std::size_t bytes;
    MemoryKind kind;
  };

  void protect(int access) const {
    for (const auto& [start, block] : blocks_) {
      if (block.kind == MemoryKind::DEVICE) mprotect(start, block.bytes, access);
    }
  }

  std::map<std::byte*, Block, std::less<>> blocks_;
  int depth_ = 0;
};

struct Queue : std::enable_shared_from_this<Queue> {
  static Queue& of(CUstream_st* stream) { return *reinterpret_cast<Queue*>(stream); }
  CUstream_st* handle() { return reinterpret_cast<CUstream_st*>(this); }

  std::size_t end() const { return started + waiting.size(); }
  void runUpTo(std::size_t place) {
    while (started < place) {
      const std::function<void()> work = std::move(waiting.front());
      waiting.pop_front();
      ++started;
      DeviceMemory::get().runOnDevice(work);
    }
  }
  void finish() { runUpTo(end()); }

  std::deque<std::function<void()>> waiting;
  std::size_t started = 0;
};

class QueueEvent final : public Event {
 public:
  void record(Stream stream) override {
    queue_ = Queue::of(stream.handle()).shared_from_this();
    place_ = queue_->end();
  }
  void makeWait(Stream stream) override {
    if (!queue_) return;
    const auto wait = [queue = queue_, place = place_] { queue->runUpTo(place); };
    stream.isHost() ? wait() : queueKernel(stream.handle(), wait);
  }
  bool isDone() override { return !queue_ || queue_->started >= place_; }
  double millisecondsSince(Event& /*start*/) override { return 0; }

 private:
  std::shared_ptr<Queue> queue_;
  std::size_t place_ = 0;
};

void copyNow(void* to, std::size_t toPitch, const void* from, std::size_t fromPitch, Rows rows) {
  for (std::size_t row = 0; row < rows.count; ++row)
    std::memcpy(static_cast<std::byte*>(to) + row * toPitch, static_cast<const std::byte*>(from) + row * fromPitch,
                rows.bytes);
}

class DiscreteContext final : public Context {
 public:
  /// No driver has a device of this index.
  explicit DiscreteContext(const ContextOptions& options)
      : Context({.cudaIndex = 1000, .name = "stand-in", .totalMemory = 1 << 30, .processors = 1}, options) {}
  ~DiscreteContext() override { waitForDevice(); }

  Stream stream() override { return {*this, queues_.front()->handle()}; }
  std::shared_ptr<CUstream_st> makeStream() override {
    const std::shared_ptr<Queue> queue = queues_.emplace_back(std::make_shared<Queue>());
    return {queue->handle(), [queue](CUstream_st* /*stream*/) { queue->finish(); }};
  }
  std::unique_ptr<Event> makeEvent(bool /*isTimed*/) override { return std::make_unique<QueueEvent>(); }
  GlSharing* glSharing() override { return nullptr; }
  std::size_t freeMemory() override { return device().totalMemory; }
  void waitForDevice() noexcept override { std::ranges::for_each(queues_, &Queue::finish); }
  bool canAddress(const void* memory) override { return DeviceMemory::get().holds(memory); }

  void* allocate(std::size_t bytes, MemoryKind kind) override { return DeviceMemory::get().map(bytes, kind); }

  /// As cudaFreeHost() and cudaFreeAsync(). The latter's work runs at once, so that another stream's would come too
  /// late.
  void release(void* memory, std::size_t /*bytes*/, MemoryKind kind) noexcept override {
    kind == MemoryKind::PINNED ? waitForDevice() : queues_.front()->finish();
    DeviceMemory::get().unmap(memory);
  }

  /// As CUDA does, it takes a pageable source at once, and waits where the destination is pageable.
  void copy(CUstream_st* stream, void* to, std::size_t toPitch, const void* from, std::size_t fromPitch,
            Rows rows) override {
    const auto taken = std::make_shared<std::vector<std::byte>>();
    if (!canAddress(from)) {
      taken->assign(static_cast<const std::byte*>(from), static_cast<const std::byte*>(from) + rows.span(fromPitch));
      from = taken->data();
    }
    queueKernel(stream, [taken, to, toPitch, from, fromPitch, rows] { copyNow(to, toPitch, from, fromPitch, rows); });
    if (!canAddress(to)) synchronize(stream);
  }

  void zero(CUstream_st* stream, void* memory, std::size_t bytes) override {
    queueKernel(stream, [=] { std::fill_n(static_cast<std::byte*>(memory), bytes, std::byte{}); });
  }

  void synchronize(CUstream_st* stream) override { Queue::of(stream).finish(); }
  bool isDone(CUstream_st* stream) override { return Queue::of(stream).waiting.empty(); }

 private:
  std::vector<std::shared_ptr<Queue>> queues_{std::make_shared<Queue>()};
};

}  // namespace

std::shared_ptr<Context> openDiscreteDevice(const ContextOptions& options) {
  return std::make_shared<DiscreteContext>(options);
}

void queueKernel(CUstream_st* stream, std::function<void()> kernel) {
  Queue::of(stream).waiting.push_back(std::move(kernel));
}

}  // namespace test
