#pragma once

#include <Inventor/SbBox3f.h>
#include <Inventor/SoInput.h>
#include <Inventor/nodes/SoSeparator.h>
#include <inventor_cuda/SoCudaNode.h>
#include <inventor_cuda/toolkit/Ref.h>

#include <string>

#include "Toolkit.h"

namespace test {

using viewer::Ref;

inline const std::string ivHeader = "#Inventor V2.1 ascii\n";
inline const std::string vrmlHeader = "#VRML V2.0 utf8\n";

/// The fields of a small volume, and a camera that shows it.
inline const std::string inUnitCube =
    " dimensions 16 16 16  matrix 0.0625 0 0 0  0 0.0625 0 0  0 0 0.0625 0  0.03125 0.03125 0.03125 1 ";
inline const std::string perspective = "PerspectiveCamera { position 0.5 0.5 2.5  nearDistance 0.1  farDistance 9 }";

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
