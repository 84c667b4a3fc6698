#pragma once

#include "panels/Drafts.h"

namespace viewer {

/// A row for each field of the selection, with the editor of its kind.
class FieldRows {
 public:
  void draw(Channel& channel, const Inspection& object);
  /// Gives the keyboard focus to the first slider or expression, or else to the first number or text.
  void focusFirstValue() { wantsFocus_ = true; }

 private:
  void drawRow(Channel& channel, ObjectId id, const FieldView& field, bool takesFocus);
  void drawValue(Channel& channel, ObjectId id, const FieldView& field, int index, float width);
  void drawList(Channel& channel, ObjectId id, const FieldView& field);

  Drafts<FieldValue> drafts_;
  bool showsRare_ = false;
  bool wantsFocus_ = false;
};

}  // namespace viewer
