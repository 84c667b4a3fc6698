#include <Inventor/SoInput.h>
#include <Inventor/errors/SoReadError.h>
#include <Inventor/fields/SoSFNode.h>
#include <inventor_cuda/SceneFileIo.h>

#include <string>

#include "interop/Text.h"
#include "inventor_cuda/core/FieldList.h"
#include "inventor_cuda/core/FieldReading.h"
#include "inventor_cuda/core/Reports.h"

namespace inventor_cuda {
namespace {

bool reject(SoInput& in, const SoFieldContainer& object, const std::string& cause) {
  SoReadError::post(&in, "%s: %s", describe(object).c_str(), cause.c_str());
  return false;
}

/// Our classes know their own fields, so a declaration only has to be well formed.
bool skipDeclaration(SoInput& in) {
  SbName type;
  SbName name;
  return in.read(type, TRUE) && in.read(name, TRUE);
}

bool skipDeclarationList(SoInput& in) {
  char next = 0;
  if (!in.read(next) || next != '[') return false;
  while (in.read(next)) {
    if (next == ']') return true;
    if (next == ',') continue;
    in.putBack(next);
    if (!skipDeclaration(in)) return false;
  }
  return false;
}

bool readField(SoInput& in, SoFieldContainer& object, const SbName& name) {
  if (SoField* field = object.getField(name)) {
    const std::optional<std::string> mistake = readValueOrMistake(in, *field, name);
    if (mistake && !mistake->empty()) reject(in, object, concat(name.getString(), ": ", *mistake));
    return !mistake;
  }
  std::string known;
  for (const NamedField& field : fieldsOf(object)) known += concat(known.empty() ? "" : ", ", field.name.getString());
  return reject(in, object, concat("unknown field \"", name.getString(), "\"; the fields are ", known));
}

bool readTextFields(SoInput& in, SoFieldContainer& object) {
  // The closing brace is no name, and ends the loop.
  for (SbName name; in.read(name, TRUE);) {
    const bool isList = !object.getField(name) && (name == "fields" || name == "inputs" || name == "outputs");
    if (isList && !skipDeclarationList(in)) {
      return reject(in, object,
                    concat("expected a list like [ SFFloat cutoff, SFNode input ] after \"", name.getString(), '"'));
    }
    if (!isList && !readField(in, object, name)) return false;
  }
  return true;
}

bool readBinaryFields(SoInput& in, SoFieldContainer& object) {
  constexpr unsigned countMask = 0xff;
  constexpr unsigned hasDeclarations = 0x4000;
  unsigned header = 0;
  bool isIntact = in.read(header);
  const unsigned count = header & countMask;
  for (unsigned i = 0; isIntact && (header & hasDeclarations) != 0 && i < count; ++i) isIntact = skipDeclaration(in);
  for (unsigned i = 0; isIntact && i < count; ++i) {
    SbName name;
    isIntact = in.read(name, TRUE);
    if (isIntact && !readField(in, object, name)) return false;
  }
  return isIntact || reject(in, object, "the file ends too early");
}

}  // namespace

bool readFields(SoInput& in, SoFieldContainer& object) {
  return in.isBinary() ? readBinaryFields(in, object) : readTextFields(in, object);
}

void writeFields(SoOutput& out, SoFieldContainer& object) {
  SoFieldData written;
  for (const auto& [name, field] : fieldsOf(object)) {
    const auto* node = dynamic_cast<const SoSFNode*>(field);
    // In binary Coin would write the unset fields too, and they would be read back as set.
    if (out.isBinary() && !field->shouldWrite()) continue;
    if (!node || node->getValue()) written.addField(&object, name.getString(), field);
  }
  written.write(&out, &object);
}

}  // namespace inventor_cuda
