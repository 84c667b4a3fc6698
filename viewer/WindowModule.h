#pragma once

#include "Options.h"

/// What opens a window is a module, so that the other commands start without GLFW, Dear ImGui and the font libraries.
/// It finds the rest of the viewer in the program.
namespace viewer {

/// Loads the module, and has it run `view`, or try a window for `devices`.
void executeInWindowModule(const Options& options);

/// The module's entry.
extern "C" void executeWindowCommand(const Options& options);

}  // namespace viewer
