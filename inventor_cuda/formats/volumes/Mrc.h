#pragma once

#include <string_view>

#include "inventor_cuda/formats/Source.h"

namespace inventor_cuda {

bool startsAsMrc(std::string_view start);

/// MRC2014, CCP4 and the older forms. The world is in ångströms.
Source openMrc(Reading& reading);

}  // namespace inventor_cuda
