#pragma once

#include <inventor_cuda/SoCudaApi.h>

#include "interop/Kernel.h"

namespace inventor_cuda {

/// Runs a function for each thread of a grid, on the CPU.
class HostKernel final : public Kernel {
 public:
  HostKernel(std::vector<std::size_t> parameterBytes, SoCudaApi::HostBody body) : body_(std::move(body)) {
    parameterBytes_ = std::move(parameterBytes);
  }

  void launch(Stream /*stream*/, const LaunchShape& shape, void** arguments) override {
    const auto [width, height, depth] = shape.grid;
    const std::int64_t blocks = std::int64_t{width} * height * depth;
    const int threads = shape.block[0] * shape.block[1] * shape.block[2];
#pragma omp parallel for schedule(static) if (blocks > 1)
    for (std::int64_t block = 0; block < blocks; ++block) {
      SoCudaApi::Thread thread{toTriple(shape.grid), toTriple(shape.block), placeOf(block, shape.grid), {}};
      for (int index = 0; index < threads; ++index) {
        thread.threadIdx = placeOf(index, shape.block);
        body_(thread, arguments);
      }
    }
  }

 private:
  using Triple = SoCudaApi::Thread::Triple;

  static Triple toTriple(const std::array<int, 3>& size) {
    return {static_cast<unsigned>(size[0]), static_cast<unsigned>(size[1]), static_cast<unsigned>(size[2])};
  }

  static Triple placeOf(std::int64_t index, const std::array<int, 3>& size) {
    const std::int64_t row = index / size[0];
    return {static_cast<unsigned>(index % size[0]), static_cast<unsigned>(row % size[1]),
            static_cast<unsigned>(row / size[1])};
  }

  SoCudaApi::HostBody body_;
};

}  // namespace inventor_cuda
