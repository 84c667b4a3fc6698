#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace inventor_cuda::toolkit {

/// The order in which to try EGL's devices, given the CUDA index of each (-1 for none): the wanted GPU,
/// then the other GPUs as CUDA numbers them, then the rest. EGL and CUDA number their devices independently.
std::vector<std::size_t> rankEglDevices(std::span<const int> cudaIndices, int wantedCudaIndex);

/// Call this with any new context current, before Coin draws in it.
void tellCoinOfContext();

/// An OpenGL context of the compatibility profile that needs no display. It is current once it is made.
class HeadlessContext {
 public:
  /// Throws a Failure if there is none to be had.
  explicit HeadlessContext(int wantedCudaIndex = -1);
  HeadlessContext(const HeadlessContext&) = delete;
  HeadlessContext& operator=(const HeadlessContext&) = delete;
  ~HeadlessContext();

  void makeCurrent() const;

 private:
  bool tryDisplay(void* display);

  void* display_ = nullptr;
  void* context_ = nullptr;
};

/// For a guest in another program's thread: no OpenGL context is current once it is made, and when it goes, the one
/// that was current before is so again. A thread cannot have one of GLX and one of EGL at once.
class KeptContext {
 public:
  KeptContext();
  KeptContext(const KeptContext&) = delete;
  KeptContext& operator=(const KeptContext&) = delete;
  ~KeptContext();

 private:
  unsigned eglApi_;  ///< It decides whether the host's next context is of OpenGL or of OpenGL ES.
  std::function<void()> restore_;
};

}  // namespace inventor_cuda::toolkit
