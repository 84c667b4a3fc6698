#include "inventor_cuda/formats/scenes/GuardedInput.h"

#include <Inventor/engines/SoEngine.h>
#include <Inventor/misc/SoProto.h>
#include <Inventor/misc/SoProtoInstance.h>
#include <pthread.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ranges>
#include <utility>

#include "interop/Error.h"
#include "interop/Text.h"
#include "inventor_cuda/core/FieldReading.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/formats/scenes/IncludedFiles.h"
#include "inventor_cuda/formats/scenes/SceneLimits.h"

namespace inventor_cuda {
namespace {

namespace fs = std::filesystem;

std::uintptr_t stackPosition() { return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)); }

/// Reading may take half of the stack that is left. The rest is for deleting what was read, and for error handlers.
std::uintptr_t findStackFloor() {
  std::size_t left = 8 << 20;
  if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
    void* lowest = nullptr;
    std::size_t size = 0;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    left = std::min(left, stackPosition() - reinterpret_cast<std::uintptr_t>(lowest));
  }
  return stackPosition() - left / 2;
}

SceneSurvey surveyForCoin(const fs::path& path) {
  SceneSurvey survey = surveyScene(path);
  // Coin loads zlib by a name that only its development package has.
  if (survey.isGzipped) setenv("COIN_ZLIB_LIBNAME", "libz.so.1", 0);
  return survey;
}

std::string placeIn(const SoInput& in) {
  SbString location;
  in.getLocationString(location);
  std::string place = location.getString();
  if (const std::size_t at = place.find("at "); at != std::string::npos) place.erase(0, at);
  while (place.starts_with("at line  ")) place.erase(std::string_view("at line").size(), 1);
  return place;
}

}  // namespace

GuardedInput::GuardedInput(const fs::path& path) : stackFloor_(findStackFloor()) {
  const SceneSurvey survey = surveyForCoin(path);
  if (!survey.headerProblem.empty()) throw Error(survey.headerProblem);
  if (!openFile(path.c_str(), TRUE)) throw Error("Coin cannot open it");
  enter(path, survey);
}

GuardedInput::~GuardedInput() {
  for (const SoFieldContainer* object : holdersFirst(named_)) object->unref();
}

template <class Check>
bool GuardedInput::passes(const Check& check) const {
  try {
    if (!isRefused()) check();
  } catch (const std::exception& error) {
    if (!isRefused()) refusal_ = concat(explain(error), ", ", placeIn(*this));
  }
  return !isRefused();
}

void GuardedInput::enter(const fs::path& path, const SceneSurvey& survey) {
  // Coin wants the header at the first byte that it reads.
  if (survey.headerProblem.empty() && survey.headerOffset > 0)
    std::fseek(getCurFile(), static_cast<long>(survey.headerOffset), SEEK_SET);
  mayHaveLongNumber_ |= survey.mayHaveLongNumber;
  openFiles_.push_back(fs::canonical(path));
}

SbBool GuardedInput::pushFile(const char* name) {
  bool isOpen = false;
  passes([&] {
    if (++includedFiles_ > scene_limits::includedFiles)
      throw Error(concat("it includes more than the limit of ", scene_limits::includedFiles, " files"));
    if (const fs::path path = findAsCoinDoes(name); !path.empty()) {
      isOpen = include(path, name);
    } else if (const fs::path moved = findMovedFile(openFiles_.back().parent_path(), name); !moved.empty()) {
      if (movedFiles_.insert(moved).second)
        postNotice("SoCuda::readScene", concat("there is no file \"", name, "\", so \"", moved.string(), "\" is read"));
      isOpen = include(moved, name);
    } else {
      SoInput::pushFile(name);  // It says where it has looked.
    }
  });
  return isOpen;
}

bool GuardedInput::include(const fs::path& path, const char* name) {
  SceneSurvey survey;
  try {
    survey = surveyForCoin(path);
  } catch (const Error& error) {
    throw Error(concat("it includes \"", name, "\": ", error.what()));
  }
  if (std::ranges::count(openFiles_, fs::canonical(path)) > 0) throw Error(concat('"', name, "\" includes itself"));
  if (!SoInput::pushFile(path.c_str())) return false;
  enter(path, survey);
  return true;
}

