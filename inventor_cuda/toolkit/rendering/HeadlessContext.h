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
  /// Throws a Failure if EGL gives no context.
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

/// Releases the thread's current OpenGL context, which may be the host program's, and restores it on destruction. A
/// thread cannot have a GLX and an EGL context current at once.
class SavedGlContext {
 public:
  SavedGlContext();
  SavedGlContext(const SavedGlContext&) = delete;
  SavedGlContext& operator=(const SavedGlContext&) = delete;
  ~SavedGlContext();

 private:
  unsigned eglApi_;  ///< Decides whether the host program's next context is OpenGL or OpenGL ES.
  std::function<void()> restore_;
};

}  // namespace inventor_cuda::toolkit
