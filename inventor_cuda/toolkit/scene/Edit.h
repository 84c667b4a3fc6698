#pragma once

#include <Inventor/fields/SoSFNode.h>
#include <Inventor/nodes/SoGroup.h>

#include <functional>
#include <string>
#include <vector>

namespace inventor_cuda::toolkit {

/// Changes to a scene that can be taken back, and made again.
class Edit {
 public:
  /// Call this before you change the field. It saves the value, the default and ignore flags, and the connection.
  void remember(SoField& field);
  void setNode(SoSFNode& field, SoNode* node);
  void insertChild(SoGroup& group, int index, SoNode& child);
  void appendChild(SoGroup& group, SoNode& child);
  void removeChild(SoGroup& group, int index);
  void replaceChild(SoGroup& group, int index, SoNode& child);
  void rename(SoBase& object, const std::string& name);

  /// Takes the changes back, or makes them again if they were taken back.
  void toggle();
  /// Makes a later edit part of this one.
  void absorb(Edit later);

  bool isEmpty() const { return changes_.empty(); }
  /// Whether objects are added, removed or renamed.
  bool changesStructure() const;

 private:
  struct Change {
    /// Exchanges the saved state with the scene's current state.
    std::function<void()> swap;
    const SoField* field = nullptr;
    bool changesStructure = true;
  };

  void apply(std::function<void()> swap);
  bool remembers(const SoField* field) const;

  std::vector<Change> changes_;
};

}  // namespace inventor_cuda::toolkit
