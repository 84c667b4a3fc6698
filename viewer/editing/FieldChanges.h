#pragma once

#include "editing/Edit.h"
#include "editing/Snapshot.h"

namespace viewer {

/// An engine that drove the field is disconnected. It throws if the text is no value for it.
void changeField(Edit& edit, SoFieldContainer& object, const FieldEdit& change);

/// Throws if there is none.
SoField& fieldNamed(const SoFieldContainer& object, const std::string& name);

}  // namespace viewer
