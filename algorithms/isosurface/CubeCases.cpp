#include "algorithms/isosurface/CubeCases.h"

#include <bit>
#include <map>
#include <optional>
#include <vector>

namespace inventor_cuda::algorithms {
namespace {

using Edges = std::vector<int>;

int edgeBetween(int corner, int other) {
  return 8 * std::countr_zero(static_cast<unsigned>(corner ^ other)) + (corner & other);
}

bool shareFace(int edge, int other) {
  const int runAlong = 1 << edge / 8 | 1 << other / 8;
  return ((edge ^ other) % 8 | runAlong) != 7;
}

/// For each edge that the surface crosses, the next one along its contour on the cell's faces.
std::map<int, int> contoursOf(int inside) {
  std::map<int, int> next;
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const int base = face % 2 << axis;
    const int first = 1 << (axis + 2 - face % 2) % 3;
    const int second = 1 << (axis + 1 + face % 2) % 3;
    // Counter-clockwise, seen from outside the cell.
    const std::array corners{base, base + first, base + first + second, base + second};
    const auto isInside = [&](int step) { return (inside >> corners[step % 4] & 1) != 0; };
    const auto edgeAfter = [&](int step) { return edgeBetween(corners[step % 4], corners[(step + 1) % 4]); };
    for (int entry = 0; entry < 4; ++entry) {
      if (isInside(entry) || !isInside(entry + 1)) continue;
      // Leaving as soon as possible keeps two inside corners on a diagonal apart.
      int exit = entry + 1;
      while (isInside(exit + 1)) ++exit;
      next[edgeAfter(entry)] = edgeAfter(exit);
    }
  }
  return next;
}

/// Triangulates the loop from `first` to `last`, with no diagonal that lies in a face of the cell.
std::optional<Edges> trianglesOf(const Edges& loop, std::size_t first, std::size_t last) {
  if (last == first + 1) return Edges{};
  if (last - first + 1 < loop.size() && shareFace(loop[first], loop[last])) return std::nullopt;
  for (std::size_t apex = first + 1; apex < last; ++apex) {
    std::optional<Edges> before = trianglesOf(loop, first, apex);
    const std::optional<Edges> after = trianglesOf(loop, apex, last);
    if (!before || !after) continue;
    before->insert(before->end(), {loop[first], loop[apex], loop[last]});
    before->insert(before->end(), after->begin(), after->end());
    return before;
  }
  return std::nullopt;
}

CubeCase caseOf(int inside) {
  CubeCase result;
  std::size_t corners = 0;
  for (std::map<int, int> next = contoursOf(inside); !next.empty();) {
    Edges loop;
    for (auto link = next.extract(next.begin()); link; link = next.extract(link.mapped())) loop.push_back(link.key());
    for (const int edge : trianglesOf(loop, 0, loop.size() - 1).value_or(Edges{}))
      result.edges.at(corners++) = static_cast<std::uint8_t>(edge);
  }
  result.triangleCount = static_cast<std::uint8_t>(corners / 3);
  return result;
}

}  // namespace

const CubeCases& cubeCases() {
  static const CubeCases cases = [] {
    CubeCases all;
    for (int inside = 0; inside < std::ssize(all); ++inside) all[inside] = caseOf(inside);
    return all;
  }();
  return cases;
}

}  // namespace inventor_cuda::algorithms
