#include "interop/gl/SharedPixels.h"

#include "interop/gl/Bindings.h"

#include <algorithm>

#include "interop/Tally.h"

namespace inventor_cuda {
namespace {

constexpr std::size_t pixelBytes = 8;

}  // namespace

void SharedPixels::reserve(int width, int height) {
  if (width <= heldWidth_ && height <= heldHeight_) return;
  width = std::max(width, heldWidth_);
  height = std::max(height, heldHeight_);
  requireTextureFits(width, height);
  unregister();
  heldWidth_ = heldHeight_ = 0;
  const TextureEdit edit(name());
  clearGlErrors();
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RG32UI, width, height, 0, GL_RG_INTEGER, GL_UNSIGNED_INT, nullptr);
  checkGlStorage(pixelBytes * width * height);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  heldWidth_ = width;
  heldHeight_ = height;
  tally(&Counters::allocations);
}

void SharedPixels::use(int columns, int rows) {
  columns_ = columns;
  rows_ = rows;
}

std::size_t SharedPixels::usedBytes() const { return pixelBytes * columns_ * rows_; }

std::size_t SharedPixels::heldBytes() const { return pixelBytes * heldWidth_ * heldHeight_; }

void SharedPixels::upload(const void* host) {
  const TextureEdit edit(name());
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, columns_, rows_, GL_RG_INTEGER, GL_UNSIGNED_INT, host);
}

void SharedPixels::download(void* host) {
  const ScratchFramebuffer source;
  glFramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, name(), 0);
  source.readToo();
  const PackedPixels packing;
  glReadPixels(0, 0, columns_, rows_, GL_RG_INTEGER, GL_UNSIGNED_INT, host);
  tally(&Counters::bytesToHost, static_cast<std::int64_t>(usedBytes()));
}

}  // namespace inventor_cuda
