#pragma once

#include <Inventor/SbName.h>
#include <Inventor/SoInput.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "inventor_cuda/core/ExactInput.h"
#include "inventor_cuda/scenes/FixedClasses.h"
#include "inventor_cuda/scenes/NamedObjects.h"
#include "inventor_cuda/scenes/SceneLimits.h"
#include "inventor_cuda/scenes/SceneSurvey.h"

namespace inventor_cuda {

/// Watches what Coin's own reader takes, and pretends that the file has ended when more would crash or hang that
/// reader. So there is no second parser to disagree with Coin's, and binary and included files are covered too.
class GuardedInput final : public ExactInput {
 public:
  /// Throws if the file is not a scene that may be read.
  explicit GuardedInput(const std::filesystem::path& path);

  /// Why and where reading was ended early. Empty if it was not.
  const std::string& refusal() const { return refusal_; }

  /// The scene's own file, and then those that it has included.
  const std::vector<std::filesystem::path>& files() const { return files_; }
  /// Such as "at line 3 in a.iv".
  std::string place() const;

  /// Such as `Unexpected "x" after "image"`, for where a read of text has failed. It is empty at the end of a file.
  std::string describeUnexpected();

  /// Call this when all is read. Throws an Error.
  void checkRoutes() { routes_.checkAll(); }

  SbBool pushFile(const char* name) override;
  SbBool eof() const override { return isRefused() || SoInput::eof(); }
  SbBool get(char& letter) override;

  SbBool read(char& letter) override { return read(letter, TRUE); }
  SbBool read(char& letter, SbBool skipsSpace) override;
  SbBool read(SbString& text) override;
  SbBool read(SbName& name, SbBool mustBeIdentifier) override;

  SbBool read(int& number) override;
  SbBool read(unsigned& number) override { return numberFits() && ExactInput::read(number); }
  SbBool read(short& number) override;
  SbBool read(unsigned short& number) override { return numberFits() && ExactInput::read(number); }
  SbBool read(float& number) override { return numberFits() && ExactInput::read(number); }
  SbBool read(double& number) override { return numberFits() && ExactInput::read(number); }
  SbBool readByte(std::int8_t& number) override { return numberFits() && ExactInput::readByte(number); }
  SbBool readByte(std::uint8_t& number) override { return numberFits() && ExactInput::readByte(number); }
  SbBool readHex(std::uint32_t& number) override { return numberFits() && SoInput::readHex(number); }

  void addReference(const SbName& name, SoBase* object, SbBool addsToGlobalDictionary) override;
  SoBase* findReference(const SbName& name) const override;

 protected:
  SbBool popFile() override;

 private:
  bool isRefused() const { return !refusal_.empty(); }
  /// Runs a check unless one has failed, and turns its exception into the refusal.
  template <class Check>
  bool passes(const Check& check) const;

  /// Returns the place that a missing file has moved to, or an empty path.
  std::filesystem::path findWithNotice(const char* name);
  void followMovedTexture(SbString& name);
  void countIncludes(int more);
  void lookAheadForIncludes() const;
  bool isOpen(const std::filesystem::path& path) const;
  bool include(const std::filesystem::path& path, const char* name);
  void enter(const std::filesystem::path& path, const SceneSurvey& survey);
  bool numberFits() { return !isRefused() && (!hasLongWord_ || nextNumberIsShort()); }
  bool nextNumberIsShort();
  using Continues = bool (*)(std::string_view start, char letter);
  /// Looks ahead for as long as a letter `continues` what has come before it.
  std::string peek(std::size_t mostLetters, Continues continues);
  void requireShort(const char* what, std::size_t limit, Continues continues);
  void requireStack() const;
  /// If `name` is `fields`, skips its list and reads the next name into `name`. Returns false if no name follows.
  bool skipDeclarations(SbName& name);
  void checkBinaryDeclaration(const SbName& name);

  mutable std::string refusal_;
  std::vector<std::filesystem::path> files_;
  struct OpenFile {
    std::filesystem::path path;
    int includesBefore = 0;
  };
  std::vector<OpenFile> openFiles_;
  /// For each file that has been read to its end, the includes that it has led to.
  std::map<std::filesystem::path, int> includesUnder_;
  int repeatedIncludes_ = 0;
  /// Whether this input only counts includes, and so need not read any file twice.
  bool looksAhead_ = false;
  std::set<std::filesystem::path> movedFiles_;
  int includedFiles_ = 0;
  bool hasLongWord_ = false;
  std::uintptr_t stackFloor_;

  FixedClasses classes_;
  std::array<SbName, 2> lastNames_;  ///< The latest first.
  SbName lastClass_;                 ///< The name before the last opening brace.
  bool isAfterBrace_ = false;
  SbName declaringClass_;
  bool hasCalculator_ = false;

  PromisedValues promised_;
  ProtoSizes protos_;
  Routes routes_;
  std::string routeStart_;
  mutable SceneSize size_;
  NamedObjects named_;
};

}  // namespace inventor_cuda
