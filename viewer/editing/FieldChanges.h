#pragma once

#include "editing/Edit.h"
#include "editing/Snapshot.h"

namespace viewer {

/// An engine that drove the field is disconnected. It throws if the text is no value for it.
void changeField(Edit& edit, SoFieldContainer& object, const FieldEdit& change);

/// Throws unless it is fit for DEF. Coin would put an underscore for what it cannot write.
void requireName(const std::string& name);

/// Throws if there is none.
SoField& fieldNamed(const SoFieldContainer& object, const std::string& name);

}  // namespace viewer
