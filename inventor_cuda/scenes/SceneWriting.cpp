#include <Inventor/SoOutput.h>
#include <Inventor/actions/SoWriteAction.h>
#include <fmt/format.h>
#include <inventor_cuda/SoCuda.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <set>
#include <string_view>

#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/files/ReadFiles.h"
#include "inventor_cuda/formats/io/FileNames.h"
#include "inventor_cuda/formats/io/OutputFile.h"
#include "inventor_cuda/scenes/SceneLimits.h"

using namespace inventor_cuda;

namespace {

/// Writes numbers so that they read back exactly. Coin gives a float one digit too few.
class ExactOutput : public SoOutput {
 public:
  using SoOutput::write;
  void write(float number) override { writeShortest(number); }
  void write(double number) override { writeShortest(number); }

  /// Inventor has no escape for a backslash. One before a quote escapes it, unless the line ends after that quote.
  void write(const SbString& text) override {
    const std::string_view letters = text.getString();
    if (const std::size_t at = letters.find("\"\n"); at != std::string_view::npos) {
      const std::size_t start = letters.rfind('\n', at) + 1;
      refusal = fmt::format("a scene file cannot hold a string in which a line ends with a quote; put a space after {}",
                            letters.substr(start, at + 1 - start));
    }
    SoOutput::write(text);
    if (letters.ends_with('\\')) write('\n');
  }

  /// An error is kept here, since an exception must not cross Coin.
  std::string refusal;

 private:
  template <class Number>
  void writeShortest(Number number) {
    std::array<char, 32> text{};
    std::to_chars(text.data(), text.data() + text.size() - 1, number);
    write(text.data());
  }
};

std::string textOf(SoNode& root) {
  ExactOutput out;
  constexpr std::size_t firstSize = 1 << 16;
  out.setBuffer(std::malloc(firstSize), firstSize, std::realloc);
  root.ref();
  SoWriteAction(&out).apply(&root);
  root.unrefNoDelete();
  void* buffer = nullptr;
  std::size_t size = 0;
  out.getBuffer(buffer, size);
  const std::unique_ptr<void, void (*)(void*)> owner(buffer, std::free);
  if (!out.refusal.empty()) throw Error(out.refusal);
  return {static_cast<const char*>(buffer), size};
}

/// The place after the string that opens at `at`.
std::size_t endOfString(std::string_view text, std::size_t at) {
  while ((at = text.find('"', at + 1)) != std::string_view::npos)
    if (text[at - 1] != '\\' || text.substr(at + 1).starts_with('\n')) return at + 1;
  return text.size();
}

/// Calls `visit(word, previous)` for each word of Coin's text that is outside a string, and no node's name.
template <class Visit>
void forEachWord(std::string_view text, const Visit& visit) {
  std::string_view previous;
  for (std::size_t at = 0; (at = text.find_first_not_of(" \t\n,", at)) < text.size();) {
    const std::size_t start = at;
    if (text[at] == '"') {
      at = endOfString(text, at);
      continue;
    }
    // Coin puts no space between a closing brace and a PROTO.
    at = text[at] == '}' ? at + 1 : std::min(text.find_first_of(" \t\n,", at), text.size());
    const std::string_view word = text.substr(start, at - start);
    const bool isName = previous == "DEF" || previous == "USE";
    if (!isName) visit(word, previous);
    previous = isName ? "" : word;
  }
}

/// Coin writes NaN and infinity, and then refuses to read the whole file because of them.
void requireFiniteNumbers(std::string_view text) {
  forEachWord(text, [&](std::string_view word, std::string_view /*previous*/) {
    const std::string_view magnitude = word.substr(word.starts_with('-') ? 1 : 0);
    if (magnitude != "nan" && magnitude != "inf") return;
    const auto start = static_cast<std::size_t>(word.data() - text.data());
    const std::size_t lineStart = text.find_first_not_of(" \t\n", text.rfind('\n', start));
    const std::string_view line = text.substr(lineStart, start + word.size() - lineStart);
    throw Error(fmt::format("a scene file cannot hold the number in \"{}\"", line));
  });
}

/// Coin reads a PROTO only under VRML's header, where names such as Cone and the escapes in strings mean other things.
void chooseHeader(std::string& text) {
  if (text.find("PROTO") == std::string::npos) return;
  std::set<std::string_view> protos;
  std::set<std::string_view> classes;
  forEachWord(text, [&](std::string_view word, std::string_view previous) {
    if (previous == "PROTO" || previous == "EXTERNPROTO") protos.insert(word);
    if (word == "{" && previous != "]") classes.insert(previous);
  });
  if (protos.empty()) return;
  for (const std::string_view name : classes) {
    if (name.starts_with("VRML") || protos.contains(name) || name == "Separator" || name.ends_with("Camera")) continue;
    throw Error(fmt::format(
        "one file cannot hold both the PROTO {} and a {} node; include the VRML file through a File node instead",
        *protos.begin(), name));
  }
  text.replace(0, text.find('\n'), "#VRML V2.0 utf8");
}

/// A large buffer of zeros would pack so well that readScene() would take it for a decompression bomb.
void writeWithinPackingRatio(OutputFile& file, std::string_view text) {
  const auto take = [&](std::size_t bytes) {
    const std::string_view start = text.substr(0, bytes);
    text.remove_prefix(start.size());
    return start;
  };
  constexpr std::size_t pieceBytes = 1 << 20;
  file.write(take(scene_limits::freelyUnpackedBytes));
  while (!text.empty()) {
    file.writeUnpacked(take(pieceBytes / scene_limits::packingRatio));
    file.write(take(pieceBytes - pieceBytes / scene_limits::packingRatio));
  }
}

}  // namespace

bool SoCuda::writeScene(const std::string& filename, SoNode& root) {
  return succeeds("SoCuda::writeScene", [&] {
    try {
      requireWritable(filename, filesReadBy(root, true));
      std::string text = textOf(root);
      requireFiniteNumbers(text);
      chooseHeader(text);
      OutputFile file(filename, hasGzipName(filename) || extensionOf(filename) == ".ivz");
      writeWithinPackingRatio(file, text);
      file.commit();
    } catch (const Error& error) {
      throw Error(fmt::format("cannot write \"{}\": {}", printable(filename), error.what()), error.code());
    }
  });
}
