#include <numeric>

#include "algorithms/core/ForEach.h"
#include "algorithms/isosurface/Numbering.h"
#include "algorithms/mesh/Vectors.h"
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

Counts numberMesh(Stream stream, Counts* counts, std::int64_t size, Buffer& scratch) {
  accumulate(stream, counts, size, scratch);
  Counts total{};
  stream.download(&total, counts + size - 1, sizeof(total));
  if (3 * total.triangles > std::numeric_limits<std::int32_t>::max()) {
    const auto bytes = static_cast<std::size_t>(2 * total.vertices + total.triangles) * sizeof(Float3);
    throw Error(concat("the surface has ", total.triangles, " triangles, which need ", bytes, " bytes (",
                       bytesToText(bytes), ") and are more than one mesh can hold"),
                ErrorCode::OUT_OF_MEMORY);
  }
  return total;
}

}  // namespace inventor_cuda::algorithms
