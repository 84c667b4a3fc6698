#include "tests/support/Process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <sstream>
#include <system_error>
#include <utility>

#include "tests/support/Arrays.h"
#include "tests/support/Catch.h"

namespace test {
namespace {

std::filesystem::path thisProgram() { return std::filesystem::read_symlink("/proc/self/exe"); }

bool isOurProgram(const std::filesystem::path& word) { return word.parent_path() == thisProgram().parent_path(); }

/// It goes after any `env` or `sh`, which a tool would take for the program.
bool insertLauncher(Command& command) {
  const char* const launcher = std::getenv("INVENTOR_CUDA_TEST_LAUNCHER");
  const auto program = std::ranges::find_if(command, isOurProgram);
  if (!launcher || program == command.end()) return false;
  command.insert(program, {launcher, Catch::getResultCapture().getCurrentTestName()});
  return true;
}

}  // namespace

Process::Process(Command command) : hasLauncher_(insertLauncher(command)) {
  std::vector<char*> arguments;
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, folder_.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, folder_.write("err", "").c_str(), O_WRONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  // A launcher need not pass a signal on, so it is ended as a group with its program.
  if (hasLauncher_) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error = posix_spawnp(&id_, arguments.front(), &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + command.front());
}

Process::~Process() {
  if (id_ == 0) return;
  kill(hasLauncher_ ? -id_ : id_, SIGTERM);
  waitpid(id_, nullptr, 0);
}

bool Process::hasEnded() const {
  siginfo_t state{};
  return id_ == 0 || (waitid(P_PID, id_, &state, WEXITED | WNOHANG | WNOWAIT) == 0 && state.si_pid != 0);
}

Outcome Process::wait() {
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  // Lines of progress depend on the machine's speed.
  std::string messages;
  std::istringstream written(readFile(folder_ / "err"));
  for (std::string line; std::getline(written, line);) {
    if (!line.starts_with("ivcuda: computing: ")) messages += line + (written.eof() ? "" : "\n");
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), outputSoFar(), messages};
}

Outcome runAlone(const std::string& testCase, const Command& environment) {
  Command command{"env"};
  command.insert(command.end(), environment.begin(), environment.end());
  command.insert(command.end(), {thisProgram(), testCase, "--device", "none"});
  return Process(command).wait();
}

void checkAlone(const std::string& testCase, const Command& environment) {
  const Outcome outcome = runAlone(testCase, environment);
  CAPTURE(outcome.out, outcome.err);
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, mentions("All tests passed"));
}

Command ivcudaCommand(const Command& arguments) {
  Command command{thisProgram().replace_filename("ivcuda")};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

Command ivcudaOnDevice(Command arguments) {
  arguments.insert(arguments.end(), {"--device", onGpu() ? "cuda" : "cpu"});
  return ivcudaCommand(arguments);
}

}  // namespace test
