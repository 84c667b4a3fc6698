#pragma once

#include "editing/Snapshot.h"

namespace viewer {

struct ValueOutcome {
  bool isHeld = false;   ///< The user is still at it.
  bool isReady = false;  ///< The value has changed, and is for the scene now. One that is half typed is not.
};

/// The widget for one value of a field of any kind but a node. It fills `width`.
ValueOutcome editValue(const FieldView& field, FieldValue& value, float width);

/// Whether the value needs the whole width of the panel.
bool isWide(const FieldView& field);

}  // namespace viewer
