#pragma once

#include <exception>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "interop/gl/SharedObjects.h"

namespace inventor_cuda {

/// One object to fill. `write` only launches kernels: evaluating and sizing are done before.
struct GlWrite {
  SharedObject* object;
  Context* context;
  std::function<void(Stream, Destination)> write;
  bool isRead = false;         ///< Whether `write` also reads what OpenGL has put in the object.
  std::exception_ptr failure;  ///< Set by the hand-over if this object could not be filled.
};

/// Carries results into one OpenGL context: in place where the driver allows, else through host memory.
class GlBridge {
 public:
  /// `notice` is told, once for each device, why sharing does not work.
  explicit GlBridge(std::function<void(const std::string&)> notice) : notice_(std::move(notice)) {}

  /// Maps all objects of a compute context together, because that costs the same as mapping one.
  void handOver(std::span<GlWrite> writes);

  /// Maps the object now for its next hand-over, which must be in the same context. OpenGL must not use it until then.
  /// A GPU takes about 0.17 ms to switch between CUDA and OpenGL, and mapping later would cost two more switches.
  static void mapAhead(SharedObject& object, Context& context);

 private:
  using Batch = std::span<GlWrite* const>;

  bool tryInPlace(Context& context, Batch batch);
  static void writeInPlace(Context& context, Batch batch);
  static void writeThroughHost(Context& context, Batch batch);

  std::function<void(const std::string&)> notice_;
  std::set<int> devicesThatCannotShare_;
};

}  // namespace inventor_cuda
