#pragma once

#include <stdexcept>
#include <string>

/// The parts that ivcuda and the Python package are made of. Unlike the So classes they throw, and they may change in a
/// minor release.
namespace inventor_cuda::toolkit {

class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A failure whose cause Coin's error handlers have already reported.
class ReportedFailure : public std::runtime_error {
 public:
  /// `reminder` is the text for a window to show, since the cause may have been reported long ago.
  explicit ReportedFailure(const std::string& reminder = "That failed, as a node that it needs has failed.")
      : std::runtime_error(reminder) {}
};

/// The user has asked for something that makes no sense.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace inventor_cuda::toolkit
