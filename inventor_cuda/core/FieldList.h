#pragma once

#include <Inventor/SbName.h>
#include <Inventor/fields/SoFieldContainer.h>
#include <Inventor/fields/SoFieldData.h>

#include <ranges>

namespace inventor_cuda {

struct NamedField {
  SbName name;
  SoField* field;
};

/// Whether the name is that of a field that a scene declares. No class's own field starts with a capital letter.
inline bool isDeclaredName(const SbName& name) { return name.getString()[0] >= 'A' && name.getString()[0] <= 'Z'; }

/// The fields of an object, in the order of their definition.
inline auto fieldsOf(const SoFieldContainer& object) {
  const SoFieldData* data = object.getFieldData();
  return std::views::iota(0, data ? data->getNumFields() : 0) | std::views::transform([data, &object](int index) {
           return NamedField{data->getFieldName(index), data->getField(&object, index)};
         });
}

}  // namespace inventor_cuda
