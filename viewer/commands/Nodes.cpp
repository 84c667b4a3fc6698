#include <Inventor/engines/SoEngine.h>
#include <Inventor/engines/SoEngineOutput.h>
#include <Inventor/lists/SoEngineOutputList.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/Ref.h>
#include <inventor_cuda/toolkit/scene/FieldEdits.h>
#include <inventor_cuda/toolkit/scene/ObjectGraph.h>

#include <algorithm>
#include <iomanip>
#include <iostream>

#include "Toolkit.h"
#include "commands/Commands.h"

namespace viewer {
namespace {

void printRow(const SbName& name, const SoType& type, const std::string& remark) {
  std::cout << "  " << std::left << std::setw(14) << name.getString() << ' ' << std::setw(11)
            << type.getName().getString() << remark << '\n';
}

std::string defaultOf(SoField& field) {
  SbString value;
  field.get(value);
  std::string text;
  for (const char letter : std::string_view(value.getString())) {
    const bool isBlank = letter == ' ' || letter == '\n' || letter == '\t';
    if (!isBlank || !text.ends_with(' ')) text += isBlank ? ' ' : letter;
  }
  if (text == "NULL" || text == "[ ]") return "(empty)";
  const std::string choices = choicesOf(field);
  return choices.empty() ? text : text + "  (" + choices + ')';
}

void printFields(const SoCuda::ClassInfo& info) {
  std::cout << info.type.getName().getString() << ": " << info.summary << '\n';
  const Ref<SoFieldContainer> object(static_cast<SoFieldContainer*>(info.type.createInstance()));
  for (const auto& [name, field] : fieldsOf(*object)) {
    printRow(name.c_str(), field->getTypeId(), defaultOf(*field));
    if (const std::string help = helpOf(*field); !help.empty()) std::cout << "      " << help << '\n';
  }
  const auto* engine = dynamic_cast<const SoEngine*>(object.get());
  SoEngineOutputList outputs;
  for (int index = 0, count = engine ? engine->getOutputs(outputs) : 0; index < count; ++index) {
    SbName name;
    engine->getOutputName(outputs[index], name);
    printRow(name, outputs[index]->getConnectionType(), "(output)");
  }
}

}  // namespace

void listNodes(const Options& options) {
  for (const SoCuda::ClassInfo& info : SoCuda::getClasses()) {
    if (!info.type.canCreateInstance()) continue;
    const std::string name = info.type.getName().getString();
    if (name == options.className || name == "SoCuda" + options.className) return printFields(info);
    if (options.className.empty()) std::cout << std::left << std::setw(20) << name << info.summary << '\n';
  }
  if (!options.className.empty())
    throw UsageError("there is no class \"" + options.className + "\"; ivcuda nodes lists them");
}

}  // namespace viewer
