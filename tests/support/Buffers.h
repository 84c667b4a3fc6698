#pragma once

#include <Inventor/sensors/SoNodeSensor.h>
#include <inventor_cuda/SoCpuBufferObject.h>
#include <inventor_cuda/SoCudaGuards.h>
#include <inventor_cuda/SoGLBufferObject.h>

#include "tests/support/Arrays.h"
#include "tests/support/Messages.h"

namespace test {

inline constexpr SoCuda::SoCudaError success = SoCuda::SO_CUDA_SUCCESS;

/// "device", "host", "pinned", or "gl", which needs a current OpenGL context.
inline Ref<SoBufferObject> makeBuffer(const std::string& kind, std::size_t bytes, SoCudaContext* context = nullptr) {
  auto* const host = kind == "host" || kind == "pinned" ? new SoCpuBufferObject : nullptr;
  auto* const gl = kind == "gl" ? new SoGLBufferObject : nullptr;
  Ref<SoBufferObject> buffer(host ? host : gl ? gl : static_cast<SoBufferObject*>(new SoCudaBufferObject));
  if (host) host->pinned = kind == "pinned";
  if (context) buffer->context = context;
  REQUIRE(buffer->setSize(bytes));
  if (gl) REQUIRE(gl->getId() != 0);
  return buffer;
}

/// A buffer of these characters, which are easier to compare than numbers.
inline Ref<SoBufferObject> textBuffer(const std::string& kind, const std::string& text,
                                      SoCudaContext* context = nullptr) {
  Ref<SoBufferObject> buffer = makeBuffer(kind, text.size(), context);
  buffer->type = SoCudaNode::UINT8;
  REQUIRE(buffer->copyFromHost(text.data(), text.size()));
  return buffer;
}

/// All of its bytes, the gaps between rows too.
inline std::string textOf(const SoBufferObject& buffer) {
  std::string text(buffer.getSize(), '?');
  const Ref<SoCpuBufferObject> host(new SoCpuBufferObject(text.data(), text.size()));
  REQUIRE(host->memcpy(&buffer) == success);
  return text;
}

inline Ref<SoCudaContext> makeContext(bool mapsHostMemory = false) {
  Ref<SoCudaContext> context(new SoCudaContext);
  context->mapHostMemory = mapsHostMemory;
  return context;
}

/// Checks that the call fails with this error, and posts one message that holds the cause.
template <class Call>
void checkRefused(SoCuda::SoCudaError expected, const std::string& cause, const Call& call) {
  CAPTURE(cause);
  Messages messages;
  SoCuda::getLastError();
  if constexpr (std::is_same_v<decltype(call()), SoCuda::SoCudaError>) {
    CHECK(call() == expected);
  } else {
    CHECK_FALSE(call());
  }
  CHECK(SoCuda::getLastError() == expected);
  CHECK_THAT(SoCuda::getLastErrorMessage(), mentions(cause));
  CHECK_THAT(messages.takeOne(), mentions(cause));
}

/// Tells when a node is deleted.
class DeathWatch {
 public:
  explicit DeathWatch(SoNode& node) { sensor_.attach(&node); }
  bool isAlive() const { return sensor_.getAttachedNode() != nullptr; }

 private:
  SoNodeSensor sensor_;
};

}  // namespace test
