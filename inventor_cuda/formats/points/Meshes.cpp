#include "inventor_cuda/formats/points/Meshes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "algorithms/mesh/VectorReader.h"
#include "interop/Error.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/samples/Notes.h"
#include "inventor_cuda/formats/samples/Quantities.h"

namespace inventor_cuda {

Source inCommentedSpace(Source vectors, const std::vector<std::string>& comments) {
  Description& said = vectors.layout.description;
  bool isLps = false;
  for (const std::string& comment : comments) {
    isLps |= comment.find("SPACE=LPS") != std::string::npos;
    if (isLps || comment.find("SPACE=RAS") != std::string::npos) said.world.space = World::anatomical;
    if (comment.find("UNITS=mm") != std::string::npos) said.world.setLengthUnit(Unit::MILLIMETER);
    if (comment.starts_with(notesKey)) applyNotes(comment.substr(std::string_view(notesKey).size()), said);
  }
  return isLps ? turned(vectors, fromLps) : vectors;
}

std::vector<std::string> commentsOn(const World& world) {
  std::vector<std::string> comments;
  Description native;
  // Without this, 3D Slicer takes a model for left-posterior-superior.
  if (world.space == World::anatomical) comments.push_back("SPACE=" + (native.world.space = world.space));
  if (const std::string notes = notesOn({.world = world}, native); !notes.empty())
    comments.push_back(fmt::format("{} {}", notesKey, notes));
  return comments;
}

std::string chooseMeshArray(Reading& reading, std::vector<std::string> names) {
  std::string wanted = reading.options.array.empty() ? names[0] : reading.options.array;
  if (std::ranges::count(names, wanted) == 0)
    throw OptionError("array", fmt::format("it has no array {}, only {}", inQuotes(wanted), listed(names)));
  reading.facts.arrayNames = std::move(names);
  return wanted;
}

namespace {

/// Ear clipping takes quadratic time, or worse.
constexpr std::size_t mostConcaveCorners = 4096;

struct Corner {
  std::uint32_t vertex;
  double x;
  double y;
};

/// Positive for a turn to the left.
double turnOf(const Corner& a, const Corner& b, const Corner& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// Projects the polygon along the axis that gives the largest area, so that it runs counter-clockwise.
std::vector<Corner> flattened(std::span<const std::uint32_t> corners, const ConstArrayView& vertices) {
  const algorithms::VectorReader reader(vertices);
  const auto offset = [&](std::size_t corner, int axis) {
    return reader.part<double>(corners[corner % corners.size()], axis % 3) - reader.part<double>(corners[0], axis % 3);
  };
  std::array<double, 3> areas{};
  for (int axis = 0; axis < 3; ++axis) {
    for (std::size_t corner = 1; corner < corners.size(); ++corner)
      areas[axis] += offset(corner, axis + 1) * offset(corner + 1, axis + 2) -
                     offset(corner, axis + 2) * offset(corner + 1, axis + 1);
  }
  const int axis = std::ranges::max({0, 1, 2}, {}, [&](int one) { return std::abs(areas[one]); });
  std::vector<Corner> ring(corners.size());
  for (std::size_t corner = 0; corner < corners.size(); ++corner)
    ring[corner] = {corners[corner], offset(corner, axis + 1), offset(corner, axis + 2) * (areas[axis] < 0 ? -1 : 1)};
  return ring;
}

}  // namespace

void triangulate(std::span<const std::uint32_t> corners, const ConstArrayView& vertices,
                 std::vector<std::uint32_t>& triangles) {
  if (corners.size() == 3) triangles.insert(triangles.end(), corners.begin(), corners.end());
  if (corners.size() <= 3) return;

  std::vector<Corner> ring = flattened(corners, vertices);
  const auto around = [&](std::size_t index) {
    return std::array{ring[(index + ring.size() - 1) % ring.size()], ring[index], ring[(index + 1) % ring.size()]};
  };
  bool isConvex = true;
  for (std::size_t index = 0; index < ring.size(); ++index) isConvex &= !(std::apply(turnOf, around(index)) < 0);
  if (!isConvex && ring.size() > mostConcaveCorners)
    throw Error(fmt::format("a concave face has {} corners, and the limit is {}", ring.size(), mostConcaveCorners));

  // A corner may lie on another, where a cut leads to a hole.
  const auto isEar = [&](const Corner& a, const Corner& b, const Corner& c) {
    return turnOf(a, b, c) > 0 && std::ranges::none_of(ring, [&](const Corner& p) {
             const auto isAt = [&](const Corner& q) { return p.x == q.x && p.y == q.y; };
             return turnOf(a, b, p) >= 0 && turnOf(b, c, p) >= 0 && turnOf(c, a, p) >= 0 && !isAt(a) && !isAt(b) &&
                    !isAt(c);
           });
  };
  // A polygon that crosses itself runs out of ears, and the rest becomes a fan.
  for (std::size_t index = 1, tries = 0; !isConvex && ring.size() > 3 && tries < ring.size(); index %= ring.size()) {
    const auto [a, b, c] = around(index);
    if (isEar(a, b, c)) {
      triangles.insert(triangles.end(), {a.vertex, b.vertex, c.vertex});
      ring.erase(ring.begin() + static_cast<std::ptrdiff_t>(index));
      tries = 0;
    } else {
      ++index;
      ++tries;
    }
  }
  for (std::size_t index = 2; index < ring.size(); ++index)
    triangles.insert(triangles.end(), {ring[0].vertex, ring[index - 1].vertex, ring[index].vertex});
}

}  // namespace inventor_cuda
