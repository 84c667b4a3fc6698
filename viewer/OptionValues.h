#pragma once

#include <string>

#include "Options.h"

/// The values of options. Each of these throws a UsageError that shows the right form.
namespace viewer {

Assignment parseAssignment(const std::string& text);
Sweep parseSweep(const std::string& text);
Save parseSave(const std::string& text);
SbVec2s parseSize(const std::string& text);
std::size_t parseBytes(const std::string& text);
SbColor parseColor(const std::string& text);
void parseDevice(const std::string& text, Options& options);

}  // namespace viewer
