#pragma once

#include "panels/ColorEditor.h"
#include "panels/FieldRows.h"

namespace viewer {

/// All about the selection: its failure, its fields, its array and its colours.
class Inspector {
 public:
  void draw(Channel& channel, const std::function<void()>& exportProfile);
  void focusName() { wantsNameFocus_ = true; }
  void focusFirstValue() { fields_.focusFirstValue(); }

 private:
  void drawHeading(Channel& channel, const Inspection& object);
  void drawArray(Channel& channel, const Inspection& object, const ArrayFacts& array);

  FieldRows fields_;
  ColorEditor colors_;
  Drafts<std::string> names_;
  bool wantsNameFocus_ = false;
};

}  // namespace viewer
