#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

/// How much of a device's memory we hold, and may hold.
namespace inventor_cuda {

class Context;

/// In arrays, work areas and textures, over all the device's contexts. Any thread may call these three.
std::size_t bytesHeldOn(const Context& context);
void countHeldBytes(const Context& context, std::int64_t change);
/// The most since the last call.
std::size_t takePeakOn(const Context& context);

/// What this thread has taken, less what it has freed, on any device.
std::int64_t bytesTakenByThread();

/// For the contexts that have no limit of their own. 0 leaves it to what is free.
void setMemoryLimit(std::size_t bytes);

struct Budget {
  static Budget of(Context& context);

  std::size_t bytes;
  /// If not, it is 80% of what is free, and work that cannot be cut any smaller may take the rest.
  bool isChosen;
};

/// While one lives, it is called before each allocation of its thread, to make room or to throw.
class AllocationHook {
 public:
  using Function = std::function<void(Context&, std::size_t bytes)>;

  explicit AllocationHook(Function function);
  AllocationHook(const AllocationHook&) = delete;
  AllocationHook& operator=(const AllocationHook&) = delete;
  ~AllocationHook();

  static void call(Context& context, std::size_t bytes);

 private:
  Function function_;
  AllocationHook* outer_;
};

}  // namespace inventor_cuda
