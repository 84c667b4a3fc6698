#include "interop/gl/SharedTexture.h"

#include "interop/gl/Bindings.h"

#include <algorithm>

#include "interop/Tally.h"

namespace inventor_cuda {
namespace {

constexpr std::size_t texelBytes = 4;

}  // namespace

void SharedTexture::resize(std::int64_t width, std::int64_t height) {
  if (width == width_ && height == height_) return;
  requireTextureFits(width, height);
  unregister();
  width_ = height_ = 0;
  const TextureEdit edit(name());
  clearGlErrors();
  // Every level is made now: adding one later would move the storage from under its registration.
  for (int level = 0; texel_ == COLOR ? std::max(width, height) >> level > 0 : level == 0; ++level) {
    const auto side = [&](std::int64_t full) { return std::max(static_cast<GLsizei>(full >> level), 1); };
    glTexImage2D(GL_TEXTURE_2D, level, texel_ == COLOR ? GL_RGBA8 : GL_R32F, side(width), side(height), 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, nullptr);
  }
  if (texel_ == NUMBER) glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  checkGlStorage(static_cast<std::size_t>(width * height) * texelBytes);
  width_ = static_cast<int>(width);
  height_ = static_cast<int>(height);
  tally(&Counters::allocations);
}

void SharedTexture::prepare(const TextureSampling& sampling) {
  const TextureEdit edit(name());
  const GLint filter = sampling.linear ? GL_LINEAR : GL_NEAREST;
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
  const bool isCheap = sampling.isSlanted && isSoftwareGl();
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER,
                  !sampling.mipmapped ? filter
                  : isCheap           ? GL_LINEAR_MIPMAP_NEAREST
                                      : GL_LINEAR_MIPMAP_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, sampling.repeatS ? GL_REPEAT : GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, sampling.repeatT ? GL_REPEAT : GL_CLAMP_TO_EDGE);
  if (sampling.isSlanted && !isCheap && GLEW_EXT_texture_filter_anisotropic)
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_ANISOTROPY_EXT, 8);
  if (sampling.mipmapped && mipmapsAreStale_) {
    glGenerateMipmap(GL_TEXTURE_2D);
    mipmapsAreStale_ = false;
  }
}

std::size_t SharedTexture::usedBytes() const {
  return static_cast<std::size_t>(width_) * static_cast<std::size_t>(height_) * texelBytes;
}

void SharedTexture::upload(const void* host) {
  const TextureEdit edit(name());
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width_, height_, texel_ == COLOR ? GL_RGBA : GL_RED,
                  texel_ == COLOR ? GL_UNSIGNED_BYTE : GL_FLOAT, host);
}

}  // namespace inventor_cuda
