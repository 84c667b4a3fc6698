#include "interop/gl/SharedObjects.h"

#include "interop/gl/Bindings.h"
#include "interop/gl/Gl.h"

#include <algorithm>
#include <array>
#include <exception>
#include <utility>

#include "interop/Tally.h"

namespace inventor_cuda {

SharedObject::SharedObject(GlObjectKind kind) : kind_(kind) {
  (kind_ == GlObjectKind::TEXTURE_2D ? glGenTextures : glGenBuffers)(1, &name_);
}

SharedObject::~SharedObject() {
  unregister();
  (kind_ == GlObjectKind::TEXTURE_2D ? glDeleteTextures : glDeleteBuffers)(1, &name_);
}

void SharedObject::fillFrom(const void* host) {
  unregister();
  staging_.release();
  pinned_.release();
  upload(host);
  written();
}

void SharedObject::unregister() noexcept {
  try {
    if (mappedAhead_) std::exchange(mappedAhead_, nullptr)->glSharing()->unmap(std::array{registration_.get()});
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the device has failed, and has said so.
  }
  registration_.reset();
}

bool SharedBuffer::resize(std::size_t bytes, std::size_t room) {
  if (bytes == size_) return true;
  room = std::max(room, bytes);
  if (!isGoodFit(capacity_, room)) {
    unregister();
    size_ = capacity_ = 0;
    const BufferBinding binding(GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING, name());
    clearGlErrors();
    glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(room), nullptr, GL_DYNAMIC_DRAW);
    checkGlStorage(room);
    capacity_ = room;
    tally(&Counters::allocations);
  }
  size_ = bytes;
  return false;
}

void SharedBuffer::upload(const void* host) {
  const BufferBinding binding(GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING, name());
  glBufferSubData(GL_ARRAY_BUFFER, 0, static_cast<GLsizeiptr>(size_), host);
}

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
