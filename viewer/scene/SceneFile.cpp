#include "scene/SceneFile.h"

#include <Inventor/SoInteraction.h>
#include <inventor_cuda/SoCuda.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "Failure.h"

namespace viewer {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";

std::string startOf(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) throw Failure("cannot read \"" + inventor_cuda::printable(path) + "\": " + error.message());
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw Failure("cannot read \"" + inventor_cuda::printable(path) + "\": " + std::generic_category().message(errno));
  std::string start(std::min<std::uintmax_t>(size, 256), '\0');
  file.read(start.data(), std::ssize(start));
  return start;
}

/// Editors put a byte-order mark before the header, and pasting puts blank lines there.
bool hasSceneHeader(std::string_view start) {
  if (start.starts_with(byteOrderMark)) start.remove_prefix(byteOrderMark.size());
  start.remove_prefix(std::min(start.find_first_not_of(" \t\r\n"), start.size()));
  return start.starts_with("#Inventor") || start.starts_with("#VRML");
}

bool hasEnding(const std::string& path, std::initializer_list<const char*> endings) {
  std::string name = path;
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  return std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); });
}

bool hasSceneName(const std::string& path) {
  return hasInventorName(path) || hasEnding(path, {".wrl", ".wrz", ".iv.bz2", ".wrl.bz2"});
}

}  // namespace

bool hasInventorName(const std::string& path) { return hasEnding(path, {".iv", ".ivz"}); }

bool isSceneFile(const std::string& path) {
  // A folder or a pattern names a series of images, or a Zarr store.
  std::error_code ignored;
  const bool isPattern = !fs::exists(path, ignored) && path.find_first_of("*?%") != std::string::npos;
  if (isPattern || fs::is_directory(path, ignored)) return hasSceneName(path);
  return hasSceneHeader(startOf(path)) || hasSceneName(path);
}

Ref<SoSeparator> readSceneFile(const std::string& path) {
  Ref<SoSeparator> root(SoCuda::readScene(path));
  if (!root) throw ReportedFailure();
  return root;
}

void initClasses() {
  SoCuda::init();
  SoInteraction::init();
}

}  // namespace viewer
