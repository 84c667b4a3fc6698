#include "scene/SceneFile.h"

#include <Inventor/SoDB.h>
#include <Inventor/SoInput.h>
#include <Inventor/errors/SoReadError.h>
#include <Inventor/misc/SoChildList.h>
#include <Inventor/nodes/SoNode.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <memory>
#include <system_error>
#include <unordered_map>
#include <vector>

#include "Failure.h"

namespace viewer {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";

std::string startOf(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) throw Failure("cannot read \"" + path + "\": " + error.message());
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Failure("cannot read \"" + path + "\": " + std::generic_category().message(errno));
  std::string start(std::min<std::uintmax_t>(size, 256), '\0');
  file.read(start.data(), std::ssize(start));
  return start;
}

/// Where the header line starts. Editors put a byte-order mark before it, and pasting puts blank lines there.
std::size_t headerOffset(std::string_view start) {
  const std::size_t offset =
      start.find_first_not_of(" \t\r\n", start.starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
  const std::string_view header = start.substr(std::min(offset, start.size()));
  return header.starts_with("#Inventor") || header.starts_with("#VRML") ? offset : std::string_view::npos;
}

bool hasEnding(const std::string& path, std::initializer_list<const char*> endings) {
  std::string name = path;
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  return std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); });
}

bool hasSceneName(const std::string& path) { return hasInventorName(path) || hasEnding(path, {".wrl", ".wrz"}); }

/// Word processors and web pages put these into pasted text, and Coin then complains of something else.
void requireAsciiSyntax(const std::string& path, std::string_view beforeHeader) {
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(beforeHeader.size()));
  std::string line;
  if (!std::getline(file, line) || line.find(" ascii") == std::string::npos) return;
  bool isInString = false;
  for (auto number = std::ranges::count(beforeHeader, '\n') + 2; std::getline(file, line); ++number) {
    for (std::size_t at = 0; at < line.size() && (isInString || line[at] != '#'); ++at) {
      if (line[at] == '"') isInString = !isInString;
      if (isInString && line[at] == '\\') ++at;
      if (isInString || static_cast<unsigned char>(line[at]) < 0x80) continue;
      const std::string_view rest = std::string_view(line).substr(at);
      const char* what = "a character that is not ASCII";
      if (rest.starts_with("\u00a0")) what = "a no-break space";
      if (rest.starts_with("\u201c") || rest.starts_with("\u201d")) what = "a curly quote";
      throw Failure("line " + std::to_string(number) + " of \"" + path + "\" holds " + what +
                    "; a scene takes those only in strings and comments");
    }
  }
}

/// Coin reads a group that holds itself, and then traverses it until the stack runs out.
void requireNoGroupCycle(SoNode& root, const std::string& path) {
  std::unordered_map<const SoNode*, bool> isOnTrail{{&root, true}};
  std::vector<std::pair<const SoNode*, int>> trail{{&root, 0}};
  while (!trail.empty()) {
    const auto [node, next] = trail.back();
    const SoChildList* children = node->getChildren();
    if (!children || next == children->getLength()) {
      isOnTrail[node] = false;
      trail.pop_back();
      continue;
    }
    ++trail.back().second;
    const SoNode* child = (*children)[next];
    const auto [seen, isNew] = isOnTrail.emplace(child, true);
    if (isNew) {
      trail.emplace_back(child, 0);
    } else if (seen->second) {
      throw Failure("cannot read \"" + path + "\": the group \"" + child->getName().getString() +
                    "\" holds itself, which makes a cycle");
    }
  }
}

}  // namespace

bool hasInventorName(const std::string& path) { return hasEnding(path, {".iv", ".ivz"}); }

bool isSceneFile(const std::string& path) {
  // A folder or a pattern names a series of images.
  std::error_code ignored;
  const bool isPattern = !fs::exists(path, ignored) && path.find_first_of("*?%") != std::string::npos;
  if (isPattern || fs::is_directory(path, ignored)) return hasSceneName(path);
  return headerOffset(startOf(path)) != std::string_view::npos || hasSceneName(path);
}

Ref<SoSeparator> readSceneFile(const std::string& path) {
  const std::string start = startOf(path);
  const std::size_t offset = headerOffset(start);
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
    throw Failure("cannot read \"" + path + "\": it is saved as UTF-16; save it as UTF-8");
  }
  if (offset == std::string_view::npos && !start.starts_with("\x1f\x8b")) {
    throw Failure("cannot read \"" + path + "\": a scene starts with the line #Inventor V2.1 ascii");
  }

  SoInput in;
  if (!in.openFile(path.c_str())) throw ReportedFailure();
  // Coin wants the header at the first byte that it reads.
  if (offset != std::string_view::npos && offset > 0) std::fseek(in.getCurFile(), static_cast<long>(offset), SEEK_SET);
  Ref<SoSeparator> root(SoDB::readAll(&in));
  if (!root && offset != std::string_view::npos) requireAsciiSyntax(path, start.substr(0, offset));
  if (!root) throw ReportedFailure();
  requireNoGroupCycle(*root, path);
  return root;
}

}  // namespace viewer
