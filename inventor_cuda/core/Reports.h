#pragma once

#include <inventor_cuda/ErrorSource.h>
#include <inventor_cuda/Watch.h>

#include <exception>
#include <string>

class SoField;
class SoFieldContainer;

namespace inventor_cuda {

/// The class, and the DEF name if there is one.
std::string describe(const SoFieldContainer& container);

/// `owner` is the object that has failed, if there is one.
NodeError errorOf(const std::exception& error, const SoFieldContainer* owner = nullptr);

void postError(const std::string& source, const std::string& message);
/// What to tell the user of a failure on a device where a kernel has faulted.
std::string explainLostDevice(const std::exception& error);
/// As postError(), but once in a process: every node on that device fails for the same reason.
void postLostDevice(const std::string& source, const std::string& message);
void postNotice(const std::string& source, const std::string& message);

/// Keeps an exception from crossing into Coin or the application.
template <class Action>
bool succeeds(const std::string& source, const Action& action) {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    if (!StopCheck()()) postError(source, errorOf(error).detail());
    return false;
  }
}

}  // namespace inventor_cuda
