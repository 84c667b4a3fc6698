#pragma once

#include <string>

namespace viewer {

/// Writes one message to standard error.
void printMessage(const std::string& text);

/// Sends Coin's errors and warnings there too, without its boilerplate.
void routeCoinMessages();

/// Whether a file or a node has failed since then.
bool anythingFailed();

}  // namespace viewer
