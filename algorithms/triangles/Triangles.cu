#include "algorithms/core/ForEach.h"
#include "algorithms/screen/Fragments.h"
#include "algorithms/triangles/Triangles.h"

namespace inventor_cuda::algorithms {
namespace {

/// A triangle whose box has more pixels is cut into tiles, so that it does not hold up its warp.
constexpr int mostPixelsOfSmall = 48;
constexpr int tileSide = 32;

struct TriangleTile {
  std::uint32_t triangle;
  std::uint16_t x;
  std::uint16_t y;
};

/// The position in pixels is (x / w, y / w).
struct ScreenCorner {
  float x;
  float y;
  float w;
  float behind;
};

struct ScreenTriangle {
  /// The barycentric weights at a place, up to a common factor, which is positive if the corners turn
  /// counter-clockwise. Two triangles find exactly opposite numbers for a shared edge, so no sample falls between them.
  /// Corners may be behind the eye.
  PORTABLE Float3 weightsAt(float x, float y) const {
    const auto seen = [&](int index) {
      return Float2{corners[index].x - x * corners[index].w, corners[index].y - y * corners[index].w};
    };
    const auto area = [](Float2 a, Float2 b) {
#ifdef __CUDA_ARCH__
      return __fmul_rn(a.x, b.y) - __fmul_rn(a.y, b.x);
#else
      return static_cast<float>(double{a.x} * b.y - double{a.y} * b.x);
#endif
    };
    const Float2 a = seen(0);
    const Float2 b = seen(1);
    const Float2 c = seen(2);
    return {area(b, c), area(c, a), area(a, b)};
  }

  /// Whether two weights have opposite signs all over a rectangle, as in most of a long thin triangle's box.
  PORTABLE bool misses(float left, float bottom, float right, float top) const {
    Float3 least{INFINITY, INFINITY, INFINITY};
    Float3 most = least * -1;
    NO_UNROLL
    for (int corner = 0; corner < 4; ++corner) {
      const auto [a, b, c] = weightsAt(corner % 2 == 0 ? left : right, corner < 2 ? bottom : top);
      least = {quickLesser(least.x, a), quickLesser(least.y, b), quickLesser(least.z, c)};
      most = {quickGreater(most.x, a), quickGreater(most.y, b), quickGreater(most.z, c)};
    }
    return (least.x > 0 || least.y > 0 || least.z > 0) && (most.x < 0 || most.y < 0 || most.z < 0);
  }

  std::array<std::uint32_t, 3> vertices;
  std::array<ScreenCorner, 3> corners;
};

struct ScreenBox {
  PORTABLE void extendBy(float x, float y, float w) {
    const float shrink = quickQuotient(1, w);
    left = quickLesser(left, x * shrink);
    right = quickGreater(right, x * shrink);
    bottom = quickLesser(bottom, y * shrink);
    top = quickGreater(top, y * shrink);
  }

  float left = INFINITY;
  float right = -INFINITY;
  float bottom = INFINITY;
  float top = -INFINITY;
};

/// What all passes know.
struct TriangleScene {
  TriangleScene(const Triangles& triangles, const PivotedView& pivoted, const Appearance& appearance,
                const SamplePlaces& places, const Fragments& fragments)
      : triangles(triangles),
        pivot(pivoted.pivot),
        depthPlane(pivoted.depthPlane()),
        depths(pivoted.view),
        clipping(pivoted.view),
        cullsClockwise(appearance.isFrontClockwise ? appearance.cullsFront : appearance.cullsBack),
        cullsOthers(appearance.isFrontClockwise ? appearance.cullsBack : appearance.cullsFront),
        places(places),
        fragments(fragments) {
    const Viewpoint& view = pivoted.view;
    // Scales w to about 1, so that products of coordinates neither overflow nor underflow, whatever the world's unit.
    const double unit = 1 / std::sqrt(double{depths.divisorAt(0)} * depths.divisorAt(depths.deepest));
    const Matrix toClip = product(view.projection, view.toEye);
    column = halfSpaceOf(planeBefore(toClip, {view.width / 2.0 * unit, 0, 0, view.width / 2.0 * unit}));
    row = halfSpaceOf(planeBefore(toClip, {0, view.height / 2.0 * unit, 0, view.height / 2.0 * unit}));
    divisor = halfSpaceOf(planeBefore(toClip, {0, 0, 0, unit}));
  }

