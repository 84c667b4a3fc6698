#include "interop/Tally.h"

#include <mutex>

namespace inventor_cuda {
namespace {

constinit std::mutex totalsMutex;
constinit Counters totals;

}  // namespace

void tally(std::int64_t Counters::* counter, std::int64_t amount) {
  const std::scoped_lock lock(totalsMutex);
  totals.*counter += amount;
}

Counters readCounters() {
  const std::scoped_lock lock(totalsMutex);
  return totals;
}

}  // namespace inventor_cuda
