#pragma once

#include "editing/Edit.h"
#include "editing/Snapshot.h"

namespace viewer {

/// An engine that drove the field is disconnected. It throws if the text is no value for it.
void changeField(Edit& edit, SoFieldContainer& object, const FieldEdit& change);

/// Throws unless it is fit for DEF. Coin would put an underscore for what it cannot write.
void requireName(const std::string& name);

/// Throws if the part leads to the whole that is to hold it. Coin would follow a cycle until the stack runs out.
void requireNoCycle(const SoFieldContainer& whole, SoFieldContainer& part);

/// A string stays text, and any other value is as in a scene file.
void setItem(SoMField& field, int item, const std::string& text);

/// Throws if there is none.
SoField& fieldNamed(const SoFieldContainer& object, const std::string& name);

}  // namespace viewer
