#include "interop/Budget.h"

#include <array>
#include <atomic>
#include <chrono>
#include <mutex>
#include <utility>

#include "interop/Context.h"
#include "interop/Error.h"

namespace inventor_cuda {
namespace {

struct Account {
  std::atomic<std::size_t> held;
  std::atomic<std::size_t> peak;
  std::mutex mutex;
  std::size_t usualBudget = 0;
  std::chrono::steady_clock::time_point expires;
};

Account& accountOf(const Context& context) {
  static constinit std::array<Account, 256> accounts{};
  return accounts[static_cast<std::uint8_t>(context.device().cudaIndex)];
}

constinit std::atomic<std::size_t> commonLimit{0};
thread_local std::int64_t takenByThread = 0;
thread_local AllocationHook* newestHook = nullptr;

}  // namespace

std::size_t bytesHeldOn(const Context& context) { return accountOf(context).held; }

void countHeldBytes(const Context& context, std::int64_t change) {
  Account& account = accountOf(context);
  if (const std::size_t held = account.held += change; held > account.peak) account.peak = held;
  takenByThread += change;
}

std::size_t takePeakOn(const Context& context) { return accountOf(context).peak.exchange(bytesHeldOn(context)); }

std::int64_t bytesTakenByThread() { return takenByThread; }

void setMemoryLimit(std::size_t bytes) { commonLimit = bytes; }

Budget Budget::of(Context& context) {
  if (const std::size_t chosen = context.memoryLimit > 0 ? context.memoryLimit : commonLimit) return {chosen, true};
  Account& account = accountOf(context);
  const std::scoped_lock lock(account.mutex);
  // Asking the driver takes longer than a small frame.
  if (const auto now = std::chrono::steady_clock::now(); now >= account.expires) {
    // Destructors call this too, so it must not throw. The next operation reports a lost device.
    try {
      account.usualBudget = (context.freeMemory() + account.held) / 5 * 4;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    }
    account.expires = now + std::chrono::seconds(2);
  }
  return {account.usualBudget, false};
}

AllocationHook::AllocationHook(Function function)
    : function_(std::move(function)), outer_(std::exchange(newestHook, this)) {}

AllocationHook::~AllocationHook() { newestHook = outer_; }

void AllocationHook::call(Context& context, std::size_t bytes) {
  if (newestHook) newestHook->function_(context, bytes);
}

}  // namespace inventor_cuda
