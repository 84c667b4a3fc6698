#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/core/Length.h"
#include "algorithms/gradient/Gradient.h"

namespace inventor_cuda::algorithms {
namespace {

template <class T, bool isMagnitude>
struct Gradient {
  using Real = std::conditional_t<std::is_same_v<T, double>, double, float>;
  /// What holds the elements exactly.
  using Wide = std::conditional_t<std::is_integral_v<T> && sizeof(T) == 4, double, Real>;

  PORTABLE Real difference(const T* here, std::int64_t stride, bool hasBefore, bool hasAfter) const {
    const auto rise = static_cast<Real>(static_cast<Wide>(here[hasAfter ? stride : 0]) -
                                        static_cast<Wide>(here[hasBefore ? -stride : 0]));
    return hasBefore && hasAfter ? rise / 2 : hasBefore || hasAfter ? rise : 0;
  }

  /// A NaN along one axis must not reach the others through their factors of 0.
  PORTABLE static Real term(Real factor, Real slope) { return factor == 0 ? 0 : factor * slope; }

  /// `x` counts elements.
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const std::int64_t index = (z * size[1] + y) * size[0] + x;
    const std::array<Real, 3> along{difference(source + index, components, x >= components, x + components < size[0]),
                                    difference(source + index, size[0], y > 0, y + 1 < size[1]),
                                    difference(source + index, size[0] * size[1], z > 0, z + 1 < size[2])};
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
  forEach(stream, operation.size, operation);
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
