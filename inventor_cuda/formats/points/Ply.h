#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "interop/ElementType.h"
#include "inventor_cuda/formats/Sink.h"
#include "inventor_cuda/formats/Source.h"
#include "inventor_cuda/formats/io/Input.h"
#include "inventor_cuda/formats/io/OutputFile.h"

namespace inventor_cuda {

struct PlyProperty {
  std::string name;
  ElementType type = ElementType::FLOAT;
  /// For a list, the type of its length.
  std::optional<ElementType> countType;
};

struct PlyElement {
  std::string name;  ///< In lower case.
  std::int64_t count = 0;
  std::vector<PlyProperty> properties;
};

struct PlyHeader {
  /// Leaves the file at the first value.
  explicit PlyHeader(Input& file);

  bool isText = false;
  bool isBigEndian = false;
  std::vector<PlyElement> elements;
  std::vector<std::string> comments;
};

/// `type` must not be complex.
const char* plyNameOf(ElementType type);

bool startsAsPly(std::string_view start);

/// Opens the vertices, another array of vertex properties, "indices" (the faces as triangles) or "faceColors" (a colour
/// for each triangle).
Source openPly(Reading& reading);

void writePlyMesh(OutputFile& file, const MeshArrays& mesh);

/// Each sample is a point.
void writePly(OutputFile& file, const ConstArrayView& array);

}  // namespace inventor_cuda
