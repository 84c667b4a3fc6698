#pragma once

#include <string>
#include <string_view>

namespace inventor_cuda::algorithms::calculator {

/// What to add to the error about an unknown function, for the names that other languages have. It may be empty.
std::string hintForFunction(std::string_view name);

inline constexpr std::string_view reductionHint = "; for that of a whole array, put an SoCudaReduce into another input";

}  // namespace inventor_cuda::algorithms::calculator
