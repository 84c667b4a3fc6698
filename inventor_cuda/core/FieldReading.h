#pragma once

#include <Inventor/fields/SoFieldContainer.h>

#include <functional>
#include <optional>
#include <string>

class SbName;
class SoField;
class SoInput;

namespace inventor_cuda {

/// Reads one field's value from a scene file. After a failure it returns what was wrong, to replace Coin's message,
/// which gives no cause. The text is empty if the cause lay in a nested node and has been posted already.
std::optional<std::string> readValueOrMistake(SoInput& in, SoField& field, const SbName& name);

using Declare = std::function<void(const SbName& type, const SbName& name)>;
/// Reads the list of declarations that follows `keyword` in a text file. Throws an Error if there is no valid list.
void readDeclarationList(SoInput& in, const SbName& keyword, const Declare& declare);
bool readDeclaration(SoInput& in, const Declare& declare);

/// As SoType::fromName(), but never loads a library that is named after an unknown type.
SoType findKnownType(const SbName& name, SoType base);

/// For an object that a `fields` line can add fields to.
class FieldReader {
 public:
  /// Adds a field to the object. Throws an Error if it cannot.
  virtual void declare(const SbName& name, SoType type) = 0;
  /// Is called just before a field's value is read.
  virtual void noticeField(const SoInput& in, const SoField& field) = 0;

 protected:
  ~FieldReader() = default;
};

/// `reader` may be null.
bool readFields(SoInput& in, SoFieldContainer& object, FieldReader* reader);

}  // namespace inventor_cuda
