#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

/// How much of a device's memory we hold, and may hold.
namespace inventor_cuda {

class Context;

/// Counts arrays, work areas and textures, over all the device's contexts. Any thread may call these three functions.
std::size_t bytesHeldOn(const Context& context);
void countHeldBytes(const Context& context, std::int64_t change);
/// The largest number of bytes held since the last call.
std::size_t takePeakOn(const Context& context);

/// The bytes that this thread has allocated minus those that it has freed, on any device.
std::int64_t bytesTakenByThread();

/// Applies to contexts that have no limit of their own. With 0, the budget follows the free memory.
void setMemoryLimit(std::size_t bytes);

struct Budget {
  static Budget of(Context& context);

  std::size_t bytes;
  /// Whether a limit was set. If not, the budget is 80% of the available memory, and work that cannot be split further
  /// may exceed it.
  bool isChosen;
};

/// While a hook lives, its function is called before each allocation in its thread, to make room or to throw.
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
