#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "interop/DeviceProperties.h"
#include "interop/Stream.h"

namespace inventor_cuda {

/// A point in a stream's work.
class Event {
 public:
  Event() = default;
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  virtual ~Event() = default;

  /// The stream must belong to the device that made the event.
  virtual void record(Stream stream) = 0;
  /// Makes the later work of any stream wait for this event. For a CPU stream, the call itself waits.
  virtual void makeWait(Stream stream) = 0;
  virtual bool isDone() = 0;
  /// Both events must be timed, done, and of the same device.
  virtual double millisecondsSince(Event& start) = 0;
};

/// Launches that can be queued again as one, which costs far less than making each.
class Recording {
 public:
  Recording() = default;
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  virtual ~Recording() = default;

  /// The launches use the arguments and addresses that they had when they were recorded.
  virtual void replay(Stream stream) = 0;
};

/// The size of a two-dimensional copy or fill.
struct Rows {
  std::size_t bytes = 0;  ///< Of one row.
  std::size_t count = 1;

  bool isEmpty() const { return bytes == 0 || count == 0; }
  /// From the start of the first row to the end of the last.
  std::size_t span(std::size_t pitch) const { return isEmpty() ? 0 : (count - 1) * pitch + bytes; }
};

/// A recursive mutex that knows its owner, so that misuse can be refused. Threads get it in the order in which they
/// asked; otherwise a worker's loop could starve the scene's thread.
class ThreadLock {
 public:
  void lock() {
    std::unique_lock guard(mutex_);
    if (!isOwner()) {
      const std::uint64_t ticket = nextTicket_++;
      released_.wait(guard, [&] { return served_ == ticket; });
      owner_ = std::this_thread::get_id();
    }
    ++depth_;
  }

  /// The calling thread must hold it.
  void unlock() {
    const std::scoped_lock guard(mutex_);
    if (--depth_ > 0) return;
    ++served_;
    released_.notify_all();
  }

  bool isHeldHere() const {
    const std::scoped_lock guard(mutex_);
    return isOwner();
  }

  bool isHeldElsewhere() const {
    const std::scoped_lock guard(mutex_);
    return depth_ > 0 && !isOwner();
  }

 private:
  bool isOwner() const { return depth_ > 0 && owner_ == std::this_thread::get_id(); }

  mutable std::mutex mutex_;
  std::condition_variable released_;
  std::uint64_t nextTicket_ = 0;
  std::uint64_t served_ = 0;
  std::thread::id owner_;
  int depth_ = 0;
};

class GlSharing;

enum class MemoryKind {
  DEVICE,  ///< What the context's kernels work on.
  PINNED,  ///< Host memory that the device copies to at full speed.
};

struct ContextOptions {
  bool shareWithGl = true;
  bool mapHostMemory = false;  ///< Kernels may address the context's pinned memory.

  bool operator==(const ContextOptions&) const = default;
};

/// A device with a stream and a source of memory. The CPU is a device like any other.
class Context : public std::enable_shared_from_this<Context> {
 public:
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  virtual ~Context() = default;

  const DeviceProperties& device() const { return device_; }
  const ContextOptions& options() const { return options_; }
  bool isHost() const { return !device_.isCuda(); }
  /// Held by the thread that has the context bound.
  ThreadLock& binding() { return binding_; }

  virtual Stream stream() = 0;
  /// Makes an additional stream. Destroying the last copy of the pointer waits for the stream's work.
  virtual std::shared_ptr<CUstream_st> makeStream() = 0;
  virtual std::unique_ptr<Event> makeEvent(bool isTimed) = 0;
  /// Null where results always reach OpenGL through host memory.
  virtual GlSharing* glSharing() = 0;
  /// Records what `work` queues in stream() from this thread, and runs none of it. Throws if `work` waits for the
  /// device. The CPU has no queue, so it returns null and does not call `work`.
  virtual std::unique_ptr<Recording> record(const std::function<void()>& /*work*/) { return nullptr; }
  virtual std::size_t freeMemory() = 0;
  /// Gives the driver what the context keeps for later allocations. Waits for the device.
  virtual void returnSpareMemory() {}
  /// Waits for all streams of the device, including the application's.
  virtual void waitForDevice() noexcept {}
  /// Whether a kernel has faulted, after which the device does no more work for this process.
  virtual bool isLost() noexcept { return false; }
  /// Whether kernels can use memory that the application got elsewhere.
  virtual bool canAddress(const void* memory) = 0;

  /// Use a Buffer, which calls these. Throws OutOfMemory.
  virtual void* allocate(std::size_t bytes, MemoryKind kind) = 0;
  virtual void release(void* memory, std::size_t bytes, MemoryKind kind) noexcept = 0;

  /// Use a Stream or copyRows(), which call these and count the bytes.
  virtual void copy(CUstream_st* stream, void* destination, std::size_t destinationPitch, const void* source,
                    std::size_t sourcePitch, Rows rows) = 0;
  virtual void zero(CUstream_st* stream, void* memory, std::size_t bytes) = 0;
  virtual void synchronize(CUstream_st* stream) = 0;
  virtual bool isDone(CUstream_st* stream) = 0;

  /// In bytes. With 0, the limit from setMemoryLimit() applies.
  std::atomic<std::size_t> memoryLimit = 0;

 protected:
  Context(DeviceProperties device, const ContextOptions& options) : device_(std::move(device)), options_(options) {}

 private:
  DeviceProperties device_;
  ContextOptions options_;
  ThreadLock binding_;
};

}  // namespace inventor_cuda
