#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "interop/ElementType.h"
#include "inventor_cuda/formats/io/Input.h"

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

/// `type` is real.
const char* plyNameOf(ElementType type);

}  // namespace inventor_cuda
