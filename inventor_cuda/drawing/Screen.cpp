#include "inventor_cuda/drawing/Screen.h"

namespace inventor_cuda {

void Screen::fill(const std::function<void(Stream, Destination)>& write, bool readsLayer) {
  GlWrite pixels{&layer_.pixels(), context_.get(), write, readsLayer};
  bridge_->handOver({&pixels, 1});
  if (pixels.failure) std::rethrow_exception(pixels.failure);
}

}  // namespace inventor_cuda
