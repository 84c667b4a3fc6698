#pragma once

#include <string_view>

#include "inventor_cuda/formats/Reading.h"

namespace inventor_cuda {

bool startsAsMrc(std::string_view start);

/// MRC2014, CCP4 and the older forms. The world is in ångströms.
HostArray readMrc(Reading& reading);

}  // namespace inventor_cuda
