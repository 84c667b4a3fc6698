#pragma once

#include <optional>
#include <string>

#include "algorithms/source/Signature.h"

namespace inventor_cuda::algorithms::source {

/// The first error in the log of NVRTC, g++ or clang++, at the line of the user's text that led to it. The later ones
/// are mostly its echoes.
std::optional<SourceError> firstErrorIn(const std::string& log, const std::string& text);

/// The same with a remedy, if it is one of the usual mistakes in a body.
SourceError withRemedy(const SourceError& error, const Signature& signature);

}  // namespace inventor_cuda::algorithms::source
