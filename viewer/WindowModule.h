#pragma once

#include "Options.h"

/// The window code is a loadable module, so that the other commands start without GLFW, Dear ImGui and the font
/// libraries. The module links against the rest of the viewer in the executable.
namespace viewer {

/// Loads the module and runs `view`, or the window test of `devices`.
void executeInWindowModule(const Options& options);

/// The module's entry point.
extern "C" void executeWindowCommand(const Options& options);

}  // namespace viewer