  PORTABLE Float3 placeOf(std::uint32_t vertex) const { return triangles.positions[vertex] - pivot; }

  /// Returns false if there is no such triangle, or it is a hole.
  PORTABLE bool load(std::int64_t number, ScreenTriangle& triangle) const {
    const std::int64_t first = triangles.isGrid ? number : 3 * number;
    // A fragment may be that of another mesh, whose drawing was stopped.
    if (first + 2 >= triangles.cornerCount) return false;
    const auto vertexAt = [&](std::int64_t corner) {
      return triangles.indices ? triangles.indices[corner] : static_cast<std::uint32_t>(corner);
    };
    const std::uint32_t a = vertexAt(first);
    const std::uint32_t b = vertexAt(first + 1);
    // Every other triangle of a strip has the opposite winding.
    const bool swaps = triangles.isGrid && a < b;
    triangle.vertices = {swaps ? b : a, swaps ? a : b, vertexAt(first + 2)};
    if (greaterOf(greaterOf(a, b), triangle.vertices[2]) >= triangles.vertexCount) return false;
    float sum = 0;
    UNROLL
    for (int index = 0; index < 3; ++index) {
      const Float3 place = placeOf(triangle.vertices[index]);
      triangle.corners[index] = {column.heightOf(place), row.heightOf(place), divisor.heightOf(place),
                                 depthPlane.heightOf(place)};
      sum += triangle.corners[index].x;
    }
    return std::isfinite(sum);
  }

  /// The bounding box of the part that lies beyond the near plane, clipped to the viewport.
  PORTABLE ScreenBox boxOf(const ScreenTriangle& triangle) const {
    ScreenBox box;
    // The margin is wider than any rounding error.
    float margin = 1.0F / 256;
    UNROLL
    for (int index = 0; index < 3; ++index) {
      const ScreenCorner& from = triangle.corners[index];
      const ScreenCorner& to = triangle.corners[(index + 1) % 3];
      if (from.behind >= 0) box.extendBy(from.x, from.y, from.w);
      if ((from.behind >= 0) == (to.behind >= 0)) continue;
      const float share = from.behind / (from.behind - to.behind);
      box.extendBy(from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share,
                   from.w + (to.w - from.w) * share);
      margin = 4;
    }
    constexpr float inside = 1.0F / 128;
    return {quickGreater(box.left - margin, 0),
            quickLesser(box.right + margin, static_cast<float>(fragments.width) - inside),
            quickGreater(box.bottom - margin, 0),
            quickLesser(box.top + margin, static_cast<float>(fragments.height) - inside)};
  }

  PORTABLE Float3 weightsAt(const ScreenTriangle& triangle, int x, int y, int sample) const {
    return triangle.weightsAt(static_cast<float>(x) + places[sample].x, static_cast<float>(y) + places[sample].y);
  }

  PORTABLE void cover(const ScreenTriangle& triangle, std::uint32_t number, int x, int y, int sample) const {
    const Float3 weights = weightsAt(triangle, x, y, sample);
    const float least = quickLesser(weights.x, quickLesser(weights.y, weights.z));
    const float most = quickGreater(weights.x, quickGreater(weights.y, weights.z));
    const bool isInside = most > 0 ? least >= 0 && !cullsOthers : least < 0 && !cullsClockwise;
    if (!isInside) return;
    const auto& [a, b, c] = triangle.corners;
    const Float3 shares = weights * (1 / (weights.x + weights.y + weights.z));
    const float behind = a.behind + (b.behind - a.behind) * shares.y + (c.behind - a.behind) * shares.z;
    if (const bool isSeen = behind >= 0 && behind <= depths.deepest; !isSeen) return;
    NO_UNROLL
    for (int index = 0; index < clipping.count; ++index) {
      const auto heightOf = [&](int corner) {
        return clipping.planes[index].heightOf(placeOf(triangle.vertices[corner]));
      };
      if (dot(shares, Float3{heightOf(0), heightOf(1), heightOf(2)}) < 0) return;
    }
    // Of two triangles at the same depth, the later one wins.
    const Fragments::Word word = Fragments::wordOf(depths.depthAt(behind), ~number);
    if (Fragments::Word& fragment = fragments.at(x, y, sample); word < peek(fragment)) lowerAtomically(fragment, word);
  }

