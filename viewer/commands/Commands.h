#pragma once

#include "Options.h"

namespace viewer {

void view(const Options& options);
void render(const Options& options);
void run(const Options& options);
void info(const Options& options);
void listDevices(const Options& options);
void listNodes(const Options& options);

}  // namespace viewer
