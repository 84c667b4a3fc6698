#include "Messages.h"

#include <Inventor/errors/SoDebugError.h>
#include <Inventor/errors/SoReadError.h>
#include <inventor_cuda/SoCuda.h>

#include <iostream>
#include <string_view>

namespace viewer {
namespace {

bool sawReadError = false;

/// Replaces the first `from`, and says whether there was one.
bool replace(std::string& text, std::string_view from, std::string_view to) {
  const std::size_t at = text.find(from);
  if (at != std::string::npos) text.replace(at, from.size(), to);
  return at != std::string::npos;
}

void onReadError(const SoError* error, void* /*closure*/) {
  std::string text = error->getDebugString().getString();
  // After the cause, Coin says this for every field that it lies within.
  if (sawReadError && text.starts_with("Coin read error: Couldn't read value for field")) return;
  replace(text, "Coin read error: ", "error: ");
  replace(text, ".\n\tOccurred", "\n\tOccurred");
  if (replace(text, "\n\tOccurred at line ", ", at line ")) {
    while (replace(text, ", at line  ", ", at line ")) {
    }
  }
  printMessage(text);
  sawReadError = true;
}

void onDebugError(const SoError* error, void* /*closure*/) {
  std::string text = error->getDebugString().getString();
  // Coin 4.0.0 looks for a GLX context under EGL too, and draws all the same.
  if (text.starts_with("Coin warning in glxglue_isdirect")) return;
  if (replace(text, "Coin ", "") && replace(text, " in ", ": ")) replace(text, "(): ", ": ");
  // The name of a function that we called means nothing to the user.
  if (const std::size_t call = text.find(" SoCuda::"); call != std::string::npos && call == text.find(' '))
    text.erase(call, text.find(": ", call) + 1 - call);
  printMessage(text);
}

}  // namespace

void printMessage(const std::string& text) { std::cerr << "ivcuda: " + text + '\n'; }

void routeCoinMessages() {
  SoReadError::setHandlerCallback(onReadError, nullptr);
  SoDebugError::setHandlerCallback(onDebugError, nullptr);
}

bool anythingFailed() { return sawReadError || SoCuda::getCounters().failures > 0; }

}  // namespace viewer
