#pragma once

#include <Inventor/SbBox3f.h>
#include <Inventor/SoInput.h>
#include <Inventor/nodes/SoSeparator.h>
#include <inventor_cuda/SoCudaNode.h>

#include <string>

#include "scene/Ref.h"

namespace test {

using viewer::Ref;

/// A scene from text, whose objects are found by their DEF names.
class TestScene {
 public:
  /// The header line may be left out. Throws if the text cannot be read.
  explicit TestScene(const std::string& text);

  SoSeparator& root() const { return *root_; }
  template <class Object = SoCudaNode>
  Object& get(const std::string& name) const {
    return dynamic_cast<Object&>(find(name));
  }
  /// `target` is NODE.field, and `value` is as in a scene file.
  void set(const std::string& target, const std::string& value) const;
  /// Puts a node into a node field.
  void set(const std::string& target, SoNode* node) const;

  std::string written(bool binary = false) const;
  SbBox3f bounds() const;

 private:
  SoBase& find(const std::string& name) const;
  SoField& field(const std::string& target) const;

  std::string text_;
  SoInput in_;
  Ref<SoSeparator> root_;
};

}  // namespace test
