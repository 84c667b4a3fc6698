#include <algorithm>

#include "algorithms/core/ForEach.h"
#include "algorithms/core/Words.h"
#include "algorithms/mesh/Grid.h"
#include "algorithms/mesh/VectorReader.h"
#include "algorithms/pick/Pick.h"
#include "interop/Buffer.h"

namespace inventor_cuda::algorithms {
namespace {

struct Meeting {
  bool exists = false;
  double distance = 0;
  std::array<std::uint32_t, 3> vertices{};
  std::array<double, 3> weights{1, 0, 0};
  bool isFront = true;
};

struct Tester {
  Tester(const Primitives& primitives, const PickRay& ray)
      : positions(primitives.positions), primitives(primitives), ray(ray) {}

  std::int64_t primitiveCount() const {
    return primitives.isStrip ? primitives.cornerCount - primitives.cornersEach + 1
                              : primitives.cornerCount / primitives.cornersEach;
  }

  PORTABLE Meeting meet(std::int64_t primitive) const {
    Meeting meeting;
    const std::int64_t first = primitives.isStrip ? primitive : primitive * primitives.cornersEach;
    std::array<Double3, 3> corners{};
    UNROLL
    for (int corner = 0; corner < 3; ++corner) {
      const std::int64_t place = first + lesserOf(corner, primitives.cornersEach - 1);
      const auto vertex = primitives.indices ? primitives.indices[place] : static_cast<std::uint32_t>(place);
      if (vertex == restartIndex) return meeting;
      meeting.vertices[corner] = vertex;
      corners[corner] = movedBy(ray.toWorld, positions.at<double>(vertex)) - ray.origin;
      if (!isFinite(corners[corner])) return meeting;
    }
    primitives.cornersEach == 3 ? meetTriangle(corners, meeting) : meetLine(corners[0], corners[1], meeting);
    return meeting;
  }

  /// Two triangles test their shared edge with the same numbers, so no ray slips between them.
  PORTABLE void meetTriangle(const std::array<Double3, 3>& corners, Meeting& meeting) const {
    const auto side = [&](int from, int to) {
      const bool isSwapped = meeting.vertices[from] > meeting.vertices[to];
      const Double3 lesser = isSwapped ? corners[to] : corners[from];
      const Double3 greater = isSwapped ? corners[from] : corners[to];
      return dot(ray.direction, cross(lesser, greater - lesser)) * (isSwapped ? -1 : 1);
    };
    const std::array<double, 3> sides{side(1, 2), side(2, 0), side(0, 1)};
    const double area = sides[0] + sides[1] + sides[2];
    meeting.weights = {sides[0] / area, sides[1] / area, sides[2] / area};
    const auto [a, b, c] = meeting.weights;
    constexpr double slack = -1e-9;
    meeting.exists = area != 0 && a >= slack && b >= slack && c >= slack;
    meeting.distance = dot(corners[0] * a + corners[1] * b + corners[2] * c, ray.direction);
    meeting.isFront = area < 0;
  }

  /// A point is a line of no length.
  PORTABLE void meetLine(Double3 start, Double3 end, Meeting& meeting) const {
    const auto across = [&](Double3 vector) { return vector - ray.direction * dot(vector, ray.direction); };
    const Double3 run = across(end - start);
    const double share =
        dot(run, run) > 0 ? lesserOf(greaterOf(-dot(across(start), run) / dot(run, run), 0.0), 1.0) : 0;
    const Double3 nearest = start + (end - start) * share;
    meeting.weights = {1 - share, share, 0};
    meeting.distance = dot(nearest, ray.direction);
    const double radius = ray.radius + ray.widening * meeting.distance;
    meeting.exists = radius >= 0 && dot(across(nearest), across(nearest)) <= radius * radius;
  }

  VectorReader positions;
  Primitives primitives;
  PickRay ray;
};

struct SurveyHits {
  PORTABLE void operator()(std::int64_t primitive) const {
    const Meeting meeting = tester.meet(primitive);
    if (!meeting.exists) return;
    const std::uint32_t bits = bitsOf(static_cast<float>(meeting.distance));
    const std::uint32_t ordered = bits >> 31 != 0 ? ~bits : bits | 1U << 31;
    const HitKey key = HitKey{ordered} << 32 | static_cast<HitKey>(primitive);
    lowerAtomically(survey->nearest, key);
    const std::uint64_t place = addAtomically(survey->count, 1);
    if (place < room) keys[place] = key;
  }

