#include "editing/CommentedCopy.h"

#include <inventor_cuda/toolkit/Failure.h>

#include <fstream>

#include "Toolkit.h"

namespace viewer {
namespace {

namespace fs = std::filesystem;

bool hasComments(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string header;
  while (header.find('#') == std::string::npos && std::getline(file, header)) {
  }
  if (header.find(" ascii") == std::string::npos && header.find(" utf8") == std::string::npos) return false;
  bool isInString = false;
  for (char letter = 0; file.get(letter);) {
    if (letter == '#' && !isInString) return true;
    if (letter == '"') isInString = !isInString;
    if (letter == '\\' && isInString) file.ignore();
  }
  return false;
}

}  // namespace

fs::path keepCommentedCopy(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error) || !hasComments(path)) return {};
  fs::path copy = path.string() + '~';
  for (int number = 2; fs::exists(copy, error); ++number) copy = path.string() + '.' + std::to_string(number) + '~';
  if (!fs::copy_file(path, copy, error))
    throw Failure("cannot keep the comments of \"" + path.string() + "\" in a copy: " + error.message());
  return copy;
}

}  // namespace viewer
