#pragma once

#include <string_view>

#include "inventor_cuda/formats/Source.h"

/// HDF5, and so netCDF-4 and MATLAB 7.3.
namespace inventor_cuda {

/// Also true of the older formats that go by the same names, which are refused with advice.
bool startsAsHdf5(std::string_view start);
Source openHdf5(Reading& reading);

}  // namespace inventor_cuda
