#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/isosurface/Classify.h"

namespace inventor_cuda::algorithms {
namespace {

template <class T>
struct Classify {
  /// A type that holds every value of T exactly.
  using Real = std::conditional_t<std::is_same_v<T, float> || sizeof(T) < 4, float, double>;

  /// Null in the margin.
  PORTABLE const T* rowAt(std::int64_t y, std::int64_t z) const {
    y -= lattice.margin;
    z -= lattice.margin;
    const Dimensions& size = lattice.samples;
    return y >= 0 && z >= 0 && y < size[1] && z < size[2] ? samples + (z * size[1] + y) * size[0] : nullptr;
  }

  PORTABLE Real valueAt(const T* row, std::int64_t x) const {
    if (x >= lattice.samples[0] + 2 * lattice.margin) return std::numeric_limits<Real>::quiet_NaN();
    x -= lattice.margin;
    if (!row || x < 0 || x >= lattice.samples[0]) return std::numeric_limits<Real>::lowest();
    if constexpr (isComplexValue<T>) {
      return magnitude(row[x]);
    } else {
      return static_cast<Real>(row[x]);
    }
  }

  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const T* const row = rowAt(y, z);
    std::uint32_t insideBits = 0;
    std::uint32_t finiteBits = 0;
    for (int bit = 0; bit < samplesPerWord; ++bit) {
      const Real value = valueAt(row, x * samplesPerWord + bit);
      insideBits |= static_cast<std::uint32_t>(value >= level) << bit;
      finiteBits |= static_cast<std::uint32_t>(std::isfinite(value)) << bit;
    }
    inside[lattice.wordAt(x, y, z)] = insideBits;
    finite[lattice.wordAt(x, y, z)] = finiteBits;
  }

  const T* samples;
  Real level;
  Lattice lattice;
  std::uint32_t* inside;
  std::uint32_t* finite;
};

#ifdef __CUDACC__
constexpr int wordsPerWarp = 8;
constexpr int rowsPerBlock = threadsPerBlock / threadsPerWarp;

/// A warp reads a word's samples side by side, and votes.
template <class T>
__global__ void __launch_bounds__(threadsPerBlock) classifyKernel(const __grid_constant__ Classify<T> work) {
  const Dimensions& words = work.lattice.words;
  const std::int64_t first = std::int64_t{blockIdx.x} * wordsPerWarp;
  for (std::int64_t z = blockIdx.z; z < words[2]; z += gridDim.z) {
    for (std::int64_t y = blockIdx.y * rowsPerBlock + threadIdx.y; y < words[1]; y += gridDim.y * rowsPerBlock) {
      const T* const row = work.rowAt(y, z);
      typename Classify<T>::Real values[wordsPerWarp];
      UNROLL
      for (int word = 0; word < wordsPerWarp; ++word)
        values[word] = work.valueAt(row, (first + word) * samplesPerWord + threadIdx.x);
      std::uint32_t inside = 0;
      std::uint32_t finite = 0;
      UNROLL
      for (int word = 0; word < wordsPerWarp; ++word) {
        const std::uint32_t insideVotes = __ballot_sync(~0U, values[word] >= work.level);
        const std::uint32_t finiteVotes = __ballot_sync(~0U, std::isfinite(values[word]));
        if (word == threadIdx.x) inside = insideVotes, finite = finiteVotes;
      }
      if (threadIdx.x >= wordsPerWarp || first + threadIdx.x >= words[0]) continue;
      work.inside[work.lattice.wordAt(first + threadIdx.x, y, z)] = inside;
      work.finite[work.lattice.wordAt(first + threadIdx.x, y, z)] = finite;
    }
  }
}
#endif

// NOLINTBEGIN(readability-non-const-parameter): the work writes through them.
template <class T>
void classifyAs(Stream stream, const T* samples, double level, const Lattice& lattice, std::uint32_t* inside,
                std::uint32_t* finite) {
  const Classify<T> work{samples, static_cast<typename Classify<T>::Real>(level), lattice, inside, finite};
#ifdef __CUDACC__
  if (!stream.isHost()) {
    const dim3 blocks(divideRoundingUp<std::int64_t>(lattice.words[0], wordsPerWarp),
                      lesserOf(divideRoundingUp<std::int64_t>(lattice.words[1], rowsPerBlock), maxBlocksYZ),
                      lesserOf(lattice.words[2], maxBlocksYZ));
    return launch(stream, classifyKernel<T>, blocks, dim3(threadsPerWarp, rowsPerBlock), work);
  }
#endif
  forEach(stream, lattice.words, work);
}
// NOLINTEND(readability-non-const-parameter)

}  // namespace

void classify(Stream stream, const ConstArrayView& volume, double level, const Lattice& lattice, std::uint32_t* inside,
              std::uint32_t* finite) {
  visitType(volume.layout.type, [&](auto tag) {
    classifyAs(stream, static_cast<const typename decltype(tag)::Type*>(volume.data), level, lattice, inside, finite);
  });
}

}  // namespace inventor_cuda::algorithms
