#pragma once

#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/Stream.h>

#include <memory>

class SoCudaContext;
class SoCudaEvent;

namespace inventor_cuda {
class Event;
struct Streams;
}  // namespace inventor_cuda

/// A queue of work in a context. It is a value: copies share the stream, and keep it and its context alive.
/// On the CPU all work is done when its call returns. Any thread may use it.
class INVENTOR_CUDA_API SoCudaStream {
 public:
  /// Stands for the context's own stream, in whichever context it is used.
  SoCudaStream() = default;
  /// A new stream, whose work can overlap that of others. Null means the current context, or else the default one.
  explicit SoCudaStream(const SoCudaContext* context);
  /// The application's cudaStream_t, which must outlive its use here.
  SoCudaStream(const SoCudaContext* context, CUstream_st* handle);
  /// The stream of a node or of an evaluation.
  SoCudaStream(inventor_cuda::Stream stream);

  /// False if the stream could not be made. Using it then gives SO_CUDA_INVALID_CONTEXT.
  bool isValid() const { return isValid_; }
  /// The cudaStream_t, or null on the CPU.
  CUstream_st* getHandle() const;

  SoCuda::SoCudaError synchronize() const;
  bool isDone() const;
  /// Makes later work wait for the event, which may be of any context.
  SoCuda::SoCudaError wait(const SoCudaEvent& event) const;

 private:
  friend struct inventor_cuda::Streams;
  std::shared_ptr<inventor_cuda::Context> context_;
  std::shared_ptr<CUstream_st> handle_;
  bool isValid_ = true;
};

/// A point in a stream's work, to wait for or to time.
class INVENTOR_CUDA_API SoCudaEvent {
 public:
  SoCudaEvent();
  SoCudaEvent(SoCudaEvent&&) noexcept;
  SoCudaEvent& operator=(SoCudaEvent&&) noexcept;
  ~SoCudaEvent();

  SoCuda::SoCudaError record(const SoCudaStream& stream = {});
  /// An event that was never recorded is done.
  SoCuda::SoCudaError synchronize() const;
  bool isDone() const;
  /// Waits for both events, which must have been recorded on the same device. Returns 0 after a failure.
  double getMillisecondsSince(const SoCudaEvent& start) const;

 private:
  friend class SoCudaStream;
  std::unique_ptr<inventor_cuda::Event> event_;
  int device_ = -1;
};
