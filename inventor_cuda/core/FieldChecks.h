#pragma once

class SoFieldContainer;

/// What must hold for the fields of every node. Each throws a FieldError.
namespace inventor_cuda {

/// C++ can set an enum field to any number.
void requireKnownEnums(const SoFieldContainer& owner);

/// No field may be driven, through engines, by its own node's result. This reads no driven field,
/// since that would run the cycle.
void requireNoFeedback(const SoFieldContainer& owner);

}  // namespace inventor_cuda
