#pragma once

#include <vector>

#include "editing/Snapshot.h"

class SoFieldContainer;

namespace viewer {

/// The text of each kernel that may not run, for the user to judge.
std::vector<SourceView> untrustedSourcesAmong(const std::vector<SoFieldContainer*>& objects);

}  // namespace viewer
