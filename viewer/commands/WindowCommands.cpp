#include "WindowModule.h"
#include "commands/Commands.h"
#include "commands/InteropReport.h"
#include "window/Window.h"

namespace viewer {

void executeWindowCommand(const Options& options) {
  if (options.command == Options::Command::VIEW) return view(options);
  printLine(interopIn<Window>("ivcuda", SbVec2s(16, 16), false));
}

}  // namespace viewer
