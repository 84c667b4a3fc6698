#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/core/Length.h"
#include "algorithms/gradient/Gradient.h"

namespace inventor_cuda::algorithms {
namespace {

template <class T, bool isMagnitude>
struct Gradient {
  using Real = RealFor<T>;

  /// A call takes this many rows, and loads all before it stores any, so that a GPU waits for the memory once.
  static constexpr int rowsPerCall = 4;

  PORTABLE static Real slopeOf(T before, T after, bool hasBefore, bool hasAfter) {
    const Real rise = static_cast<Real>(after) - static_cast<Real>(before);
    return hasBefore && hasAfter ? rise / 2 : hasBefore || hasAfter ? rise : 0;
  }

  PORTABLE static Real slopeAt(const T* here, std::int64_t stride, bool hasBefore, bool hasAfter) {
    return slopeOf(here[hasBefore ? -stride : 0], here[hasAfter ? stride : 0], hasBefore, hasAfter);
  }

  /// A NaN along one axis must not reach the others through their factors of 0.
  PORTABLE static Real term(Real factor, Real slope) { return factor == 0 ? 0 : factor * slope; }

  PORTABLE void store(std::int64_t index, const std::array<Real, 3>& along) const {
    std::array<Real, 3> world;
    UNROLL
    for (int row = 0; row < 3; ++row) {
      world[row] = isDiagonal
                       ? basis[row][row] * along[row]
                       : term(basis[row][0], along[0]) + term(basis[row][1], along[1]) + term(basis[row][2], along[2]);
      if constexpr (!isMagnitude) result[3 * index + row] = world[row];
    }
    if constexpr (isMagnitude) result[index] = lengthOf(world[0], world[1], world[2]);
  }

  /// `x` counts elements.
  PORTABLE void operator()(std::int64_t x, std::int64_t strip, std::int64_t z) const {
    const std::int64_t y = strip * rowsPerCall;
    const std::int64_t first = (z * size[1] + y) * size[0] + x;
    const auto rowsAfter = static_cast<int>(lesserOf<std::int64_t>(size[1] - 1 - y, rowsPerCall));
    const T* here = source + first;
    T above = here[y > 0 ? -size[0] : 0];
    T middle = *here;
    std::array<std::array<Real, 3>, rowsPerCall> slopes;
    UNROLL
    for (int row = 0; row < rowsPerCall; ++row) {
      slopes[row][0] = slopeAt(here, components, x >= components, x + components < size[0]);
      slopes[row][2] = slopeAt(here, size[0] * size[1], z > 0, z + 1 < size[2]);
      if (row < rowsAfter) here += size[0];
      const T below = *here;
      slopes[row][1] = slopeOf(above, below, y + row > 0, row < rowsAfter);
      above = middle;
      middle = below;
    }
    UNROLL
    for (int row = 0; row < rowsPerCall; ++row) {
      if (row <= rowsAfter) store(first + row * size[0], slopes[row]);
    }
  }

  const T* source;
  Real* result;
  Dimensions size;
  int components;
  std::array<std::array<Real, 3>, 3> basis{};
  bool isDiagonal = true;
};

template <class T, bool isMagnitude>
void gradientOf(Stream stream, const ConstArrayView& source, const ArrayView& result, const GradientBasis& basis) {
  using Real = typename Gradient<T, isMagnitude>::Real;
  const Dimensions& size = source.layout.dimensions;
  const int components = source.layout.components;
  Gradient<T, isMagnitude> operation{static_cast<const T*>(source.data),
                                     static_cast<Real*>(result.data),
                                     {size[0] * components, size[1], size[2]},
                                     components};
  for (int index = 0; index < 9; ++index) {
    operation.basis[index / 3][index % 3] = static_cast<Real>(basis[index / 3][index % 3]);
    operation.isDiagonal &= index % 4 == 0 || basis[index / 3][index % 3] == 0;
  }
  forEach(stream, {operation.size[0], divideRoundingUp<std::int64_t>(size[1], operation.rowsPerCall), size[2]},
          operation);
}

}  // namespace

void gradient(Stream stream, const ConstArrayView& source, const ArrayView& result, const GradientBasis& basis,
              bool isMagnitude) {
  visitRealType(source.layout.type, [&](auto tag) {
    using T = typename decltype(tag)::Type;
    (isMagnitude ? gradientOf<T, true> : gradientOf<T, false>)(stream, source, result, basis);
  });
}

}  // namespace inventor_cuda::algorithms
