#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "interop/Error.h"

/// What can be told of a scene file from its bytes, before Coin reads it.
namespace inventor_cuda {

struct SceneSurvey {
  /// Editors put a byte-order mark before the header, and pasting puts blank lines there.
  std::size_t headerOffset = 0;
  /// Why Coin would not accept the file as a scene, or an empty string.
  std::string headerProblem;
  /// Whether a word is longer than a number may be. Only the reader can tell whether it is a number, a name, or part of
  /// a string or a comment.
  bool hasLongWord = false;
  std::size_t unpackedBytes = 0;
};

class UnpacksTooFar : public Error {
 public:
  using Error::Error;
};

/// Throws UnpacksTooFar, or another Error if the file cannot be read.
SceneSurvey surveyScene(const std::filesystem::path& path);

constexpr bool isPartOfWord(char letter) { return static_cast<unsigned char>(letter) > ' '; }

/// Names the first character that word processors and web pages put into pasted text, and that makes Coin complain of
/// something else. It is empty if there is none.
std::string findPastedCharacter(const std::filesystem::path& path);

}  // namespace inventor_cuda
