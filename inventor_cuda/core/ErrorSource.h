#pragma once

#include <inventor_cuda/Export.h>

#include <optional>
#include <string>

class SoFieldContainer;

namespace inventor_cuda {

/// Why a node or an engine has no result.
struct NodeError {
  /// The message without the node's name.
  std::string detail() const {
    return (holder.empty() ? "" : holder + ": ") + (field.empty() ? "" : field + ": ") + cause;
  }
  std::string text() const { return node + ": " + detail(); }

  /// The object that failed, which may be upstream of the object that was asked. It may have been deleted since.
  const SoFieldContainer* origin = nullptr;
  std::string node;    ///< The origin's class, and its DEF name if it has one.
  std::string holder;  ///< Likewise for the field's node if that is another node, such as a colour map.
  std::string field;   ///< Empty if no field is to blame.
  std::string cause;   ///< Includes the file's name, if a file is to blame.
};

/// A node or an engine that can fail. Find one with dynamic_cast.
class INVENTOR_CUDA_API ErrorSource {
 public:
  /// Evaluates if need be, and gives nothing if all is well. An array that is larger than the budget is only checked.
  virtual std::optional<NodeError> getError() = 0;

  /// The error as text, or an empty string if there is no error.
  std::string getErrorMessage() {
    const std::optional<NodeError> error = getError();
    return error ? error->text() : "";
  }

 protected:
  ~ErrorSource() = default;
};

}  // namespace inventor_cuda
