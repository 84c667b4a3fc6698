#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "algorithms/mesh/Vectors.h"
#include "interop/Stream.h"

/// Finds the primitives that a ray hits, on the device that holds them, so that only the hits are copied to the host.
/// Each call waits for the device.
namespace inventor_cuda::algorithms {

/// The pointers are addresses in the stream's context, and may be null.
struct Primitives {
  ConstArrayView positions;
  const std::uint32_t* indices = nullptr;
  std::int64_t cornerCount = 0;
  int cornersEach = 3;
  bool isStrip = false;
  const Float3* normals = nullptr;
  const Float2* texCoords = nullptr;
};

/// A ray in the world. Points and lines are hit within `radius`, which grows by `widening` per unit of distance.
struct PickRay {
  Matrix toWorld = identityMatrix;
  Double3 origin{};
  Double3 direction{};  ///< Of length 1.
  double radius = 0;
  double widening = 0;
};

/// Names a primitive, and sorts by its distance along the ray.
using HitKey = std::uint64_t;

struct Hit {
  std::uint32_t primitive;
  std::uint32_t nearestVertex;
  Float3 point;
  Float3 normal;
  Float2 texCoord;
  bool isFront;  ///< The ray sees the corners turn counter-clockwise.
};

struct HitSurvey {
  HitKey nearest;
  std::uint64_t count;
};

HitSurvey surveyHits(Stream stream, const Primitives& primitives, const PickRay& ray);

/// Lists the hits, the nearest first. `count` comes from surveyHits().
std::vector<HitKey> listHits(Stream stream, const Primitives& primitives, const PickRay& ray, std::uint64_t count);

std::vector<Hit> describeHits(Stream stream, const Primitives& primitives, const PickRay& ray,
                              std::span<const HitKey> keys);

}  // namespace inventor_cuda::algorithms
