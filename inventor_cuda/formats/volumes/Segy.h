#pragma once

#include <string_view>

#include "inventor_cuda/formats/Source.h"

namespace inventor_cuda {

bool startsAsSegy(std::string_view start);

/// The world's x is time in seconds, y the crossline and z the inline. Gaps are NaN. Traces on no regular grid follow
/// one another along y.
Source openSegy(Reading& reading);

}  // namespace inventor_cuda
