#pragma once

#include <stdexcept>

namespace viewer {

/// Ends the program with status 1.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Ends it with status 1 too, but Coin's error handlers have given the cause already.
class ReportedFailure : public std::exception {};

/// Ends it with status 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace viewer
