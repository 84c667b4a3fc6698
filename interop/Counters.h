#pragma once

#include <cstdint>

namespace inventor_cuda {

/// Totals since the process started. Subtract two readings to see what a frame cost.
struct Counters {
  std::int64_t bytesToDevice = 0;    ///< From host memory to a CUDA device or to OpenGL.
  std::int64_t bytesToHost = 0;      ///< From a CUDA device or from OpenGL.
  std::int64_t handOvers = 0;        ///< Rounds in which kernels wrote a batch of OpenGL objects.
  std::int64_t stagedHandOvers = 0;  ///< Those of the hand-overs that went through host memory.
  std::int64_t evaluations = 0;      ///< Runs of compute nodes.
  std::int64_t allocations = 0;      ///< Of arrays, work areas, pinned memory and OpenGL storage.
  std::int64_t plans = 0;            ///< FFT plans made.
  std::int64_t failures = 0;         ///< Errors that nodes and engines have posted.
  std::int64_t registrations = 0;    ///< OpenGL objects that are registered with CUDA now.
  std::int64_t bytesHeld = 0;        ///< In arrays and work areas now, on all devices.
  std::int64_t compilations = 0;     ///< Runs of NVRTC or of the system's compiler.
};

}  // namespace inventor_cuda
