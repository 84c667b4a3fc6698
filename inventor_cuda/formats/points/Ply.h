#pragma once

#include <optional>
#include <string_view>

#include "inventor_cuda/formats/Reading.h"
#include "inventor_cuda/formats/io/OutputFile.h"

namespace inventor_cuda {

bool startsAsPly(std::string_view start);

/// The vertices, another array that their properties make, or "indices": the faces as triangles.
HostArray readPly(Reading& reading);

/// Arrays in host memory that have a sample for each vertex, but for the indices.
struct MeshArrays {
  ConstArrayView vertices;
  std::optional<ConstArrayView> normals;
  std::optional<ConstArrayView> colors;
  std::optional<ConstArrayView> texCoords;
  /// UINT32, with three components for triangles or two for lines.
  std::optional<ConstArrayView> indices;
};

void writePlyMesh(OutputFile& file, const MeshArrays& mesh);

/// Each sample is a point.
void writePly(OutputFile& file, const ConstArrayView& array);

}  // namespace inventor_cuda
