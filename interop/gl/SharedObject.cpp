#include "interop/gl/SharedObject.h"

#include "interop/gl/Gl.h"

#include <array>
#include <exception>
#include <utility>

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

}  // namespace inventor_cuda
