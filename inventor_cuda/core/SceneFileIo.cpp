#include <Inventor/SoInput.h>
#include <Inventor/errors/SoReadError.h>
#include <Inventor/fields/SoSFNode.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <inventor_cuda/Error.h>
#include <inventor_cuda/SceneFileIo.h>

#include <string>

#include "inventor_cuda/core/FieldList.h"
#include "inventor_cuda/core/FieldReading.h"
#include "inventor_cuda/core/Reports.h"

namespace inventor_cuda {
namespace {

class FieldParser {
 public:
  FieldParser(SoInput& in, SoFieldContainer& object, FieldReader* reader)
      : in_(&in), object_(&object), reader_(reader) {}

  void readText() {
    // The closing brace is no name, and ends the loop.
    for (SbName name; in_->read(name, TRUE);) {
      const bool isList = !object_->getField(name) && (name == "fields" || name == "inputs" || name == "outputs");
      isList ? readDeclarationList(*in_, name, declarer()) : readField(name);
    }
  }

  void readBinary() {
    constexpr unsigned countMask = 0xff;
    constexpr unsigned hasDeclarations = 0x4000;
    unsigned header = 0;
    bool isIntact = in_->read(header);
    const unsigned count = header & countMask;
    for (unsigned i = 0; isIntact && (header & hasDeclarations) != 0 && i < count; ++i)
      isIntact = readDeclaration(*in_, declarer());
    for (unsigned i = 0; isIntact && i < count; ++i) {
      SbName name;
      isIntact = in_->read(name, TRUE);
      if (isIntact) readField(name);
    }
    if (!isIntact) throw Error("the file ends too early");
  }

 private:
  /// Our classes know their own fields, so a declaration of such a field only has to be well formed.
  Declare declarer() const {
    return [reader = reader_](const SbName& type, const SbName& name) {
      if (reader && isDeclaredName(name)) reader->declare(name, findKnownType(type, SoField::getClassTypeId()));
    };
  }

  /// Throws an Error with no message if the cause has been reported already.
  void readField(const SbName& name) {
    SoField* const field = object_->getField(name);
    if (!field) refuseUnknown(name);
    // This skips the blank lines before the value.
    if (char first = 0; reader_ && !in_->isBinary() && in_->read(first)) in_->putBack(first);
    if (reader_) reader_->noticeField(*in_, *field);
    const std::optional<std::string> mistake = readValueOrMistake(*in_, *field, name);
    if (mistake) throw Error(mistake->empty() ? "" : fmt::format("{}: {}", name.getString(), *mistake));
  }

  /// If this were inlined, it would take stack space at each level of a nested scene.
  [[noreturn, gnu::noinline]] void refuseUnknown(const SbName& name) const {
    std::vector<const char*> known;
    for (const NamedField& field : fieldsOf(*object_)) known.push_back(field.name.getString());
    throw Error(fmt::format("unknown field \"{}\"; the fields are {}{}", name.getString(), fmt::join(known, ", "),
                            reader_
                                ? ". One of your own starts with a capital letter, and is first declared, as in fields "
                                  "[ SFFloat Rate ]. A quote inside source is written \\\""
                                : ""));
  }

  SoInput* in_;
  SoFieldContainer* object_;
  FieldReader* reader_;
};

}  // namespace

bool readFields(SoInput& in, SoFieldContainer& object, FieldReader* reader) {
  try {
    FieldParser reading(in, object, reader);
    in.isBinary() ? reading.readBinary() : reading.readText();
    return true;
  } catch (const Error& error) {
    if (*error.what() != 0) SoReadError::post(&in, "%s: %s", describe(object).c_str(), error.what());
    return false;
  }
}

bool readFields(SoInput& in, SoFieldContainer& object) { return readFields(in, object, nullptr); }

void writeFields(SoOutput& out, SoFieldContainer& object) {
  SoFieldData written;
  for (const auto& [name, field] : fieldsOf(object)) {
    const auto* node = dynamic_cast<const SoSFNode*>(field);
    // In binary Coin would write the unset fields too, and they would be read back as set.
    if (out.isBinary() && !field->shouldWrite()) continue;
    if (!node || node->getValue() || (isDeclaredName(name) && !field->shouldWrite()))
      written.addField(&object, name.getString(), field);
  }
  written.write(&out, &object);
}

}  // namespace inventor_cuda
