#pragma once

#include <optional>
#include <string_view>

#include "inventor_cuda/formats/Sink.h"
#include "inventor_cuda/formats/Source.h"
#include "inventor_cuda/formats/io/OutputFile.h"

namespace inventor_cuda {

bool startsAsPly(std::string_view start);

/// The vertices, another array that their properties make, "indices", which are the faces as triangles, or
/// "faceColors", which has a colour for each of those.
Source openPly(Reading& reading);

void writePlyMesh(OutputFile& file, const MeshArrays& mesh);

/// Each sample is a point.
void writePly(OutputFile& file, const ConstArrayView& array);

}  // namespace inventor_cuda
