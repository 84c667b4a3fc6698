#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "interop/Destination.h"

namespace inventor_cuda {

/// A BUFFER loses its contents whenever it is mapped, and a LASTING_BUFFER keeps them.
enum class GlObjectKind { BUFFER, LASTING_BUFFER, TEXTURE_2D };

/// Keeps one OpenGL object registered with a device. Destroy it while the object's GL context is current.
class GlRegistration {
 public:
  GlRegistration() = default;
  GlRegistration(const GlRegistration&) = delete;
  GlRegistration& operator=(const GlRegistration&) = delete;
  virtual ~GlRegistration() = default;

  /// Valid only while the object is mapped.
  virtual Destination destination() = 0;
};

/// How a device writes OpenGL objects in place. Each call throws an Error if the driver refuses.
class GlSharing {
 public:
  virtual std::unique_ptr<GlRegistration> share(GlObjectKind kind, unsigned name) = 0;
  virtual void map(std::span<GlRegistration* const> objects) = 0;
  virtual void unmap(std::span<GlRegistration* const> objects) = 0;

 protected:
  ~GlSharing() = default;
};

}  // namespace inventor_cuda
