#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "interop/Buffer.h"
#include "interop/GlSharing.h"

namespace inventor_cuda {

/// An OpenGL object that kernels write during a hand-over. Its GL context must be current in every call,
/// and when it is destroyed.
class SharedObject {
 public:
  SharedObject(const SharedObject&) = delete;
  SharedObject& operator=(const SharedObject&) = delete;
  virtual ~SharedObject();

  unsigned name() const { return name_; }

  /// Uploads contents that are in host memory already, and so need no hand-over.
  void fillFrom(const void* host);

 protected:
  explicit SharedObject(GlObjectKind kind);

  /// A registration must not outlive the storage that it was made for.
  void unregister() noexcept;

  virtual std::size_t usedBytes() const = 0;
  virtual std::size_t heldBytes() const { return usedBytes(); }
  virtual void upload(const void* host) = 0;
  /// Only objects that kernels also read override this.
  virtual void download(void* /*host*/) {}

  /// Called once OpenGL has the new contents, by either route.
  virtual void written() {}

 private:
  friend class GlBridge;

  GlObjectKind kind_;
  unsigned name_ = 0;
  std::unique_ptr<GlRegistration> registration_;
  int registeredDevice_ = -1;
  std::shared_ptr<Context> mappedAhead_;
  Buffer staging_;
  Buffer pinned_{MemoryKind::PINNED};
};

/// Vertex data or indices.
class SharedBuffer final : public SharedObject {
 public:
  SharedBuffer() : SharedObject(GlObjectKind::BUFFER) {}

  /// Returns whether the contents are kept, as they are when the size is unchanged. Allocates only if the storage no
  /// longer fits, and then at least `room` bytes.
  bool resize(std::size_t bytes, std::size_t room = 0);

 private:
  std::size_t usedBytes() const override { return size_; }
  std::size_t heldBytes() const override { return capacity_; }
  void upload(const void* host) override;

  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

struct TextureSampling {
  bool linear = true;
  bool mipmapped = true;
  bool repeatS = true;
  bool repeatT = true;
  /// For a surface that is seen at a slant. Filtering is anisotropic, except in a software renderer, where that is too
  /// slow and only the nearest mipmap is used.
  bool isSlanted = false;

  bool operator==(const TextureSampling&) const = default;
};

/// A 2D texture. COLOR is RGBA8 with mipmaps, because CUDA has no three-channel or unsized formats. NUMBER is one float
/// per texel, without mipmaps.
class SharedTexture final : public SharedObject {
 public:
  enum Texel { COLOR, NUMBER };

  explicit SharedTexture(Texel texel = COLOR) : SharedObject(GlObjectKind::TEXTURE_2D), texel_(texel) {}

  /// Discards the contents. Allocates only if the size changes.
  void resize(std::int64_t width, std::int64_t height);

  /// Sets how the texture is sampled, and makes its mipmaps if they are needed and stale.
  void prepare(const TextureSampling& sampling);

 private:
  std::size_t usedBytes() const override;
  void upload(const void* host) override;
  void written() override { mipmapsAreStale_ = true; }

  Texel texel_;
  int width_ = 0;
  int height_ = 0;
  bool mipmapsAreStale_ = true;
};

}  // namespace inventor_cuda
