#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "algorithms/calculator/Builder.h"

/// Operators and functions on real and complex values. They give nothing where they are not defined for complex ones.
namespace inventor_cuda::algorithms::calculator {

std::optional<Value> applyTo(Builder& builder, Code code, std::span<const Value> arguments);

/// 0 if there is no function of this name.
int argumentCountOf(std::string_view function);
std::optional<Value> call(Builder& builder, std::string_view function, std::span<const Value> arguments);

/// What to add to the error about an unknown function, for the names that other languages have. It may be empty.
std::string hintForFunction(std::string_view name);

inline constexpr std::string_view reductionHint = "; for that of a whole array, put an SoCudaReduce into another input";

}  // namespace inventor_cuda::algorithms::calculator
