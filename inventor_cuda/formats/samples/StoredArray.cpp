#include "inventor_cuda/formats/samples/StoredArray.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace inventor_cuda {

using Role = StoredAxis::Role;

std::size_t StoredArray::byteCount() const {
  // A zero counts as one, so that no partial product overflows either. The widened elements must fit too.
  std::int64_t bound = 2 * static_cast<std::int64_t>(type.bytes);
  std::size_t bytes = type.bytes;
  for (const StoredAxis& axis : axes) {
    if (axis.length < 0) throw Error(fmt::format("its header gives the negative size {}", axis.length));
    if (__builtin_mul_overflow(bound, std::max<std::int64_t>(axis.length, 1), &bound))
      throw Error("the size in its header is too large: the bytes overflow 64 bits");
    bytes *= static_cast<std::size_t>(axis.length);
  }
  return bytes;
}

std::int64_t StoredArray::frameCount() const {
  byteCount();
  std::int64_t count = 1;
  for (const StoredAxis& axis : axes) count *= axis.role == Role::FRAME ? axis.length : 1;
  return count;
}

Layout StoredArray::layout() const {
  byteCount();
  const std::optional<ElementType> element = type.widened();
  if (!element) throw Error(fmt::format("numbers of {} bits are not supported for its kind of sample", 8 * type.bytes));
  Layout result{*element, {1, 1, 1}, 1, matrix, description};
  for (const auto [role, length, holdsChannels] : axes) {
    if (role == Role::COMPONENT) result.components = static_cast<int>(length);
    if (role < Role::COMPONENT) result.dimensions[role] = length;
  }
  return result;
}

void StoredArray::chooseChannel(Reading& reading) {
  const auto axis =
      std::ranges::find_if(axes, [](const StoredAxis& one) { return one.holdsChannels && one.length > 1; });
  if (axis != axes.end() && reading.chooseChannel(axis->length)) axis->role = Role::CHANNEL;
}

void setSpacing(Matrix& matrix, int axis, double step) { matrix[axis][axis] = std::isnormal(step) ? step : 1; }

bool isUsable(const Matrix& matrix) {
  const auto isFinite = [](const auto& row) {
    return std::ranges::all_of(row, [](double number) { return std::isfinite(number); });
  };
  return std::ranges::all_of(matrix, isFinite) && std::isnormal(Layout{.matrix = matrix}.signedSampleVolume());
}

}  // namespace inventor_cuda
