#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "inventor_cuda/formats/Source.h"
#include "inventor_cuda/formats/dicom/Requests.h"

/// Assembles the planes of many files, in any order, into volumes on a regular grid.
namespace inventor_cuda::dicom {

struct File {
  std::filesystem::path path;
  Header header;
};

struct Slice {
  const File* file = nullptr;
  const Plane* plane = nullptr;
  double depth = 0;  ///< Along the normal of its stack.
};

/// The planes of a series that have one size, direction and kind.
struct Stack {
  const Header& header() const { return slices[0].file->header; }
  bool isLocalizer() const { return slices[0].plane->kind.find("LOCALIZER") != std::string::npos; }
  double sampleCount() const { return static_cast<double>(header().width * header().height * std::ssize(slices)); }

  std::string name;
  std::vector<Slice> slices;
};

/// In the order of their series' numbers. Of files that are copies of each other, the first counts.
std::vector<Stack> stacksOf(const std::vector<File>& files);

/// The volumes of a stack, in the order of time. Each has one slice for each depth, in order.
std::vector<std::vector<Slice>> framesOf(const Stack& stack, FileFacts& facts);

/// A slice of the array lies `share` of the way from `near` to `far`. In a gap of a mask both are null.
struct Blend {
  const Slice* near = nullptr;
  const Slice* far = nullptr;
  double share = 0;
};

struct Grid {
  Matrix matrix = identityMatrix;
  std::vector<Blend> blends;
  bool isEven = true;
};

/// The grid points into `slices`.
Grid gridOf(const std::vector<Slice>& slices);

}  // namespace inventor_cuda::dicom
