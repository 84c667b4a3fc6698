#pragma once

#include <omp.h>

#include <atomic>
#include <cstdint>
#include <exception>

namespace inventor_cuda {

inline int threadCount() { return omp_get_max_threads(); }
/// Within a task, it is below the count of threads that forEachTask() was given.
inline int threadNumber() { return omp_get_thread_num(); }

/// Calls `task(index)` on all cores, roughly in order. If tasks throw, the exception of the lowest index is rethrown.
template <class Task>
void forEachTask(std::int64_t count, const Task& task, int threads = threadCount()) {
  std::exception_ptr failure;
  std::atomic<std::int64_t> firstFailed = count;
#pragma omp parallel for schedule(dynamic) if (count > 1) num_threads(threads)
  for (std::int64_t index = 0; index < count; ++index) {
    try {
      if (index < firstFailed) task(index);
    } catch (...) {
#pragma omp critical(inventorCudaTaskFailure)
      if (index < firstFailed) {
        firstFailed = index;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace inventor_cuda
