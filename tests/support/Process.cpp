#include "tests/support/Process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>
#include <utility>

#include "tests/support/Arrays.h"

namespace test {

Process::Process(Command command) {
  std::vector<char*> arguments;
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, folder_.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, folder_.write("err", "").c_str(), O_WRONLY, 0);
  const int error = posix_spawnp(&id_, arguments.front(), &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + command.front());
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGTERM);
  waitpid(id_, nullptr, 0);
}

Outcome Process::wait() {
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), outputSoFar(), readFile(folder_ / "err")};
}

Outcome runAlone(const std::string& testCase, const Command& environment) {
  Command command{"env"};
  command.insert(command.end(), environment.begin(), environment.end());
  command.insert(command.end(), {std::filesystem::read_symlink("/proc/self/exe"), testCase, "--device", "none"});
  return Process(command).wait();
}

Command ivcudaCommand(const Command& arguments) {
  Command command{std::filesystem::read_symlink("/proc/self/exe").replace_filename("ivcuda")};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

Command ivcudaOnDevice(Command arguments) {
  arguments.insert(arguments.end(), {"--device", onGpu() ? "cuda" : "cpu"});
  return ivcudaCommand(arguments);
}

}  // namespace test
