#pragma once

#include <Inventor/fields/SoFieldContainer.h>

#include <functional>
#include <optional>
#include <string>

class SbName;
class SoField;
class SoInput;

namespace inventor_cuda {

/// Reads one field's value from a scene file. After a failure it gives what was wrong, in place of Coin's message,
/// which has no cause. The text is empty if the cause lay further in, and has been posted.
std::optional<std::string> readValueOrMistake(SoInput& in, SoField& field, const SbName& name);

using Declare = std::function<void(const SbName& type, const SbName& name)>;
/// Reads the list that follows `keyword` in text, and throws an Error if it is none.
void readDeclarationList(SoInput& in, const SbName& keyword, const Declare& declare);
bool readDeclaration(SoInput& in, const Declare& declare);

/// As SoType::fromName(), which would also load a library that has an unknown type's name.
SoType findKnownType(const SbName& name, SoType base);

/// For an object that a `fields` line can add fields to.
class FieldReader {
 public:
  /// Throws an Error if it cannot.
  virtual void declare(const SbName& name, SoType type) = 0;
  /// Is called just before a field's value is read.
  virtual void noticeField(const SoInput& in, const SoField& field) = 0;

 protected:
  ~FieldReader() = default;
};

/// `reader` may be null.
bool readFields(SoInput& in, SoFieldContainer& object, FieldReader* reader);

}  // namespace inventor_cuda
