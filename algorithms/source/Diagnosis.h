#pragma once

#include <optional>
#include <string>

#include "algorithms/source/Signature.h"

namespace inventor_cuda::algorithms::source {

/// The first error in the log of NVRTC, g++ or clang++, at the line of the user's text that led to it. The later ones
/// are mostly its echoes.
std::optional<SourceError> firstErrorIn(const std::string& log, const std::string& text);

}  // namespace inventor_cuda::algorithms::source
