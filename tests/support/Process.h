#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "tests/support/TempFolder.h"

namespace test {

using Command = std::vector<std::string>;

struct Outcome {
  int status = 0;  ///< 128 and more for a signal.
  std::string out;
  std::string err;
};

/// A running program. It is ended if nobody has waited for it.
/// If INVENTOR_CUDA_TEST_LAUNCHER names a program, ours are started as `LAUNCHER TEST-CASE PROGRAM ARGUMENTS`.
class Process {
 public:
  explicit Process(Command command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// With a launcher, it is the launcher's.
  pid_t id() const { return id_; }
  bool hasLauncher() const { return hasLauncher_; }
  std::string outputSoFar() const { return readFile(folder_ / "out"); }
  std::string errorsSoFar() const { return readFile(folder_ / "err"); }
  bool hasEnded() const;
  Outcome wait();

 private:
  TempFolder folder_;
  bool hasLauncher_;
  pid_t id_ = 0;
};

/// Runs a hidden test case in a process of its own, for what changes a process for good.
Outcome runAlone(const std::string& testCase, const Command& environment = {});
/// The same, and the case must pass.
void checkAlone(const std::string& testCase, const Command& environment = {});

/// The ivcuda beside this program, with these arguments.
Command ivcudaCommand(const Command& arguments);
/// The same, on the device of this test run.
Command ivcudaOnDevice(Command arguments);
inline Outcome ivcuda(const Command& arguments) { return Process(ivcudaOnDevice(arguments)).wait(); }

}  // namespace test
