#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "interop/ArrayView.h"
#include "inventor_cuda/formats/Sink.h"
#include "inventor_cuda/formats/Source.h"

/// STL and Wavefront's OBJ. Their arrays are named as those of PLY.
namespace inventor_cuda {

bool startsAsStl(std::string_view start);
/// Corners that lie in one place become one vertex.
Source openStl(Reading& reading);
/// STL has no unit, and printers take it for millimetres, so other lengths are converted, unless they are on a map.
void writeStl(OutputFile& file, const MeshArrays& mesh);

/// The mesh has normals or texture coordinates only if each vertex uses the same values in all its faces.
Source openObj(Reading& reading);
void writeObj(OutputFile& file, const MeshArrays& mesh);

/// Vertices or normals, with what a mesh's comments say of their world. 3D Slicer names its anatomical space there.
Source inCommentedSpace(Source vectors, const std::vector<std::string>& comments);
std::vector<std::string> commentsOn(const World& world);

/// Returns the name that the field `array` picks, by default the first. Throws unless it is one of `names`.
std::string chooseMeshArray(Reading& reading, std::vector<std::string> names);

template <class Number>
Source listOf(const std::vector<Number>& numbers, ElementType type, int components, Meaning meaning) {
  HostArray array({type, {std::ssize(numbers) / components, 1, 1}, components, identityMatrix, {meaning}});
  std::ranges::copy(numbers, static_cast<Number*>(array.memory.data()));
  return Source::of(std::move(array));
}

/// Adds triangles that cover the polygon and have its winding, two fewer than its corners. A convex polygon gives a
/// fan.
void triangulate(std::span<const std::uint32_t> corners, const ConstArrayView& vertices,
                 std::vector<std::uint32_t>& triangles);

}  // namespace inventor_cuda