  /// Tests the triangle against all samples in the box.
  PORTABLE void cover(const ScreenTriangle& triangle, std::uint32_t number, const ScreenBox& box) const {
    // No place is below -1, so adding 1 makes truncation act as floor().
    const auto pixelBefore = [](float place) { return static_cast<int>(place + 1) - 1; };
    NO_UNROLL
    for (int sample = 0; sample < fragments.samples; ++sample) {
      const Float2 place = places[sample];
      const int left = pixelBefore(box.left - place.x) + 1;
      const int right = pixelBefore(box.right - place.x);
      const int top = pixelBefore(box.top - place.y);
      if (left > right) continue;
      // One loop, since a warp's triangles differ in shape more than in size.
      NO_UNROLL
      for (int x = left, y = pixelBefore(box.bottom - place.y) + 1; y <= top;) {
        cover(triangle, number, x, y, sample);
        y += x == right ? 1 : 0;
        x = x == right ? left : x + 1;
      }
    }
  }

  Triangles triangles;
  Float3 pivot;
  HalfSpace column{};
  HalfSpace row{};
  HalfSpace divisor{};
  HalfSpace depthPlane;
  DepthScale depths;
  Clipping clipping;
  bool cullsClockwise;
  bool cullsOthers;
  SamplePlaces places;
  Fragments fragments;
};

struct CoverSmall {
  PORTABLE void operator()(std::int64_t index) const {
    const auto number = static_cast<std::uint32_t>(index);
    ScreenTriangle triangle;
    if (!scene.load(index, triangle)) return;
    const ScreenBox box = scene.boxOf(triangle);
    if (box.left > box.right || box.bottom > box.top) return;
    if ((box.right - box.left + 1) * (box.top - box.bottom + 1) <= mostPixelsOfSmall)
      return scene.cover(triangle, number, box);

    const auto left = static_cast<int>(box.left);
    const auto bottom = static_cast<int>(box.bottom);
    const int columns = (static_cast<int>(box.right) - left) / tileSide + 1;
    const int count = columns * ((static_cast<int>(box.top) - bottom) / tileSide + 1);
    const std::uint64_t first = addAtomically(*tileCount, count);
    NO_UNROLL
    for (int tile = 0; tile < count && first + count <= mostTiles; ++tile) {
      tiles[first + tile] = {number, static_cast<std::uint16_t>(left + tile % columns * tileSide),
                             static_cast<std::uint16_t>(bottom + tile / columns * tileSide)};
    }
  }

  TriangleScene scene;
  std::uint64_t* tileCount;
  TriangleTile* tiles;
  std::uint64_t mostTiles;
};

/// A thread takes a tile's column, or on the CPU all of it.
struct CoverTile {
  PORTABLE void operator()(std::int64_t index) const {
    const std::int64_t place = index * columns;
    const TriangleTile tile = tiles[place / tileSide];
    ScreenTriangle triangle;
    if (!scene.load(tile.triangle, triangle)) return;
    const ScreenBox box = scene.boxOf(triangle);
    const int left = tile.x + static_cast<int>(place % tileSide);
    const int right = lesserOf(left + columns - 1, static_cast<int>(box.right));
    const int top = lesserOf(tile.y + tileSide - 1, static_cast<int>(box.top));
    if (triangle.misses(static_cast<float>(left - 1), static_cast<float>(tile.y - 1), static_cast<float>(right + 2),
                        static_cast<float>(top + 2)))
      return;
    for (int y = tile.y; y <= top; ++y) {
      for (int x = left; x <= right; ++x) {
        NO_UNROLL
        for (int sample = 0; sample < scene.fragments.samples; ++sample)
          scene.cover(triangle, tile.triangle, x, y, sample);
      }
    }
  }

