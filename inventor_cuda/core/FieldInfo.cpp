#include <Inventor/fields/SoSFDouble.h>
#include <fmt/format.h>
#include <inventor_cuda/ExactField.h>
#include <inventor_cuda/FieldInfo.h>
#include <inventor_cuda/Fields.h>

#include <cmath>
#include <map>
#include <vector>

#include "inventor_cuda/core/FieldChecks.h"
#include "inventor_cuda/core/FieldList.h"

namespace inventor_cuda {
namespace {

template <class Value>
using ByName = std::map<std::string, Value, std::less<>>;

ByName<ByName<FieldInfo>>& declarations() {
  // Never destroyed, since a scene may outlive the program's statics.
  static auto* const all = new ByName<ByName<FieldInfo>>;
  return *all;
}

template <class Visit>
void forEachDeclaration(const SoFieldContainer& owner, const Visit& visit) {
  for (SoType type = owner.getTypeId(); type != SoFieldContainer::getClassTypeId() && !type.isBad();
       type = type.getParent()) {
    const auto found = declarations().find(std::string_view(type.getName().getString()));
    if (found == declarations().end()) continue;
    for (const auto& [name, info] : found->second) visit(name, info);
  }
}

std::vector<double> numbersOf(const SoField& field) {
  if (const auto* one = dynamic_cast<const SoSFFloat*>(&field)) return {asTyped(one->getValue())};
  if (const auto* one = dynamic_cast<const SoSFDouble*>(&field)) return {one->getValue()};
  if (const auto* one = dynamic_cast<const SoSFInt32*>(&field)) return {static_cast<double>(one->getValue())};
  if (const auto* two = dynamic_cast<const SoSFVec2f*>(&field))
    return {asTyped(two->getValue()[0]), asTyped(two->getValue()[1])};
  if (const auto* three = dynamic_cast<const SoSFVec3f*>(&field))
    return {asTyped(three->getValue()[0]), asTyped(three->getValue()[1]), asTyped(three->getValue()[2])};
  if (const auto* three = dynamic_cast<const SoSFVec3i32*>(&field))
    return {three->getValue().getValue(), three->getValue().getValue() + 3};
  throw FieldError(field, "its class gives it a range, which a field of this type cannot have");
}

void requireWithin(const FieldRange& range, const SoField& field) {
  for (const double number : numbersOf(field)) {
    if (range.holds(number)) continue;
    const bool isOnlyInfinite = number > range.high && range.high == FieldRange().high;
    const int digits = number == std::trunc(number) ? 10 : 6;
    throw FieldError(field, fmt::format("{:.{}g} is out of range: it must be {}", number, digits,
                                        isOnlyInfinite ? "finite" : range.text()));
  }
}

}  // namespace

std::string FieldRange::text() const {
  const bool hasLow = low > FieldRange().low;
  const bool hasHigh = high < FieldRange().high;
  if (!hasLow) return hasHigh ? fmt::format("{:g} or less", high) : std::isinf(high) ? "a number" : "finite";
  if (excludesLow) return fmt::format("above {:g}{}", low, hasHigh ? fmt::format(" and at most {:g}", high) : "");
  return hasHigh ? fmt::format("from {:.10g} to {:.10g}", low, high) : fmt::format("{:g} or more", low);
}

void declareField(SoType owner, const char* name, const FieldInfo& info) {
  declarations()[owner.getName().getString()].try_emplace(name, info);
}

const FieldInfo* infoOf(const SoField& field) {
  const SoFieldContainer* const owner = field.getContainer();
  SbName own;
  const FieldInfo* found = nullptr;
  if (!owner || !owner->getFieldName(&field, own)) return nullptr;
  forEachDeclaration(*owner, [&](const std::string& name, const FieldInfo& info) {
    if (name == own.getString()) found = &info;
  });
  return found;
}

void requireInRange(const SoField& field) {
  if (const FieldInfo* info = infoOf(field); info && info->range) requireWithin(*info->range, field);
}

void requireValidFields(const SoFieldContainer& owner) {
  // C++ can set an enum field to any number.
  for (const NamedField& named : fieldsOf(owner)) {
    const auto* field = dynamic_cast<const SoSFEnum*>(named.field);
    if (!field) continue;
    bool isKnown = false;
    SbName name;
    for (int index = 0; index < field->getNumEnums(); ++index)
      isKnown |= field->getEnum(index, name) == field->getValue();
    if (!isKnown) throw FieldError(*field, fmt::format("{} is none of this field's values", field->getValue()));
  }
  forEachDeclaration(owner, [&](const std::string& name, const FieldInfo& info) {
    if (info.range && !info.isCheckedOnUse) requireWithin(*info.range, *owner.getField(name.c_str()));
  });
}

}  // namespace inventor_cuda
