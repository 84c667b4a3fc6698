#pragma once

#include "algorithms/source/GlobalFunctions.h"
#include "algorithms/source/Signature.h"

/// Makes a whole program of a user's text, whose lines a compiler then reports as those of `userFile`.
///
/// Its function `entryName` takes one structure of 8-byte words: a Fault's address, then the address and the three
/// dimensions of the result and of each input, then each part of each number. On the CPU it takes that by its address,
/// and then a range of x, a y and a z to work out.
namespace inventor_cuda::algorithms::source {

inline constexpr const char* userFile = "user_source";
inline constexpr const char* entryName = "ivc_entry";

/// The C++ type of one of the array's samples, as a body sees it.
std::string valueTypeOf(const ArrayForm& array);

std::string wrapBody(const Signature& signature, const Outline& outline);

/// Throws if the entry function is missing, or has a parameter whose name matches no array, size or number.
std::string wrapFunction(const Signature& signature, const Outline& outline);

}  // namespace inventor_cuda::algorithms::source