  TriangleScene scene;
  const TriangleTile* tiles;
  int columns;
};

struct ShadeSample {
  PORTABLE void operator()(std::int64_t column, std::int64_t row, std::int64_t /*z*/) const {
    const int sample = static_cast<int>(column) & (scene.fragments.samples - 1);
    const int x = static_cast<int>(column) >> lowestBit(scene.fragments.samples);
    const auto y = static_cast<int>(row);
    Fragments::Word& fragment = scene.fragments.at(x, y, sample);
    ScreenTriangle triangle;
    if ((fragment & Fragments::shaded) != 0 || !scene.load(~static_cast<std::uint32_t>(fragment), triangle)) return;
    const Float3 weights = scene.weightsAt(triangle, x, y, sample);
    const float sum = weights.x + weights.y + weights.z;
    const float side = appearance.lightsBack && (sum > 0) == appearance.isFrontClockwise ? -1 : 1;
    const auto colorOf = [&](std::uint32_t vertex) {
      Float3 color = appearance.color;
      if (const Rgba* const colors = scene.triangles.colors)
        color = Int3{colors[vertex].red, colors[vertex].green, colors[vertex].blue}.as<float>() * (1.0F / 255);
      if (!appearance.isLit) return color;
      return appearance.lit(toEye * scene.placeOf(vertex) + shift,
                            normalsToEye * scene.triangles.normals[vertex] * side, color);
    };
    Float3 color{};
    NO_UNROLL
    for (int corner = 0; corner < 3; ++corner) {
      const auto& [a, b, c] = triangle.vertices;
      color = color + colorOf(corner == 0   ? a
                              : corner == 1 ? b
                                            : c) *
                          (corner == 0   ? weights.x
                           : corner == 1 ? weights.y
                                         : weights.z);
    }
    fragment = fragment >> 32 << 32 | Fragments::shaded | packColor(color * (1 / sum), 1);
  }

  TriangleScene scene;
  Appearance appearance;
  Basis<float> toEye;
  Float3 shift;
  Basis<float> normalsToEye;
};

}  // namespace

bool drawTriangles(Stream stream, const Triangles& triangles, const Viewpoint& view, const Appearance& appearance,
                   const SamplePlaces& places, const Fragments& fragments, Buffer& work) {
  const PivotedView pivoted(view);
  const TriangleScene scene(triangles, pivoted, appearance, places, fragments);
  // Enough tiles for the smallest tiled triangles to cover the viewport a few times.
  const std::int64_t mostTiles = std::int64_t{view.width} * view.height / 4 + 1024;
  static_assert(sizeof(TriangleTile) == sizeof(std::uint64_t));
  auto* const tileCount = work.reserveFor<std::uint64_t>(stream.context(), 1 + mostTiles);
  auto* const tiles = reinterpret_cast<TriangleTile*>(tileCount + 1);
  stream.context().zero(stream.handle(), tileCount, sizeof(*tileCount));
  forEachIndex(stream, triangles.isGrid ? triangles.cornerCount - 2 : triangles.cornerCount / 3,
               CoverSmall{scene, tileCount, tiles, static_cast<std::uint64_t>(mostTiles)});

  std::int64_t count = 0;
  stream.download(&count, tileCount, sizeof(count));
  const int columns = stream.isHost() ? tileSide : 1;
  if (count <= mostTiles) forEachIndex(stream, count * tileSide / columns, CoverTile{scene, tiles, columns});
  const Matrix& toEye = pivoted.view.toEye;
  forEach(
      stream, {std::int64_t{view.width} * fragments.samples, view.height, 1},
      ShadeSample{scene, appearance, Basis<float>::of(toEye), columnOf(toEye, 3).as<float>(), normalBasisOf(toEye)});
  return count <= mostTiles;
}

}  // namespace inventor_cuda::algorithms
