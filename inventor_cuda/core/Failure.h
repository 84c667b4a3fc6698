#pragma once

#include <Inventor/sensors/SoOneShotSensor.h>
#include <inventor_cuda/ErrorSource.h>
#include <inventor_cuda/Fields.h>

#include <cstdint>
#include <memory>
#include <string>

#include "interop/Context.h"

class SoFieldContainer;

namespace inventor_cuda {

/// Its numbers may differ in each frame, and that is no news.
class DriftingError : public FieldError {
 public:
  using FieldError::FieldError;
};

/// Why an object has no result. Those after it share its failure, and do not post it again.
struct Failure : NodeError {
  /// Does nothing the second time, or while reports are deferred.
  void post() const;

  bool isDeviceLost = false;
  mutable bool isNews = false;
};

/// Carries an input's failure out of a computation.
struct InputFailure : std::exception {
  explicit InputFailure(std::shared_ptr<const Failure> of) : failure(std::move(of)) {}
  const char* what() const noexcept override { return failure->cause.c_str(); }

  std::shared_ptr<const Failure> failure;
};

/// While one lives, failures are kept and not posted, until their result is asked for in earnest.
class DeferredReports {
 public:
  DeferredReports();
  DeferredReports(const DeferredReports&) = delete;
  DeferredReports& operator=(const DeferredReports&) = delete;
  ~DeferredReports();
};

/// Turns one object's exceptions into failures, and tells which of them are news.
///
/// After a shortage it touches the object once, before the host's next frame. Memory that was short in one frame is
/// often back by then, since replaced nodes and their OpenGL objects go late, and a refused call may go through.
class FailureHistory {
 public:
  explicit FailureHistory(SoFieldContainer& owner) : owner_(&owner) {}

  /// `context` is the one that it has worked in, or null.
  std::shared_ptr<Failure> add(const std::exception& error, Context* context);
  void addSuccess();

 private:
  /// Returns whether this was the second try. Otherwise it arranges for one.
  bool wasTriedAgain();

  SoFieldContainer* owner_;
  std::string lastCause_;
  const SoField* lastField_ = nullptr;
  std::unique_ptr<SoOneShotSensor> retry_;
  bool isRetrying_ = false;
  std::uint64_t triedAs_ = 0;
};

/// A node's id, or 0 for an engine, which has none.
std::uint64_t idOf(const SoFieldContainer& object);

}  // namespace inventor_cuda
