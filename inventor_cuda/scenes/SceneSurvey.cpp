#include "inventor_cuda/scenes/SceneSurvey.h"

#include <Inventor/SoDB.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string_view>

#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/FileInput.h"
#include "inventor_cuda/scenes/SceneLimits.h"

namespace inventor_cuda {
namespace {

constexpr std::size_t startBytes = 256;
constexpr std::size_t pieceBytes = 1 << 16;

std::size_t headerOffsetIn(std::string_view start) {
  const std::size_t markBytes = start.size() - withoutByteOrderMark(start).size();
  return std::min(start.find_first_not_of(" \t\r\n", markBytes), start.size());
}

std::string headerProblemIn(std::string_view start) {
  if (startsAsUtf16(start)) return "it is saved as UTF-16; save it as UTF-8";
  const std::string header(start.substr(0, start.find_first_of("\r\n")));
  if (SoDB::isValidHeader(header.c_str())) return "";
  const bool isOtherVersion = header.starts_with("#Inventor") || header.starts_with("#VRML");
  return fmt::format("{}a scene starts with the line #Inventor V2.1 ascii",
                     isOtherVersion ? "Coin does not know the header \"" + header + "\"; " : "");
}

const char* nameOfFirstIn(std::string_view text) {
  if (text.starts_with("\u00a0")) return "a no-break space";
  return text.starts_with("\u201c") || text.starts_with("\u201d") ? "a curly quote" : "a character that is not ASCII";
}

/// Follows words from piece to piece.
class LongWordSearch {
 public:
  void look(std::string_view piece) {
    // Each run that is too long holds one of the bytes at this spacing, or touches an end of the piece.
    for (std::size_t at = 0; at < piece.size() && !hasFound_; at += scene_limits::numberLength) {
      const std::size_t before = runAtEndOf(piece.substr(0, at));
      const std::string_view rest = piece.substr(at);
      const auto after = static_cast<std::size_t>(std::ranges::find_if_not(rest, isPartOfWord) - rest.begin());
      hasFound_ = before + after > scene_limits::numberLength;
    }
    carried_ = runAtEndOf(piece);
    hasFound_ |= carried_ > scene_limits::numberLength;
  }

  bool hasFound() const { return hasFound_; }

 private:
  std::size_t runAtEndOf(std::string_view start) const {
    std::size_t run = 0;
    while (run < start.size() && isPartOfWord(start[start.size() - 1 - run])) ++run;
    return run + (run == start.size() ? carried_ : 0);
  }

  std::size_t carried_ = 0;
  bool hasFound_ = false;
};

}  // namespace

SceneSurvey surveyScene(const std::filesystem::path& path) {
  Progress unheard;
  const auto file = std::make_shared<FileInput>(path, unheard);
  SceneSurvey survey;
  std::shared_ptr<Input> text = file;
  if (file->peek(gzipSignature.size()) == gzipSignature) text = gunzipped(file);
  if (file->peek(bzip2Signature.size()) == bzip2Signature) text = bunzipped(file);

  const std::string_view start = text->peek(startBytes);
  // Coin cannot be made to skip anything in a compressed file.
  if (!text->isCompressed()) survey.headerOffset = headerOffsetIn(start);
  survey.headerProblem = headerProblemIn(start.substr(survey.headerOffset));
  if (!survey.headerProblem.empty() && !text->isCompressed()) return survey;

  LongWordSearch search;
  std::string piece(std::min(pieceBytes, text->mostLeft()), '\0');
  while (const std::size_t count = text->readSome(piece.data(), piece.size())) {
    search.look({piece.data(), count});
    survey.unpackedBytes += count;
    const std::size_t packed = file->size() - file->mostLeft();
    if (survey.unpackedBytes > scene_limits::freelyUnpackedBytes + scene_limits::packingRatio * packed) {
      throw UnpacksTooFar(
          fmt::format("it unpacks to more than {} times its size; if that is as it should be, unpack it first",
                      scene_limits::packingRatio));
    }
  }
  survey.hasLongWord = search.hasFound();
  return survey;
}

std::string findPastedCharacter(const std::filesystem::path& path) {
  Progress unheard;
  FileInput file(path, unheard);
  std::optional<std::string_view> line;
  do {
    line = file.takeLine();
  } while (line && headerOffsetIn(*line) == line->size());
  if (!line || line->find(" ascii") == std::string_view::npos) return "";

  bool isInString = false;
  while ((line = file.takeLine())) {
    for (std::string_view rest = *line; !rest.empty() && (isInString || rest[0] != '#'); rest.remove_prefix(1)) {
      if (rest[0] == '"') isInString = !isInString;
      if (isInString && rest[0] == '\\' && rest.size() > 1) rest.remove_prefix(1);
      if (isInString || static_cast<unsigned char>(rest[0]) < 0x80) continue;
      return fmt::format("line {} holds {}; a scene takes those only in strings and comments", file.linesTaken(),
                         nameOfFirstIn(rest));
    }
  }
  return "";
}

}  // namespace inventor_cuda
