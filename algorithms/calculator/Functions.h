#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "algorithms/calculator/Builder.h"

/// Operators and functions on real and complex values. They give nothing where they are not defined for complex ones.
namespace inventor_cuda::algorithms::calculator {

std::optional<Value> applyTo(Builder& builder, Code code, std::span<const Value> arguments);

/// 0 if there is no function of this name.
int argumentCountOf(std::string_view function);
std::optional<Value> call(Builder& builder, std::string_view function, std::span<const Value> arguments);

}  // namespace inventor_cuda::algorithms::calculator
