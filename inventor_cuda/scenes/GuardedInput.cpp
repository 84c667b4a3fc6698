#include "inventor_cuda/scenes/GuardedInput.h"

#include <Inventor/SoDB.h>
#include <Inventor/errors/SoReadError.h>
#include <Inventor/lists/SbStringList.h>
#include <Inventor/nodes/SoSeparator.h>
#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <ranges>
#include <utility>

#include "interop/Error.h"
#include "interop/Text.h"
#include "inventor_cuda/core/FieldReading.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/scenes/IncludedFiles.h"
#include "inventor_cuda/scenes/SceneLimits.h"

namespace inventor_cuda {
namespace {

std::uintptr_t stackPosition() { return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)); }

/// Reading may take most of the stack that is left. The rest is for making nodes, and for error handlers.
std::uintptr_t findStackFloor() {
  std::size_t left = 8 << 20;
  if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
    void* lowest = nullptr;
    std::size_t size = 0;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    left = std::min(left, stackPosition() - reinterpret_cast<std::uintptr_t>(lowest));
  }
  return stackPosition() - left / 4 * 3;
}

bool continuesNumber(std::string_view start, char letter) {
  if (letter == '+' || letter == '-') return start.empty() || start.back() == 'e' || start.back() == 'E';
  if (letter == '.') return start.find('.') == std::string_view::npos;
  return isDigit(letter) || std::string_view("abcdefABCDEFx").find(letter) != std::string_view::npos;
}

bool continuesWord(std::string_view /*start*/, char letter) { return isPartOfWord(letter); }

bool continuesName(std::string_view /*start*/, char letter) {
  return isPartOfWord(letter) && letter != '{' && letter != '}';
}

bool continuesIdentifier(std::string_view start, char letter) {
  return continuesName(start, letter) && std::string_view("[],\".#").find(letter) == std::string_view::npos;
}

bool namesTexture(const SbName& className, const SbName& field) {
  if (field == "filename") return className == "Texture2" || className == "SoTexture2";
  return field == "url" &&
         (className == "ImageTexture" || className == "VRMLImageTexture" || className == "SoVRMLImageTexture");
}

}  // namespace

GuardedInput::GuardedInput(const std::filesystem::path& path) : stackFloor_(findStackFloor()) {
  const SceneSurvey survey = surveyScene(path);
  if (!survey.headerProblem.empty()) throw Error(survey.headerProblem);
  if (!openFile(path.c_str(), TRUE)) throw Error("Coin cannot open it");
  enter(path, survey);
}

template <class Check>
bool GuardedInput::passes(const Check& check) const {
  try {
    if (!isRefused()) check();
  } catch (const std::exception& error) {
    if (!isRefused()) refusal_ = fmt::format("{}, {}", errorOf(error).detail(), place());
  }
  return !isRefused();
}

std::string GuardedInput::place() const {
  SbString location;
  getLocationString(location);
  std::string text = location.getString();
  if (const std::size_t at = text.find("at "); at != std::string::npos) text.erase(0, at);
  while (text.starts_with("at line  ")) text.erase(std::string_view("at line").size(), 1);
  return text;
}

std::string GuardedInput::describeUnexpected() {
  constexpr std::size_t mostLetters = 20;
  if (eof() || isBinary() || !skipWhiteSpace()) return "";
  const std::string word = peek(mostLetters, continuesWord);
  return word.empty() ? "" : fmt::format(R"(Unexpected "{}" after "{}")", word, lastNames_[0].getString());
}

void GuardedInput::enter(const std::filesystem::path& path, const SceneSurvey& survey) {
  // Coin wants the header at the first byte that it reads.
  if (survey.headerProblem.empty() && survey.headerOffset > 0)
    std::fseek(getCurFile(), static_cast<long>(survey.headerOffset), SEEK_SET);
  hasLongWord_ |= survey.hasLongWord;
  promised_.enterFile(survey.unpackedBytes);
  openFiles_.push_back({std::filesystem::canonical(path), includedFiles_});
  files_.push_back(std::filesystem::absolute(path));
}

SbBool GuardedInput::pushFile(const char* name) {
  bool isEntered = false;
  passes([&] {
    countIncludes(1);
    if (const std::filesystem::path path = findAsCoinDoes(name); !path.empty()) {
      isEntered = include(path, name);
    } else if (const std::filesystem::path moved = findWithNotice(name); !moved.empty()) {
      isEntered = include(moved, name);
    } else {
      SoInput::pushFile(name);  // Coin's error message lists where it has looked.
    }
  });
  return isEntered;
}

