#include "inventor_cuda/core/FieldReading.h"

#include <Inventor/SoInput.h>
#include <Inventor/errors/SoReadError.h>
#include <Inventor/fields/SoSFBool.h>
#include <Inventor/fields/SoSFEnum.h>
#include <Inventor/fields/SoSFNode.h>

#include <array>
#include <string_view>

#include "interop/Text.h"

namespace inventor_cuda {
namespace {

/// While it lasts, the read errors that have a cause pass, and the others do not.
class CauseFilter {
 public:
  CauseFilter() { SoReadError::setHandlerCallback(onError, this); }
  ~CauseFilter() { SoReadError::setHandlerCallback(handler_, closure_); }
  CauseFilter(const CauseFilter&) = delete;
  CauseFilter& operator=(const CauseFilter&) = delete;

  bool sawCause() const { return sawCause_; }

 private:
  static void onError(const SoError* error, void* closure) {
    auto& filter = *static_cast<CauseFilter*>(closure);
    if (error->getDebugString().find("Couldn't read value for field") >= 0) return;
    filter.sawCause_ = true;
    if (filter.handler_) filter.handler_(error, filter.closure_);
  }

  SoErrorCB* handler_ = SoReadError::getHandlerCallback();
  void* closure_ = SoReadError::getHandlerData();
  bool sawCause_ = false;
};

std::optional<SbName> nameAhead(SoInput& in) {
  SbName name;
  if (!in.read(name, TRUE)) return std::nullopt;
  in.putBack(name.getString());
  return name;
}

std::string mistakeInNode(SoInput& in) {
  char next = 0;
  if (!in.read(next)) return "";
  in.putBack(next);
  if (next == '"') return "it takes a node, such as SoCudaFile { filename \"NAME\" }, and not a text";
  if (std::string_view("[-.0123456789").find(next) != std::string_view::npos)
    return "it takes a node, such as SoCudaBufferObject { values [ 1, 2, 1 ] }, and not numbers";
  if (nameAhead(in) != SbName("SoCudaStatistics")) return "";
  return "it takes a node, such as SoCudaReduce; SoCudaStatistics drives numbers, as in t = SoCudaStatistics { } . "
         "mean";
}

std::string mistakeInChoice(SoInput& in, const SoSFEnum& choice) {
  const std::optional<SbName> given = nameAhead(in);
  if (!given) return "";
  std::string names;
  for (int index = 0; index < choice.getNumEnums(); ++index) {
    SbName name;
    choice.getEnum(index, name);
    if (name == *given || *given == "IS") return "";
    names += concat(' ', name.getString());
  }
  return concat(given->getString(), " is none of", names);
}

std::string mistakeAhead(SoInput& in, const SoField& field) {
  if (in.isBinary()) return "";
  if (dynamic_cast<const SoSFNode*>(&field)) return mistakeInNode(in);
  if (dynamic_cast<const SoSFBool*>(&field)) {
    const SbName given = nameAhead(in).value_or("TRUE");
    return given == "TRUE" || given == "FALSE" || given == "IS" ? "" : "it takes TRUE or FALSE";
  }
  const auto* choice = dynamic_cast<const SoSFEnum*>(&field);
  return choice ? mistakeInChoice(in, *choice) : "";
}

std::string formOf(const SoField& field) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> forms{{
      {"SFBool", "TRUE or FALSE"},
      {"SFFloat", "a number"},
      {"SFInt32", "a whole number"},
      {"SFVec2f", "two numbers, with no comma"},
      {"SFVec3f", "three numbers, with no commas"},
      {"SFVec3i32", "three whole numbers, with no commas"},
      {"SFMatrix", "16 numbers, with no commas"},
  }};
  const std::string type = field.getTypeId().getName().getString();
  for (const auto& [known, form] : forms) {
    if (type == known) return std::string(form);
  }
  return "an " + type;
}

}  // namespace

std::optional<std::string> readValueOrMistake(SoInput& in, SoField& field, const SbName& name) {
  if (std::string mistake = mistakeAhead(in, field); !mistake.empty()) return mistake;
  CauseFilter filter;  // NOLINT(misc-const-correctness): Coin's callback changes it.
  if (field.read(&in, name)) return std::nullopt;
  return filter.sawCause() ? "" : "it takes " + formOf(field);
}

}  // namespace inventor_cuda
