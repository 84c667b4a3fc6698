#pragma once

#include <Inventor/fields/SoSFNode.h>
#include <inventor_cuda/SoCudaContext.h>

#include <memory>
#include <mutex>
#include <string>

#include "interop/DeviceChoice.h"
#include "inventor_cuda/devices/Holds.h"

namespace inventor_cuda {

/// `type` is an SoCudaDevice::Type.
DeviceChoice toDeviceChoice(int type, int index);
/// What a device node asks for. AUTO without an index is the default choice.
DeviceChoice choiceOf(const SoCudaDevice& node);
/// Opens a context only if the choice names neither the CPU nor an existing device's index.
DeviceProperties deviceFor(const DeviceChoice& choice, const ContextOptions& options);

struct LentLibraries;

/// The context behind an SoCudaContext. It keeps a copy of the node's settings, so that any thread can open it.
class OpenContext {
 public:
  static const std::shared_ptr<OpenContext>& of(const SoCudaContext& node) { return node.open_; }
  /// The node that stands for a default context. It is never deleted.
  static SoCudaContext& nodeForDefault(const std::shared_ptr<Context>& context);
  static bool standsForDefault(const SoCudaContext& node) { return of(node)->isDefault_; }

  /// Call this in the scene's thread only.
  void readSettings(const SoCudaContext& node);
  /// Opens the context anew if the settings have changed, unless fix() has been called.
  std::shared_ptr<Context> open();
  /// Opens the context for good, because the application is about to get handles to it.
  std::shared_ptr<Context> fix();

  Holds holds;
  /// Only the thread that has the context bound may use these.
  std::shared_ptr<LentLibraries> libraries;

 private:
  struct Settings {
    DeviceChoice choice;
    ContextOptions options;
    std::string mistake;

    bool operator==(const Settings&) const = default;
  };

  std::recursive_mutex mutex_;
  Settings wanted_;
  Settings opened_;
  std::shared_ptr<Context> context_;
  bool isFixed_ = false;
  bool isDefault_ = false;
};

/// The context that a `context` field, which is not empty, stands for.
std::shared_ptr<Context> contextIn(const SoSFNode& field);
/// Any thread may call this.
std::shared_ptr<Context> contextOf(const SoCudaContext& node);

/// The context that this thread bound last, or null.
std::shared_ptr<Context> boundContext();
/// The bound context, or the default context if none is bound.
std::shared_ptr<Context> currentContext();

}  // namespace inventor_cuda
