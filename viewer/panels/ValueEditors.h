#pragma once

#include "editing/Snapshot.h"

namespace viewer {

struct ValueOutcome {
  bool isHeld = false;   ///< The user is still dragging or typing.
  bool isReady = false;  ///< The value has changed and can be sent to the scene. False while it is half typed.
};

/// The widget for one value of a field of any kind but a node. It fills `width`.
ValueOutcome editValue(const FieldView& field, FieldValue& value, float width);

/// Whether the value needs the whole width of the panel.
bool isWide(const FieldView& field);

}  // namespace viewer
