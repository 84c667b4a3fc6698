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

/// An error whose message may have other numbers in each frame. Such a change is not reported again.
class DriftingError : public FieldError {
 public:
  using FieldError::FieldError;
};

/// Why an object has no result. The objects downstream share this failure, and do not post it again.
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

/// While this object lives, failures are kept and not posted. Each is posted when its result is next asked for.
class DeferredReports {
 public:
  DeferredReports();
  DeferredReports(const DeferredReports&) = delete;
  DeferredReports& operator=(const DeferredReports&) = delete;
  ~DeferredReports();
};

/// Turns one object's exceptions into failures, and tells which of them have not been reported yet.
///
/// After a lack of memory or a device failure, it touches the object once, before the application's next frame. The
/// retry often succeeds, since replaced nodes and their OpenGL objects are freed late.
class FailureHistory {
 public:
  explicit FailureHistory(SoFieldContainer& owner) : owner_(&owner) {}

  /// `context` is the context that the object has worked in, or null.
  std::shared_ptr<Failure> add(const std::exception& error, Context* context);
  void addSuccess();

 private:
  /// Returns whether this was the second try. Otherwise it schedules a second try.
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
