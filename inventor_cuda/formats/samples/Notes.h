#pragma once

#include <string>
#include <string_view>

#include "interop/Description.h"

/// Notes hold what a format has no field for. We write them as a comment, in one line of ASCII JSON.
namespace inventor_cuda {

inline constexpr const char* notesKey = "InventorCuda";

/// Whatever of `wanted` differs from `native`, which is what the format's own fields say. Empty if nothing does.
std::string notesOn(const Description& wanted, const Description& native);

/// Text that is no such line changes nothing.
void applyNotes(std::string_view notes, Description& description);

}  // namespace inventor_cuda
