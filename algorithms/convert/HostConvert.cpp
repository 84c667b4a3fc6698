#include "algorithms/convert/HostConvert.h"

#include <algorithm>
#include <array>

#include "algorithms/core/Elements.h"
#include "algorithms/core/HostRows.h"
#include "algorithms/core/Vectorized.h"
#include "interop/Watch.h"

namespace inventor_cuda::algorithms {

void convertOnHost(const ConstArrayView& source, const ArrayView& result, Scaling scaling) {
  constexpr std::int64_t runLength = 1024;
  const std::int64_t count = source.layout.elementCount();
  const int parts = isComplex(source.layout.type) ? 2 : 1;
  const StopCheck isStopped;
  bool skips = false;
#pragma omp parallel for schedule(static) firstprivate(skips) if (count > 16 * runLength)
  for (std::int64_t first = 0; first < count; first += runLength) {
    if (first % (64 * runLength) == 0) skips = isStopped();
    if (skips) continue;
    std::array<double, runLength> values;  // NOLINT(*-member-init): loaded next.
    const std::int64_t length = std::min(count - first, std::ssize(values));
    loadRow({partTypeOf(source.layout.type), source.data, first * parts, parts}, length, values.data());
    visitRealType(result.layout.type, [&](auto tag) {
      using To = typename decltype(tag)::Type;
      vectorized([from = values.data(), to = static_cast<To*>(result.data) + first, length, scaling] {
        std::transform(from, from + length, to, [scaling](double value) { return convert<To>(scaling(value)); });
      });
    });
  }
  isStopped.throwIfStopped();
}

}  // namespace inventor_cuda::algorithms
