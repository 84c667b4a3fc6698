#pragma once

#include <stdexcept>
#include <string>

namespace viewer {

/// Ends the program with status 1.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Ends it with status 1 too, but Coin's error handlers have given the cause already.
class ReportedFailure : public std::runtime_error {
 public:
  /// `reminder` is for the window, since a cause may have been given long ago.
  explicit ReportedFailure(const std::string& reminder = "That failed, as a node that it needs has failed.")
      : std::runtime_error(reminder) {}
};

/// Ends it with status 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace viewer