SbBool GuardedInput::popFile() {
  const bool isPopped = SoInput::popFile();
  if (isPopped && openFiles_.size() > 1) openFiles_.pop_back();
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
  isAfterBrace_ |= letter == '{';
  return TRUE;
}

SbBool GuardedInput::read(SbName& name, SbBool mustBeIdentifier) {
  const bool isFirstInBody = std::exchange(isAfterBrace_, false);
  bool hasName = false;
  passes([&] {
    requireStack();
    hasName = SoInput::read(name, mustBeIdentifier) && (!isFirstInBody || skipDeclarations(name));
    if (!hasName) return;
    if (isBinary()) checkBinaryDeclaration(name);
    checkProtoSize(name);
    lastNames_ = {name, lastNames_[0]};
  });
  return hasName && !isRefused();
}

/// A class that has its fields needs no list of them. One that it lacks is then an error only if it is set.
bool GuardedInput::skipDeclarations(SbName& name) {
  const SoFieldData* const table = name == "fields" ? classes_.tableOf(lastNames_[0]) : nullptr;
  while (table && name == "fields" && !hasField(*table, name)) {
    readDeclarationList(*this, name, [](const SbName& /*type*/, const SbName& /*field*/) {});
    if (!SoInput::read(name, TRUE)) return false;
  }
  return true;
}

bool GuardedInput::nextNumberIsShort() {
  return isBinary() || !skipWhiteSpace() || passes([&] {
           std::string ahead;
           for (char letter = '0'; isPartOfNumber(letter) && SoInput::get(letter); ahead += letter) {
             if (isPartOfNumber(letter) && ahead.size() == scene_limits::numberLength)
               throw Error(concat("a number is longer than the limit of ", scene_limits::numberLength, " characters"));
           }
           for (const char letter : ahead | std::views::reverse) putBack(letter);
         });
}

/// A binary file does not mark where a node ends, so nesting is told from the stack that Coin's reader has taken.
void GuardedInput::requireStack() const {
  if (stackPosition() < stackFloor_) {
    throw Error(concat("it is nested deeper than the limit of ", scene_limits::depth,
                       " levels, or than this thread's stack allows"));
  }
}

/// There the names run: class, type, field, type, field and so on. Each field that is declared is also set.
void GuardedInput::checkBinaryDeclaration(const SbName& name) {
  if (!classes_.isFieldType(lastNames_[0])) {
    if (!classes_.isFieldType(name)) declaringClass_ = "";
    return;
  }
  if (!declaringClass_) declaringClass_ = lastNames_[1];
  const SoFieldData* table = classes_.tableOf(declaringClass_);
  if (table && !hasField(*table, name))
    throw Error(concat(declaringClass_.getString(), " has no field \"", name.getString(), '"'));
}

/// Coin copies a PROTO's body for each use, so those that use each other twice fill the memory as they are read.
void GuardedInput::checkProtoSize(const SbName& name) {
  const SoProto* const proto = getCurrentProto();
  if (!proto) return;
  const SoProto* const used = findProto(name);
  const double added = used ? protoWords_[used] : 0;
  if ((protoWords_[proto] += 1 + added) > scene_limits::protoWords && added > 0) {
    throw Error(concat("the PROTO ", proto->getProtoName().getString(), " expands to more than the limit of ",
                       scene_limits::protoWords, " words"));
  }
}

void GuardedInput::addReference(const SbName& name, SoBase* object, SbBool addsToGlobalDictionary) {
  SoInput::addReference(name, object, addsToGlobalDictionary);
  // Coin decides in its own way when global fields and the instances of a PROTO end.
  const bool isCounted =
      dynamic_cast<SoEngine*>(object) || (dynamic_cast<SoNode*>(object) && !dynamic_cast<SoProtoInstance*>(object));
  if (!isCounted) return;
  object->ref();
  named_.push_back(static_cast<SoFieldContainer*>(object));
}

SoBase* GuardedInput::findReference(const SbName& name) const {
  SoBase* const found = SoInput::findReference(name);
  auto* const object = dynamic_cast<SoFieldContainer*>(found);
  return !object || passes([&] { size_.check(*object); }) ? found : nullptr;
}

}  // namespace inventor_cuda
