#include "interop/ArrayView.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "interop/Error.h"
#include "interop/Text.h"

namespace inventor_cuda {

Layout Layout::asImage() const {
  const int flat = dimensions[1] <= 1 ? 1 : 0;
  if (dimensions[2] <= 1 || dimensions[flat] > 1) return *this;
  Layout image = *this;
  std::rotate(image.dimensions.begin() + flat, image.dimensions.begin() + flat + 1, image.dimensions.end());
  for (auto& row : image.matrix) std::rotate(row.begin() + flat, row.begin() + flat + 1, row.begin() + 3);
  return image;
}

double Layout::spacing(int axis) const { return std::hypot(matrix[0][axis], matrix[1][axis], matrix[2][axis]); }

Layout Layout::consistent() const {
  Layout result = *this;
  Description& said = result.description;
  const bool needsSeveral = said.meaning == Meaning::CHANNELS || said.meaning == Meaning::VECTORS;
  const bool isTable = said.meaning == Meaning::TABLE;
  if (needsSeveral ? components == 1 : isTable && (components > 1 || dimensions[2] > 1)) said.meaning = Meaning::VALUES;
  if (std::ssize(said.names) != (said.meaning == Meaning::TABLE ? dimensions[0] : components)) said.names.clear();
  if (std::ssize(said.colors) != components) said.colors.clear();
  if (components > 1) said.palette.reset();
  return result;
}

bool Layout::runsBackwards(int axis) const {
  return std::ranges::max({matrix[0][axis], matrix[1][axis], matrix[2][axis]}, {},
                          [](double part) { return std::abs(part); }) < 0;
}

std::size_t Layout::byteCount() const {
  if (components < 1 || components > maxComponents) {
    throw Error(fmt::format("an array has 1 to {} components, not {}", maxComponents, components));
  }
  if (std::ranges::min(dimensions) < 0) {
    throw Error(fmt::format("the size {} is negative", toText(dimensions)));
  }
  // A zero counts as one here, so that no partial product of an empty array's sizes overflows either.
  auto bound = static_cast<std::int64_t>(sampleBytes());
  for (const std::int64_t length : dimensions) {
    if (__builtin_mul_overflow(bound, std::max<std::int64_t>(length, 1), &bound)) {
      throw Error(fmt::format("the size {} is too large: its bytes overflow 64 bits", toText(dimensions)));
    }
  }
  return static_cast<std::size_t>(sampleCount()) * sampleBytes();
}

std::vector<std::int64_t> Layout::numpyShape() const {
  std::vector<std::int64_t> shape(dimensions.rbegin(), dimensions.rend());
  while (shape.size() > 1 && shape.front() == 1) shape.erase(shape.begin());
  if (components > 1) shape.push_back(components);
  return shape;
}

double Layout::signedSampleVolume() const {
  const Matrix& m = matrix;
  return m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) - m[0][1] * (m[1][0] * m[2][2] - m[1][2] * m[2][0]) +
         m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]);
}

}  // namespace inventor_cuda
