#pragma once

#include <inventor_cuda/Export.h>

#include <optional>
#include <string>

class SoFieldContainer;

namespace inventor_cuda {

/// Why a node or an engine has no result.
struct NodeError {
  /// All but the node.
  std::string detail() const {
    return (holder.empty() ? "" : holder + ": ") + (field.empty() ? "" : field + ": ") + cause;
  }
  std::string text() const { return node + ": " + detail(); }

  /// The one that failed, which may be upstream of the one that was asked. It may have been deleted since.
  const SoFieldContainer* origin = nullptr;
  std::string node;    ///< Its class, and its DEF name if it has one.
  std::string holder;  ///< The same for the node that has the field, if that is another, such as a colour map.
  std::string field;   ///< Empty if none is to blame.
  std::string cause;   ///< It names the file, if one is to blame.
};

/// A node or an engine that can fail. Find one with dynamic_cast.
class INVENTOR_CUDA_API ErrorSource {
 public:
  /// Evaluates if need be, and gives nothing if all is well. An array that is larger than the budget is only checked.
  virtual std::optional<NodeError> getError() = 0;

  /// The same as text, which is then empty.
  std::string getErrorMessage() {
    const std::optional<NodeError> error = getError();
    return error ? error->text() : "";
  }

 protected:
  ~ErrorSource() = default;
};

}  // namespace inventor_cuda
