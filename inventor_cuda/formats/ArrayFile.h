#pragma once

#include <filesystem>

#include "inventor_cuda/formats/HostArray.h"

/// Errors from these name the file and the cause.
namespace inventor_cuda {

/// Knows the format by the content.
HostArray readArrayFile(const std::filesystem::path& path);

/// Picks the format by the extension. The array is in host memory. A failure leaves an old file whole.
void writeArrayFile(const std::filesystem::path& path, const ConstArrayView& array);

}  // namespace inventor_cuda