void GuardedInput::countIncludes(int more) {
  includedFiles_ += more;
  if (includedFiles_ > scene_limits::includedFiles)
    throw Error(fmt::format("it includes more than the limit of {} files", scene_limits::includedFiles));
}

/// Coin reads a file again for each use, so files that include each other twice would take seconds to reach the limit.
void GuardedInput::lookAheadForIncludes() const {
  GuardedInput ahead(files_[0]);
  ahead.looksAhead_ = true;
  const ReadErrorFilter silence([](const SoError& /*error*/) { return false; });
  if (const SoSeparator* const root = SoDB::readAll(&ahead)) {
    // Coin frees a node only when its last reference goes.
    root->ref();
    root->unref();
  }
  if (ahead.includedFiles_ > scene_limits::includedFiles) refusal_ = ahead.refusal_;
}

std::filesystem::path GuardedInput::findWithNotice(const char* name) {
  std::filesystem::path moved = findMovedFile(openFiles_.back().path.parent_path(), name);
  if (moved.empty() || isOpen(moved)) return {};
  if (!looksAhead_ && movedFiles_.insert(moved).second)
    postNotice("SoCuda::readScene", fmt::format(R"(there is no file "{}", so "{}" is read)", name, moved.string()));
  return moved;
}

void GuardedInput::followMovedTexture(SbString& name) {
  if (!namesTexture(lastClass_, lastNames_[0]) || name.getLength() == 0 || name.getLength() > PATH_MAX) return;
  if (!findTextureAsCoinDoes(name.getString()).empty()) return;
  const std::filesystem::path moved = findWithNotice(name.getString());
  if (moved.empty()) return;
  // A relative name lets a saved scene move again, but Coin tries the working folder first, and follows no link.
  const std::filesystem::path relative = moved.lexically_relative(openFiles_.back().path.parent_path());
  std::error_code ignored;
  name = (std::filesystem::equivalent(findTextureAsCoinDoes(relative), moved, ignored) ? relative : moved).c_str();
}

bool GuardedInput::isOpen(const std::filesystem::path& path) const {
  return std::ranges::count(openFiles_, std::filesystem::canonical(path), &OpenFile::path) > 0;
}

bool GuardedInput::include(const std::filesystem::path& path, const char* name) {
  if (const auto known = includesUnder_.find(std::filesystem::canonical(path)); known != includesUnder_.end()) {
    constexpr int manyRepeats = 1000;
    if (looksAhead_) countIncludes(known->second);
    if (!looksAhead_ && ++repeatedIncludes_ == manyRepeats) lookAheadForIncludes();
    if (looksAhead_ || isRefused()) return false;
  }
  SceneSurvey survey;
  try {
    survey = surveyScene(path);
  } catch (const UnpacksTooFar& error) {
    throw Error(fmt::format("it includes \"{}\": {}", name, error.what()));
  } catch (const Error& error) {
    // As with a missing file, the rest of the scene is read.
    SoReadError::post(this, "cannot read \"%s\": %s", name, error.what());
    return false;
  }
  if (isOpen(path)) throw Error(fmt::format("\"{}\" includes itself", name));
  if (!SoInput::pushFile(path.c_str())) return false;
  enter(path, survey);
  return true;
}

SbBool GuardedInput::popFile() {
  const bool isPopped = SoInput::popFile();
  if (isPopped && openFiles_.size() > 1) {
    includesUnder_[openFiles_.back().path] = includedFiles_ - openFiles_.back().includesBefore;
    openFiles_.pop_back();
  }
  return isPopped;
}

SbBool GuardedInput::get(char& letter) {
  if (!isRefused()) return SoInput::get(letter);
  // This is how Coin leaves an included file that has ended.
  if (openFiles_.size() > 1) popFile();
  return FALSE;
}

SbBool GuardedInput::read(char& letter, SbBool skipsSpace) {
  if (isRefused() || !SoInput::read(letter, skipsSpace)) return FALSE;
  if (letter != '{') return TRUE;
  isAfterBrace_ = true;
  lastClass_ = lastNames_[0];
  hasCalculator_ |= lastNames_[0] == "Calculator" || lastNames_[0] == "SoCalculator";
  return passes([&] { protos_.checkUse(*this, lastNames_[0]); });
}

