#pragma once

#include <string_view>

#include "inventor_cuda/formats/Source.h"

namespace inventor_cuda {

bool startsAsMetaImage(std::string_view start);

/// ITK's .mha and .mhd. A volume's world is left-posterior-superior, as ITK takes it, and is turned into RAS.
Source openMetaImage(Reading& reading);

}  // namespace inventor_cuda
