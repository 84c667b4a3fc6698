#include "interop/HostCompiler.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

#include "interop/CodeCache.h"
#include "interop/Error.h"
#include "interop/Tally.h"

namespace inventor_cuda {
namespace {

namespace fs = std::filesystem;

/// A temporary folder that only this user can enter.
class WorkFolder {
 public:
  WorkFolder() : path_(fs::temp_directory_path() / "inventor_cuda-XXXXXX") {
    if (!mkdtemp(path_.data()))
      throw Error(fmt::format("cannot make {}: {}", path_, std::generic_category().message(errno)));
  }
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  std::string operator/(const char* name) const { return fmt::format("{}/{}", path_, name); }

  std::string write(const char* name, const std::string& contents) const {
    std::ofstream file(*this / name, std::ios::binary);
    if (!(file << contents).flush()) throw Error(fmt::format("cannot write {}", *this / name));
    return *this / name;
  }

  std::string read(const char* name) const {
    std::ostringstream contents;
    contents << std::ifstream(*this / name, std::ios::binary).rdbuf();
    return contents.str();
  }

 private:
  std::string path_;
};

fs::path findCompiler() {
  const char* given = std::getenv("INVENTOR_CUDA_CXX");
  const char* path = std::getenv("PATH");
  for (const char* name : given ? std::vector{given} : std::vector{"c++", "g++", "clang++"}) {
    if (fs::path(name).has_parent_path() && access(name, X_OK) == 0) return name;
    std::istringstream folders(path ? path : "/usr/bin");
    for (std::string folder; std::getline(folders, folder, ':');) {
      if (folder.starts_with('/') && access((fs::path(folder) / name).c_str(), X_OK) == 0)
        return fs::path(folder) / name;
    }
  }
  throw Error(
      fmt::format("on the CPU it needs a C++ compiler, and {}",
                  given ? fmt::format("INVENTOR_CUDA_CXX names \"{}\", which is not there", given)
                        : "none of c++, g++ and clang++ is on the path; install one, or name it in INVENTOR_CUDA_CXX"));
}

/// Part of the cache key, since machines with different instruction sets may share a home folder.
std::string processorFeatures() {
  std::ifstream file("/proc/cpuinfo");
  std::string line;
  while (std::getline(file, line) && !line.starts_with("flags") && !line.starts_with("Features")) {
  }
  return line;
}

/// Runs the command without a shell, and with English messages, because the log is searched for English words.
void runLogged(std::vector<std::string> command, const std::string& log) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t index = 0; index < command.size(); ++index) arguments[index] = command[index].data();
  std::string language = "LC_ALL=C";
  std::vector<char*> environment{language.data()};
  for (char** entry = environ; *entry; ++entry) {
    if (!std::string_view(*entry).starts_with("LC_ALL=")) environment.push_back(*entry);
  }
  environment.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int failure = posix_spawn(&child, arguments[0], &files, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0)
    throw Error(fmt::format("cannot start {}: {}", command[0], std::generic_category().message(failure)));
  // The exit status is lost if the host program ignores SIGCHLD, so the caller checks the output file instead.
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace

HostLibrary::HostLibrary(const std::string& source) {
  const fs::path compiler = findCompiler();
  std::vector<std::string> command{
      compiler,  "-std=c++17",          "-O3", "-march=native", "-fno-math-errno", "-fno-trapping-math", "-fPIC",
      "-shared", "-fvisibility=hidden", "-w"};
  std::error_code ignored;
  std::string key =
      fmt::format("{}{}", fs::last_write_time(compiler, ignored).time_since_epoch().count(), processorFeatures());
  for (const std::string& word : command) key += ' ' + word;

  const WorkFolder folder;
  const std::string code = cachedCode(key + '\n' + source, [&] {
    command.insert(command.end(), {folder.write("kernel.cpp", source), "-o", folder / "built.so"});
    tally(&Counters::compilations);
    runLogged(command, folder / "log");
    std::string built = folder.read("built.so");
    if (built.empty())
      throw Error(fmt::format("{} failed\n{}", compiler.string(), folder.read("log")), ErrorCode::MODULE_LOAD);
    return built;
  });
  void* const handle = dlopen(folder.write("kernel.so", code).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle) throw Error(fmt::format("cannot load the compiled code: {}", dlerror()));
  handle_.reset(handle, dlclose);
}

void* HostLibrary::find(const char* symbol) const {
  void* const address = dlsym(handle_.get(), symbol);
  if (!address) throw Error(fmt::format("the compiled code lacks {}", symbol));
  return address;
}

}  // namespace inventor_cuda
