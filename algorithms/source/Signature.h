#pragma once

#include <string>
#include <vector>

#include "algorithms/core/Boundary.h"
#include "interop/ArrayView.h"
#include "interop/Error.h"

/// Kernels from the source that a user has written.
namespace inventor_cuda::algorithms::source {

struct ArrayForm {
  bool operator==(const ArrayForm&) const = default;

  std::string name;
  ElementType type = ElementType::FLOAT;
  int components = 1;
  bool isFullSize = true;  ///< Whether the array has the result's dimensions.
};

struct NumberForm {
  bool operator==(const NumberForm&) const = default;

  std::string name;
  std::string type;  ///< The type of each part, as C++ spells it.
  int parts = 1;
};

/// All that the compiled code depends on. New numbers, sizes and addresses need no recompiling. Names are identifiers.
struct Signature {
  bool operator==(const Signature&) const = default;

  std::string text;
  std::string entry;  ///< May be empty.
  ArrayForm result;
  std::vector<ArrayForm> inputs;
  std::vector<NumberForm> numbers;
  Boundary boundary = Boundary::NEAREST;
  bool isLarge = false;  ///< Indices need 64 bits.
  bool isChecked = false;
};

/// A mistake in the text. Lines count from 1.
class SourceError : public Error {
 public:
  SourceError(int line, const std::string& cause) : Error(cause, ErrorCode::MODULE_LOAD), line_(line) {}

  int line() const { return line_; }

 private:
  int line_;
};

class BoundsError : public Error {
 public:
  using Error::Error;
};

class EntryError : public Error {
 public:
  explicit EntryError(const std::string& cause) : Error(cause, ErrorCode::MODULE_FUNCTION) {}
};

}  // namespace inventor_cuda::algorithms::source
