// The application calls CUDA and its libraries itself here.
#include <Sonames.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cufft.h>

#include <future>

#include "interop/cuda/Check.h"
#include "interop/cuda/Driver.h"
#include "tests/support/Buffers.h"
#include "tests/support/TestKernels.h"

using namespace test;

TEST_CASE("a call leaves the thread the CUDA context that it had, or none", "[gpu]") {
  const Ref<SoCudaContext> context = makeContext();
  const auto buffer = textBuffer("device", "abcd", context.get());
  const Handle kernel = testKernel("writeLate");
  const auto seen = std::async(std::launch::async, [&] {
                      std::vector<bool> hasContext;
                      const auto look = [&] {
                        CUcontext current = nullptr;
                        LATE(inventor_cuda::libcuda, cuCtxGetCurrent)(&current);
                        hasContext.push_back(current != nullptr);
                      };
                      const SoCudaStream stream(context.get());
                      SoCudaEvent event;
                      buffer->memsetAsync("x", 1, 0, 4, stream);
                      buffer->copyFromHost("y", 1);
                      SoCudaApi::setParameters(kernel.get(), buffer.get(), 1.0F);
                      SoCudaApi::launch(kernel.get(), 1, 1, 1, stream);
                      event.record(stream);
                      event.synchronize();
                      stream.synchronize();
                      look();
                      context->bind();
                      look();
                      context->unbind();
                      look();
                      SoCuda::setThreadDevice(0);
                      buffer->memset("z");
                      look();
                      return hasContext;
                    }).get();
  CHECK(seen == std::vector{false, true, false, true});
}

TEST_CASE("cudaMallocPitch's memory and the application's stream are wrapped, and host memory is refused", "[gpu]") {
  void* memory = nullptr;
  std::size_t pitch = 0;
  cudaStream_t stream = nullptr;
  REQUIRE(cudaMallocPitch(&memory, &pitch, 100, 3000) == cudaSuccess);
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  {
    const TestScene scene("DEF image SoCudaBufferObject { type UINT8  dimensions 100 3000 1 }");
    auto& image = scene.get<SoCudaBufferObject>("image");
    std::vector<char> host(pitch * 3000);
    checkRefused(SoCuda::SO_CUDA_INVALID_CONTEXT, "SoCpuBufferObject wraps",
                 [&] { return image.wrap(host.data(), host.size()); });
    REQUIRE(image.wrap(memory, pitch * 3000, pitch, SoCudaStream(nullptr, stream)) == success);
    cudaMemsetAsync(memory, 9, pitch * 3000, stream);
    cudaMemset2DAsync(memory, pitch, 2, 100, 3000, stream);
    image.touch();
    CHECK(statisticsOf(image).sum == 600'000);
  }
  cudaStreamDestroy(stream);
  cudaFree(memory);
}

TEST_CASE("work on the legacy default stream is ordered against the context's", "[gpu]") {
  const Ref<SoCudaBufferObject> buffer = bufferOf({ElementType::FLOAT, {1, 1, 1}}, {0});
  const Handle late = testKernel("writeLate");
  SoCudaApi::setParameters(late.get(), buffer->getLocation(), 3.0F);
  SoCudaApi::launch(late.get(), 1, 1, 1, SoCudaStream(nullptr, nullptr));
  buffer->touch();
  CHECK(valuesOf(*buffer) == Values{3});
}

TEST_CASE("foreign code uses the raw handles of cuFFT and cuBLAS", "[gpu]") {
  const auto values = bufferOf({ElementType::COMPLEX_FLOAT, {2, 1, 1}}, {3, 1});
  values->context = makeContext().get();
  {
    const SoCudaFftPlanLock plan(values->getContext(), {.size = {2, 1, 1}});
    const SoCudaBufferLock lock(values.get());
    CHECK(cufftExecC2C(plan.getHandle(), lock.getPointer<cufftComplex>(), lock.getPointer<cufftComplex>(),
                       CUFFT_FORWARD) == CUFFT_SUCCESS);
  }
  CHECK(valuesOf(*values) == Values{4, 2});
  {
    const SoCudaBlasLock blas(values->getContext());
    const SoCudaBufferLock lock(values.get());
    // Linking it would hide whether the library loads it on first use.
    static constexpr inventor_cuda::LateLibrary cublas{inventor_cuda::sonames::cublas, "this test"};
    const float factor = 10;
    CHECK(LATE(cublas, cublasSscal_v2)(blas.getHandle(), 4, &factor, lock.getPointer<float>(), 1) ==
          CUBLAS_STATUS_SUCCESS);
  }
  CHECK(valuesOf(*values) == Values{40, 20});
}

TEST_CASE("the errors that a faulted kernel leaves behind are told apart", "[gpu]") {
  for (const cudaError_t status :
       {cudaErrorIllegalAddress, cudaErrorAssert, cudaErrorLaunchFailure, cudaErrorMpsClientTerminated}) {
    CHECK(inventor_cuda::codeOf(status) == inventor_cuda::ErrorCode::LAUNCH_FAILED);
    CHECK_THROWS_WITH(inventor_cuda::check(status, "a copy"),
                      mentions("a copy found that an earlier launch had failed"));
  }
}