  Tester tester;
  HitSurvey* survey;
  HitKey* keys;
  std::uint64_t room;
};

struct Describe {
  PORTABLE void operator()(std::int64_t index) const {
    const Primitives& primitives = tester.primitives;
    const auto primitive = static_cast<std::uint32_t>(keys[index]);
    const Meeting meeting = tester.meet(primitive);
    Hit hit{primitive, 0, {}, {0, 0, primitives.normals ? 0.0F : 1.0F}, {}, meeting.isFront != isTurned(primitive)};
    Double3 point{};
    double heaviest = -1;
    UNROLL
    for (int corner = 0; corner < 3; ++corner) {
      const std::uint32_t vertex = meeting.vertices[corner];
      const auto weight = static_cast<float>(meeting.weights[corner]);
      if (weight > heaviest) hit.nearestVertex = vertex;
      heaviest = greaterOf<double>(heaviest, weight);
      point = point + tester.positions.at<double>(vertex) * meeting.weights[corner];
      if (primitives.normals) hit.normal = hit.normal + primitives.normals[vertex] * weight;
      if (!primitives.texCoords) continue;
      hit.texCoord.x += primitives.texCoords[vertex].x * weight;
      hit.texCoord.y += primitives.texCoords[vertex].y * weight;
    }
    hit.point = point.as<float>();
    hits[index] = hit;
  }

  /// Every other triangle of a strip runs the other way round.
  PORTABLE bool isTurned(std::uint32_t primitive) const {
    const Primitives& primitives = tester.primitives;
    if (!primitives.isStrip || primitives.cornersEach != 3) return false;
    std::uint32_t start = primitive;
    while (start > 0 && primitives.indices[start - 1] != restartIndex) --start;
    return (primitive - start) % 2 == 1;
  }

  Tester tester;
  const HitKey* keys;
  Hit* hits;
};

HitSurvey survey(Stream stream, const Tester& tester, std::span<HitKey> keys) {
  Buffer surveyMemory;
  Buffer keyMemory;
  HitSurvey result{~HitKey{0}, 0};
  stream.upload(surveyMemory.reserve(stream.context(), sizeof(result)), &result, sizeof(result));
  forEachIndex(stream, tester.primitiveCount(),
               SurveyHits{tester, static_cast<HitSurvey*>(surveyMemory.data()),
                          keyMemory.reserveFor<HitKey>(stream.context(), std::ssize(keys)), keys.size()});
  if (!keys.empty()) stream.download(keys.data(), keyMemory.data(), keys.size_bytes());
  stream.download(&result, surveyMemory.data(), sizeof(result));
  return result;
}

}  // namespace

HitSurvey surveyHits(Stream stream, const Primitives& primitives, const PickRay& ray) {
  return survey(stream, {primitives, ray}, {});
}

std::vector<HitKey> listHits(Stream stream, const Primitives& primitives, const PickRay& ray, std::uint64_t count) {
  std::vector<HitKey> keys(count);
  survey(stream, {primitives, ray}, keys);
  std::ranges::sort(keys);
  return keys;
}

std::vector<Hit> describeHits(Stream stream, const Primitives& primitives, const PickRay& ray,
                              std::span<const HitKey> keys) {
  Buffer keyMemory;
  Buffer hitMemory;
  std::vector<Hit> hits(keys.size());
  stream.upload(keyMemory.reserve(stream.context(), keys.size_bytes()), keys.data(), keys.size_bytes());
  forEachIndex(stream, std::ssize(keys),
               Describe{{primitives, ray},
                        static_cast<const HitKey*>(keyMemory.data()),
                        hitMemory.reserveFor<Hit>(stream.context(), std::ssize(hits))});
  stream.download(hits.data(), hitMemory.data(), std::span(hits).size_bytes());
  return hits;
}

}  // namespace inventor_cuda::algorithms
