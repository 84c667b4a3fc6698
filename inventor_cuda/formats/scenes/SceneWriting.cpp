#include <Inventor/SoOutput.h>
#include <Inventor/actions/SoWriteAction.h>
#include <inventor_cuda/SoCuda.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string_view>

#include "interop/Text.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/formats/io/FileNames.h"
#include "inventor_cuda/formats/io/OutputFile.h"
#include "inventor_cuda/formats/scenes/SceneLimits.h"

using namespace inventor_cuda;

namespace {

std::string textOf(SoNode& root) {
  SoOutput out;
  constexpr std::size_t firstSize = 1 << 16;
  out.setBuffer(std::malloc(firstSize), firstSize, std::realloc);
  root.ref();
  SoWriteAction(&out).apply(&root);
  root.unrefNoDelete();
  void* buffer = nullptr;
  std::size_t size = 0;
  out.getBuffer(buffer, size);
  const std::unique_ptr<void, void (*)(void*)> owner(buffer, std::free);
  return {static_cast<const char*>(buffer), size};
}

/// Coin writes such a number, and then refuses the whole file for it.
void requireFiniteNumbers(std::string_view text) {
  std::string_view previous;
  for (std::size_t at = 0; (at = text.find_first_not_of(" \t\n,", at)) < text.size();) {
    const std::size_t start = at;
    if (text[at] == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
      ++at;
      continue;
    }
    at = std::min(text.find_first_of(" \t\n,", at), text.size());
    const std::string_view word = text.substr(start, at - start);
    const std::string_view magnitude = word.substr(word.starts_with('-') ? 1 : 0);
    if ((magnitude == "nan" || magnitude == "inf") && previous != "DEF" && previous != "USE") {
      const std::size_t lineStart = text.find_first_not_of(" \t\n", text.rfind('\n', start));
      throw Error(concat("a scene file cannot hold the number in \"", text.substr(lineStart, at - lineStart), '"'));
    }
    previous = word;
  }
}

/// A large buffer of zeros would pack so well that readScene() took it for a bomb.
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
      const std::string text = textOf(root);
      requireFiniteNumbers(text);
      OutputFile file(filename, hasGzipName(filename) || extensionOf(filename) == ".ivz");
      writeWithinPackingRatio(file, text);
      file.commit();
    } catch (const Error& error) {
      throw Error(concat("cannot write \"", filename, "\": ", error.what()), error.code());
    }
  });
}
