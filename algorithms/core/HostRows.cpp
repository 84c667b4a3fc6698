#include "algorithms/core/HostRows.h"

#include <algorithm>

#include "algorithms/core/Elements.h"
#include "algorithms/core/Vectorized.h"

namespace inventor_cuda::algorithms {

template <class Real>
void loadRow(const HostRow& row, std::int64_t count, Real* values) {
  visitRealType(row.type, [&](auto tag) {
    const auto* const from = static_cast<const typename decltype(tag)::Type*>(row.data) + row.first;
    if (row.stride == 1)
      return vectorized(
          [=] { std::transform(from, from + count, values, [](auto value) { return static_cast<Real>(value); }); });
    for (std::int64_t index = 0; index < count; ++index) values[index] = static_cast<Real>(from[index * row.stride]);
  });
}

template <class Real>
void loadRowWithBoundary(const HostRow& row, std::int64_t length, int width, Boundary boundary, std::int64_t start,
                         std::int64_t count, Real* values) {
  for (std::int64_t done = 0; done < count;) {
    const std::int64_t index = start + done;
    const std::int64_t place = resolve(index, length, boundary);
    const std::int64_t run = index >= 0 && index < length ? std::min(count - done, length - index) : 1;
    if (place < 0) {
      std::fill_n(values + done * width, width, Real{0});
    } else {
      loadRow({row.type, row.data, row.first + place * width * row.stride, row.stride}, run * width,
              values + done * width);
    }
    done += run;
  }
}

template void loadRow(const HostRow&, std::int64_t, float*);
template void loadRow(const HostRow&, std::int64_t, double*);
template void loadRowWithBoundary(const HostRow&, std::int64_t, int, Boundary, std::int64_t, std::int64_t, float*);
template void loadRowWithBoundary(const HostRow&, std::int64_t, int, Boundary, std::int64_t, std::int64_t, double*);

}  // namespace inventor_cuda::algorithms
