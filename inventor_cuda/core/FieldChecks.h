#pragma once

#include <functional>

class SoField;
class SoFieldContainer;

/// What must hold for the fields of every node. Each throws a FieldError.
namespace inventor_cuda {

/// Each enum has one of its values, and each number is in its declared range.
void requireValidFields(const SoFieldContainer& owner);

/// No field may be driven, through engines, by its own node's result. This reads no driven field,
/// since that would run the cycle.
void requireNoFeedback(const SoFieldContainer& owner);

/// Whether a field is sought, or gets its value from one that is, through connections, engines and compute nodes.
bool dependsOn(const SoField& start, const std::function<bool(const SoField&)>& isSought);

}  // namespace inventor_cuda
