#include "WindowModule.h"
#include "commands/Commands.h"

namespace viewer {

void executeWindowCommand(const Options& options) {
  (options.command == Options::Command::VIEW ? view : listDevices)(options);
}

}  // namespace viewer
