
#include <numeric>

#include "algorithms/core/ForEach.h"
#include "algorithms/isosurface/CubeCases.h"
#include "algorithms/isosurface/Numbering.h"
#include "interop/Error.h"
#include "interop/Text.h"

#ifdef __CUDACC__
#include <cub/device/device_scan.cuh>
#endif

namespace inventor_cuda::algorithms {
namespace {

struct AddCounts {
  PORTABLE Counts operator()(const Counts& a, const Counts& b) const {
    return {a.vertices + b.vertices, a.triangles + b.triangles};
  }
};

void accumulate([[maybe_unused]] Stream stream, Counts* counts, std::int64_t size, [[maybe_unused]] Buffer& scratch) {
#ifdef __CUDACC__
  if (!stream.isHost()) {
    const DeviceScope scope(stream.device().cudaIndex);
    std::size_t bytes = 0;
    const auto scan = [&](void* memory) {
      check(cub::DeviceScan::InclusiveScan(memory, bytes, counts, counts, AddCounts{}, size, stream.handle()),
            "numbering a surface's vertices");
    };
    scan(nullptr);
    return scan(scratch.reserve(stream.context(), bytes));
  }
#endif
  std::inclusive_scan(counts, counts + size, counts, AddCounts{});
}

}  // namespace

void requireOneMesh(const Counts& counts, const char* howMany) {
  if (3 * counts.triangles <= std::numeric_limits<std::int32_t>::max()) return;
  throw Error(std::string("the surface has ") + howMany + std::to_string(counts.triangles) + " triangles, which need " +
                  std::to_string(meshBytes(counts)) + " bytes (" + bytesToText(meshBytes(counts)) +
                  ") and are more than one mesh can hold",
              ErrorCode::OUT_OF_MEMORY);
}

std::size_t NumberedSurface::countingBytes(const Dimensions& volume) {
  // An isosurface has three masks, its crossings and its counts, and the scan takes less than a byte.
  constexpr std::size_t wordBytes = 45;
  return Lattice(volume, true).wordCount() * wordBytes + sizeof(CubeCases);
}

Counts* NumberedSurface::start(Stream stream, const ConstArrayView& volume, const Dimensions& origin, bool isCapped) {
  Context& context = stream.context();
  volume_ = volume;
  origin_ = {origin[0], origin[1], origin[2]};
  lattice_ = Lattice(volume.layout.dimensions, isCapped);
  words_ = {{}, lattice_.words};
  skipped_ = selected_ = {};
  if (volume.layout.sampleCount() == 0) return nullptr;
  if (cases_.context() != &context)
    stream.upload(cases_.reserve(context, sizeof(CubeCases)), cubeCases().data(), sizeof(CubeCases));
  return sums_.reserveFor<Counts>(context, lattice_.wordCount());
}

void NumberedSurface::number(Stream stream) {
  accumulate(stream, static_cast<Counts*>(sums_.data()), lattice_.wordCount(), scanScratch_);
  const Counts total = countBefore(stream, 0, lattice_.words[2]);
  requireOneMesh(total);
  selected_ = total;
}

Counts NumberedSurface::countBefore(Stream stream, std::int64_t y, std::int64_t z) const {
  const std::int64_t word = lesserOf(lattice_.wordAt(0, y, z), lattice_.wordCount());
  Counts sum{};
  if (word > 0) stream.download(&sum, static_cast<const Counts*>(sums_.data()) + word - 1, sizeof(sum));
  return sum;
}

void NumberedSurface::selectRows(Stream stream, std::int64_t y, std::int64_t z, std::int64_t rows) {
  words_ = {{0, y, z}, {lattice_.words[0], rows, 1}};
  skipped_ = countBefore(stream, y, z);
  const Counts end = countBefore(stream, y + rows, z);
  selected_ = {end.vertices - skipped_.vertices, end.triangles - skipped_.triangles};
}

}  // namespace inventor_cuda::algorithms