SbBool GuardedInput::read(SbString& text) {
  if (isRefused() || !SoInput::read(text)) return FALSE;
  return passes([&] {
    followMovedTexture(text);
    if (lastNames_[0] == "ROUTE") routeStart_ = text.getString();
    if (lastNames_[0] == "TO" && lastNames_[1] == "ROUTE") routes_.add(routeStart_, text.getString());
    if (!hasCalculator_ || text.getLength() <= scene_limits::expressionLength || lastNames_[0] != "expression") return;
    // This is the field's own string, and Coin runs an engine once more as it deletes it.
    text.makeEmpty();
    throw Error(fmt::format("an expression is longer than the limit of {} characters", scene_limits::expressionLength));
  });
}

SbBool GuardedInput::read(int& number) {
  const void* const reader = __builtin_return_address(0);
  return numberFits() && ExactInput::read(number) && passes([&] { promised_.checkInteger(number, reader); });
}

SbBool GuardedInput::read(short& number) {
  if (!numberFits() || !ExactInput::read(number)) return FALSE;
  promised_.noteShort(number);
  return TRUE;
}

SbBool GuardedInput::read(SbName& name, SbBool mustBeIdentifier) {
  const bool isFirstInBody = std::exchange(isAfterBrace_, false);
  bool hasName = false;
  passes([&] {
    requireStack();
    if (hasLongWord_ && !isBinary()) {
      // Coin leaves a file that had ended before a read, and fails a read in which it ends.
      if (SoInput::eof()) popFile();
      if (!isBinary() && !skipWhiteSpace()) return;
      requireShort("name", scene_limits::nameLength, mustBeIdentifier ? continuesIdentifier : continuesName);
    }
    hasName = SoInput::read(name, mustBeIdentifier) && (!isFirstInBody || skipDeclarations(name));
    if (!hasName) return;
    if (isBinary()) checkBinaryDeclaration(name);
    protos_.countWord(*this);
    lastNames_ = {name, lastNames_[0]};
  });
  return hasName && !isRefused();
}

/// A class with fixed fields needs no list of them. A listed field that the class lacks is an error only if it is set.
bool GuardedInput::skipDeclarations(SbName& name) {
  const SoFieldData* const table = name == "fields" ? classes_.tableOf(lastNames_[0]) : nullptr;
  while (table && name == "fields" && !hasField(*table, name)) {
    readDeclarationList(*this, name, [](const SbName& /*type*/, const SbName& /*field*/) {});
    if (!SoInput::read(name, TRUE)) return false;
  }
  return true;
}

bool GuardedInput::nextNumberIsShort() {
  return passes([&] { requireShort("number", scene_limits::numberLength, continuesNumber); });
}

std::string GuardedInput::peek(std::size_t mostLetters, Continues continues) {
  std::string ahead;
  for (char letter = 0; ahead.size() < mostLetters && SoInput::get(letter); ahead += letter) {
    if (continues(ahead, letter)) continue;
    putBack(letter);
    break;
  }
  for (const char letter : ahead | std::views::reverse) putBack(letter);
  return ahead;
}

void GuardedInput::requireShort(const char* what, std::size_t limit, Continues continues) {
  if (!isBinary() && skipWhiteSpace() && peek(limit + 1, continues).size() > limit)
    throw Error(fmt::format("a {} is longer than the limit of {} characters", what, limit));
}

/// A binary file does not mark where a node ends, so nesting is told from the stack that Coin's reader has taken.
void GuardedInput::requireStack() const {
  if (stackPosition() < stackFloor_) {
    throw Error(fmt::format("it is nested deeper than the limit of {} levels, or than this thread's stack allows",
                            scene_limits::depth));
  }
}

/// In a binary file the names run: class, type, field, type, field and so on. Each declared field is also set.
void GuardedInput::checkBinaryDeclaration(const SbName& name) {
  if (!classes_.isFieldType(lastNames_[0])) {
    if (!classes_.isFieldType(name)) declaringClass_ = "";
    return;
  }
  if (!declaringClass_) declaringClass_ = lastNames_[1];
  const SoFieldData* table = classes_.tableOf(declaringClass_);
  if (table && !hasField(*table, name))
    throw Error(fmt::format("{} has no field \"{}\"", declaringClass_.getString(), name.getString()));
}

void GuardedInput::addReference(const SbName& name, SoBase* object, SbBool addsToGlobalDictionary) {
  SoInput::addReference(name, object, addsToGlobalDictionary);
  named_.keep(object);
  routes_.noteDefinition(name.getString());
}

SoBase* GuardedInput::findReference(const SbName& name) const {
  SoBase* const found = SoInput::findReference(name);
  auto* const object = dynamic_cast<SoFieldContainer*>(found);
  return !object || passes([&] { size_.check(*object); }) ? found : nullptr;
}

}  // namespace inventor_cuda
