#include "Examples.h"

#include <inventor_cuda/toolkit/Failure.h>

#include <fstream>
#include <iomanip>
#include <iostream>
#include <set>

#include "Toolkit.h"

namespace viewer {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "example:";

/// The first sentence of the comment under the header.
std::string summaryOf(const fs::path& scene) {
  std::ifstream file(scene);
  std::string line;
  std::string comment;
  while (std::getline(file, line) && (line.starts_with("# ") || comment.empty())) {
    if (line.starts_with("# ")) comment += line.substr(1);
  }
  return comment.substr(0, (comment + ' ').find(". "));
}

}  // namespace

fs::path examplesFolder() {
  std::error_code ignored;
  return (fs::read_symlink("/proc/self/exe", ignored).parent_path() / EXAMPLES_FROM_PROGRAM).lexically_normal();
}

std::string resolveExample(const std::string& name) {
  std::error_code ignored;
  if (!name.starts_with(prefix) || fs::exists(name, ignored)) return name;
  const fs::path path = (examplesFolder() / name.substr(prefix.size())).replace_extension(".iv");
  if (!fs::exists(path, ignored)) throw Failure("there is no " + name + "; ivcuda examples lists them");
  return path;
}

void listExamples() {
  const std::set<fs::path> files(fs::directory_iterator(examplesFolder()), {});
  for (const fs::path& file : files) {
    if (file.extension() == ".iv")
      std::cout << prefix << std::left << std::setw(11) << file.stem().string() << summaryOf(file) << '\n';
  }
  std::cout << "\nGive one as the FILE of any command. They are in " << examplesFolder().string() << '\n';
}

}  // namespace viewer
