#pragma once

#include <optional>
#include <string>

class SbName;
class SoField;
class SoInput;

namespace inventor_cuda {

/// Reads one field's value from a scene file. After a failure it gives what was wrong, in place of Coin's message,
/// which has no cause. The text is empty if the cause lay further in, and has been posted.
std::optional<std::string> readValueOrMistake(SoInput& in, SoField& field, const SbName& name);

}  // namespace inventor_cuda
