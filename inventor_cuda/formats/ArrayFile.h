#pragma once

#include <filesystem>

#include "inventor_cuda/formats/Reading.h"
#include "inventor_cuda/formats/points/Ply.h"

/// Errors from these name the file and the cause.
namespace inventor_cuda {

/// Opens `reading.path`, which may also name a series. It knows the format by the content, and else by the name.
HostArray readArrayFile(Reading& reading);

/// These pick the format by the extension. The arrays are in host memory. A failure leaves an old file whole.
void writeArrayFile(const std::filesystem::path& path, const ConstArrayView& array);
void writeMeshFile(const std::filesystem::path& path, const MeshArrays& mesh);

}  // namespace inventor_cuda
