#pragma once

#include <GL/glew.h>

#include <cuda_gl_interop.h>
#include <inventor_cuda/Stream.h>

#include <functional>
#include <vector>

#include "interop/cuda/Check.h"

namespace benchmark {

/// Vertex buffers that CUDA writes, with nothing of ours or of Coin's in between: the least that a frame can cost.
class BareInterop {
 public:
  BareInterop(int count, std::size_t bytes) : names_(count), resources_(count) {
    glGenBuffers(count, names_.data());
    for (int index = 0; index < count; ++index) {
      bind(index);
      glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(bytes), nullptr, GL_DYNAMIC_DRAW);
      inventor_cuda::check(
          cudaGraphicsGLRegisterBuffer(&resources_[index], names_[index], cudaGraphicsRegisterFlagsWriteDiscard),
          "registering");
    }
  }
  BareInterop(const BareInterop&) = delete;
  BareInterop& operator=(const BareInterop&) = delete;
  ~BareInterop() {
    for (cudaGraphicsResource_t resource : resources_) cudaGraphicsUnregisterResource(resource);
    glDeleteBuffers(static_cast<GLsizei>(names_.size()), names_.data());
  }

  void bind(int index) const { glBindBuffer(GL_ARRAY_BUFFER, names_[index]); }

  /// Maps all buffers in one call, for `kernels` to write.
  void write(inventor_cuda::Stream stream, const std::function<void(const std::vector<float*>&)>& kernels) {
    const auto count = static_cast<int>(resources_.size());
    inventor_cuda::check(cudaGraphicsMapResources(count, resources_.data(), stream.handle()), "mapping");
    std::vector<float*> memories;
    for (cudaGraphicsResource_t resource : resources_) {
      void* memory = nullptr;
      std::size_t bytes = 0;
      inventor_cuda::check(cudaGraphicsResourceGetMappedPointer(&memory, &bytes, resource), "mapping");
      memories.push_back(static_cast<float*>(memory));
    }
    kernels(memories);
    inventor_cuda::check(cudaGraphicsUnmapResources(count, resources_.data(), stream.handle()), "unmapping");
  }

 private:
  std::vector<GLuint> names_;
  std::vector<cudaGraphicsResource_t> resources_;
};

}  // namespace benchmark
