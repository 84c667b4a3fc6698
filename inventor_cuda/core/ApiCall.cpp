#include "inventor_cuda/core/ApiCall.h"

#include <atomic>
#include <new>

#include "interop/Tally.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/core/SceneThread.h"

namespace inventor_cuda {
namespace {

static_assert(SoCuda::SO_CUDA_DEVICE_ERROR == static_cast<int>(ErrorCode::DEVICE_FAILURE));

constinit std::atomic<Phase> phase{Phase::NOT_INITIALIZED};

/// A thread that fails in a loop must not fill the memory with messages that the scene's thread has yet to post.
constexpr int mostUnposted = 100;
constinit std::atomic<int> unposted{0};

ErrorCode codeOf(const std::exception& error) {
  if (const auto* ours = dynamic_cast<const Error*>(&error)) return ours->code();
  return dynamic_cast<const std::bad_alloc*>(&error) ? ErrorCode::OUT_OF_MEMORY : ErrorCode::DEVICE_FAILURE;
}

}  // namespace

void setPhase(Phase next) { phase = next; }

Phase currentPhase() { return phase; }

void requireRunning() {
  if (phase == Phase::NOT_INITIALIZED) throw Error("SoCuda::init() has not been called", ErrorCode::NOT_INITIALIZED);
  if (phase == Phase::FINISHED) throw Error("SoCuda::finish() has been called", ErrorCode::FINISHED);
}

LastError& lastErrorOfThisThread() {
  static thread_local LastError last;
  return last;
}

SoCuda::SoCudaError reportFailure(const char* call, const std::exception& error) {
  const auto value = static_cast<SoCuda::SoCudaError>(codeOf(error));
  const std::string source = call;
  const std::string cause = errorOf(error).detail();
  if (isSceneThread() || unposted < mostUnposted) {
    ++unposted;
    runOnSceneThread([=] {
      --unposted;
      postError(source, cause);
    });
  } else {
    tally(&Counters::failures);
  }
  lastErrorOfThisThread() = {value, source + ": " + cause};
  return value;
}

}  // namespace inventor_cuda
