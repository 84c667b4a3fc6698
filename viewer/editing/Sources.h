#pragma once

#include <vector>

#include "editing/Snapshot.h"

class SoFieldContainer;

namespace viewer {

/// The source of each untrusted kernel, for the user to review.
std::vector<SourceView> untrustedSourcesAmong(const std::vector<SoFieldContainer*>& objects);

}  // namespace viewer
