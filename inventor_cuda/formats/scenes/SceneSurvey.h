#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

/// What can be told of a scene file from its bytes, before Coin reads it.
namespace inventor_cuda {

struct SceneSurvey {
  bool isGzipped = false;
  /// Editors put a byte-order mark before the header, and pasting puts blank lines there.
  std::size_t headerOffset = 0;
  /// Why Coin would not take it for a scene, or nothing.
  std::string headerProblem;
  /// It may as well lie in a string or a comment, which only the reader can tell.
  bool mayHaveLongNumber = false;
};

/// Throws if the file cannot be read, or unpacks to more than the limit.
SceneSurvey surveyScene(const std::filesystem::path& path);

bool isPartOfNumber(char letter);

/// Names the first character that word processors and web pages put into pasted text, and that makes Coin complain of
/// something else. It is empty if there is none.
std::string findPastedCharacter(const std::filesystem::path& path);

}  // namespace inventor_cuda
