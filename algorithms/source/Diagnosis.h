#pragma once

#include <optional>
#include <string>

#include "algorithms/source/Signature.h"

namespace inventor_cuda::algorithms::source {

/// The first error in the log of NVRTC, g++ or clang++, at the line of the user's text that led to it. Later errors
/// mostly follow from the first.
std::optional<SourceError> firstErrorIn(const std::string& log, const std::string& text);

/// Adds a remedy to the error, if it is one of the usual mistakes in a body.
SourceError withRemedy(const SourceError& error, const Signature& signature);

}  // namespace inventor_cuda::algorithms::source
