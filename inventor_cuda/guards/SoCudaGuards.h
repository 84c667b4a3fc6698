#pragma once

#include <inventor_cuda/SoBufferObject.h>

#include <functional>

struct CUctx_st;
struct cublasContext;

/// Holds something from its construction until release() or its end, in one thread. What it holds is neither resized,
/// moved nor deleted meanwhile.
///
/// Each guard's last argument is an `earlier` error code. If that is an error, the guard takes nothing and passes the
/// error on, so that a chain of steps needs one check at its end.
class INVENTOR_CUDA_API SoCudaGuard {
 public:
  using SoCudaError = SoCuda::SoCudaError;

  SoCudaGuard(const SoCudaGuard&) = delete;
  SoCudaGuard& operator=(const SoCudaGuard&) = delete;

  /// Whether the guard holds its object now.
  explicit operator bool() const { return static_cast<bool>(giveBack_); }
  SoCudaError getError() const { return error_; }
  /// Releases the object, even after a failure. Returns `earlier` if that is an error, and otherwise getError().
  SoCudaError release(SoCudaError earlier = SoCuda::SO_CUDA_SUCCESS);

 protected:
  explicit SoCudaGuard(SoCudaError earlier) : error_(earlier) {}
  ~SoCudaGuard() { release(); }

  /// Unless there is an error already, runs `take`, and keeps `giveBack` if that succeeds.
  void hold(const std::function<SoCudaError()>& take, std::function<SoCudaError()> giveBack);
  /// Runs a further step of acquiring the object. If the step fails, the object is released.
  void proceed(const std::function<SoCudaError()>& step);

 private:
  SoCudaError error_;
  std::function<SoCudaError()> giveBack_;
};

/// From SoBufferObject::map() to unmap().
class INVENTOR_CUDA_API SoCudaMapping : public SoCudaGuard {
 public:
  SoCudaMapping(SoBufferObject* source, SoBufferObject* target, SoBufferObject::AccessMode mode, std::size_t start = 0,
                std::size_t size = SO_BUFFER_SIZE_ALL, SoCudaError earlier = SoCuda::SO_CUDA_SUCCESS);
};

/// Holds a buffer from lockBuffer() to unlockBuffer(), and gives foreign code an address. That is a host address for an
/// SoCpuBufferObject, and otherwise a device address, to be used on `stream`. Unless the mode is READ_ONLY, releasing
/// the lock counts as a write.
class INVENTOR_CUDA_API SoCudaBufferLock : public SoCudaGuard {
 public:
  explicit SoCudaBufferLock(SoBufferObject* buffer, SoBufferObject::AccessMode mode = SoBufferObject::READ_WRITE,
                            const SoCudaStream& stream = {}, SoCudaError earlier = SoCuda::SO_CUDA_SUCCESS);

  /// Null unless the lock is held.
  template <class Element = void>
  Element* getPointer() const {
    return *this ? static_cast<Element*>(pointer_) : nullptr;
  }
  std::size_t getSize() const { return size_; }
  std::size_t getPitch() const { return pitch_; }
  const inventor_cuda::Layout& getLayout() const { return layout_; }
  SoCudaContext* getContext() const { return context_; }
  /// The cudaStream_t.
  CUstream_st* getStream() const { return stream_; }

 private:
  void* pointer_ = nullptr;
  std::size_t size_ = 0;
  std::size_t pitch_ = 0;
  inventor_cuda::Layout layout_;
  SoCudaContext* context_ = nullptr;
  CUstream_st* stream_ = nullptr;
};

/// From SoCudaContext::bind() to unbind(). Its raw handles, and those of the guards below, are null on the CPU.
class INVENTOR_CUDA_API SoCudaContextLock : public SoCudaGuard {
 public:
  explicit SoCudaContextLock(SoCudaContext* context, SoCudaError earlier = SoCuda::SO_CUDA_SUCCESS);

  SoCudaContext* getContext() const { return context_; }
  /// The driver's CUcontext.
  CUctx_st* getDriverContext() const { return *this ? driverContext_ : nullptr; }
  /// The cudaStream_t.
  CUstream_st* getStream() const { return *this ? stream_ : nullptr; }

 private:
  SoCudaContext* context_;
  CUctx_st* driverContext_ = nullptr;
  CUstream_st* stream_ = nullptr;
};

/// Binds a context, and lends a cuBLAS handle of its own that is set to its stream.
class INVENTOR_CUDA_API SoCudaBlasLock : public SoCudaContextLock {
 public:
  explicit SoCudaBlasLock(SoCudaContext* context, SoCudaError earlier = SoCuda::SO_CUDA_SUCCESS);

  /// The cublasHandle_t.
  cublasContext* getHandle() const { return *this ? handle_ : nullptr; }

 private:
  cublasContext* handle_ = nullptr;
};

namespace inventor_cuda {
struct LentPlan;
}

/// Binds a context, and lends an FFT plan that is set to its stream. The context keeps its last eight plans.
class INVENTOR_CUDA_API SoCudaFftPlanLock : public SoCudaContextLock {
 public:
  /// The spectrum of real data has width / 2 + 1 columns, and TO_REAL destroys it.
  enum Kind { FORWARD, INVERSE, FROM_REAL, TO_REAL };
  /// Unscaled transforms that lie one after another with no gaps.
  struct Shape {
    Kind kind = FORWARD;
    inventor_cuda::Dimensions size{1, 1, 1};  ///< x runs fastest.
    std::int64_t batch = 1;
    bool isDoublePrecision = false;
  };

  SoCudaFftPlanLock(SoCudaContext* context, const Shape& shape, SoCudaError earlier = SoCuda::SO_CUDA_SUCCESS);

  /// The cufftHandle, or -1.
  int getHandle() const { return *this ? handle_ : -1; }
  /// Runs the plan on either device, between addresses in its context. Only the complex kinds may work in place.
  SoCudaError execute(void* input, void* output) const;

 private:
  std::shared_ptr<inventor_cuda::LentPlan> plan_;
  int handle_ = -1;
};
