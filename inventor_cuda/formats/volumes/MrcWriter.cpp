#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <span>

#include "algorithms/core/Elements.h"
#include "inventor_cuda/formats/samples/Notes.h"
#include "inventor_cuda/formats/samples/Quantities.h"
#include "inventor_cuda/formats/volumes/Mrc.h"

namespace inventor_cuda {
namespace mrc {
namespace {

struct NewHeader {
  void set(int word, std::int32_t number) { std::memcpy(&bytes[4 * static_cast<std::size_t>(word)], &number, 4); }
  void setReal(int word, double number) { set(word, std::bit_cast<std::int32_t>(static_cast<float>(number))); }
  void setText(int word, std::string_view text) {
    bytes.replace(4 * static_cast<std::size_t>(word), text.size(), text);
  }

  std::string bytes = std::string(headerBytes, '\0');
};

void setOrigin(NewHeader& header, const Matrix& m, const std::array<int, 3>& axisOfEdge, bool isPlain) {
  // Crystallographers' programs know only the first indices, and microscopists' the origin.
  std::array<double, 3> rest{m[0][3], m[1][3], m[2][3]};
  std::array<double, 3> starts{};
  for (int edge = 2; edge >= 0; --edge) {
    const int axis = axisOfEdge[edge];
    starts[axis] = rest[edge] / m[edge][axis];
    for (int row = 0; row < edge; ++row) rest[row] -= starts[axis] * m[row][axis];
    isPlain |= std::abs(starts[axis] - std::round(starts[axis])) > 1e-3 || std::abs(starts[axis]) > INT32_MAX;
  }
  for (int axis = 0; axis < 3; ++axis)
    isPlain ? header.setReal(ORIGIN + axis, m[axis][3])
            : header.set(NXSTART + axis, static_cast<std::int32_t>(std::lround(starts[axis])));
}

/// A cell has a along x, b in the plane of x and y, and c on the side of z. Returns which of the array's axes run
/// against their edge of the cell.
std::array<bool, 3> setCell(NewHeader& header, const Layout& layout, MrcKind kind) {
  const Unit unit = layout.description.world.lengthUnit();
  Matrix m = layout.matrix;
  for (int row = 0; row < 3; ++row) {
    for (double& number : m[row])
      number *= metersIn(layout.description.world.axisUnits[row]) > 0 ? metersIn(unit) / 1e-10 : 1;
  }
  std::array<int, 3> axisOfEdge{-1, -1, -1};
  std::array<bool, 3> isReversed{};
  for (int axis = 0; axis < 3; ++axis) {
    int edge = 2;
    while (edge > 0 && std::abs(layout.matrix[edge][axis]) <= 1e-6 * layout.spacing(axis)) --edge;
    if (std::exchange(axisOfEdge[edge], axis) >= 0)
      throw Error(
          "MRC cannot hold a grid that is turned in the world; an SoCudaResample can take it onto a straight one");
    header.set(MAPC + axis, edge + 1);
    isReversed[axis] = m[edge][axis] < 0;
    for (int row = 0; row < 3 && isReversed[axis]; ++row) {
      m[row][3] += m[row][axis] * static_cast<double>(layout.dimensions[axis] - 1);
      m[row][axis] *= -1;
    }
  }
  const auto product = [&](int a, int b) {
    const int i = axisOfEdge[a % 3];
    const int j = axisOfEdge[b % 3];
    return m[0][i] * m[0][j] + m[1][i] * m[1][j] + m[2][i] * m[2][j];
  };
  bool isPlain = kind != MrcKind::CRYSTAL && axisOfEdge == std::array{0, 1, 2};
  for (int edge = 0; edge < 3; ++edge) {
    const std::int64_t length = kind == MrcKind::IMAGES && edge == 2 ? 1 : layout.dimensions[axisOfEdge[edge]];
    const double cosine =
        product(edge + 1, edge + 2) / std::sqrt(product(edge + 1, edge + 1) * product(edge + 2, edge + 2));
    isPlain &= std::abs(cosine) < 1e-6;
    header.set(MX + edge, static_cast<std::int32_t>(length));
    header.setReal(CELLA + edge, std::sqrt(product(edge, edge)) * static_cast<double>(length));
    header.setReal(CELLB + edge, std::acos(cosine) * 180 / std::numbers::pi);
  }

  setOrigin(header, m, axisOfEdge, isPlain);
  return isReversed;
}

void setLabels(NewHeader& header, const Description& said) {
  Description wanted = said;
  Description native;
  native.world.setLengthUnit(Unit::ANGSTROM);
  for (Unit& unit : wanted.world.axisUnits) unit = metersIn(unit) > 0 ? Unit::ANGSTROM : unit;
  wanted.world.definition.clear();
  std::string text = fmt::format("{} {}", notesKey, notesOn(wanted, native));
  constexpr std::size_t labelBytes = 80;
  if (text.size() > 10 * labelBytes) text = notesKey;
  const std::size_t count = algorithms::divideRoundingUp(text.size(), labelBytes);
  text.resize(count * labelBytes, ' ');
  header.set(NLABL, static_cast<std::int32_t>(count));
  header.setText(LABELS, text);
}

/// Statistics of the finite samples.
struct Moments {
  void add(const ConstArrayView& run) {
    algorithms::visitRealType(run.layout.type, [&](auto tag) {
      for (const double number :
           std::span(static_cast<const typename decltype(tag)::Type*>(run.data), run.layout.sampleCount())) {
        if (!std::isfinite(number)) continue;
        if (count++ == 0) first = number;
        least = std::min(least, number);
        most = std::max(most, number);
        sum += number - first;
        squares += (number - first) * (number - first);
      }
    });
  }

  /// A range that is the wrong way round says that none is known.
  void writeTo(NewHeader& header) const {
    header.setReal(DMIN, count > 0 ? least : 0);
    header.setReal(DMAX, count > 0 ? most : -1);
    header.setReal(DMEAN, count > 0 ? first + sum / count : -2);
    header.setReal(RMS, count > 0 ? std::sqrt(std::max(squares / count - sum / count * sum / count, 0.0)) : -1);
  }

  double count = 0, first = 0, sum = 0, squares = 0, least = HUGE_VAL, most = -HUGE_VAL;
};

/// Gives the rows in the file's order, from slabs that are computed one at a time.
void forEachRowReversed(const SampleRuns& array, const std::array<bool, 3>& isReversed,
                        const SampleRuns::Visit& visit) {
  const auto [width, height, depth] = array.layout.dimensions;
  const std::size_t bytes = array.layout.sampleBytes();
  const auto thickness = static_cast<std::int64_t>(std::max<std::size_t>((32 << 20) / (width * height * bytes), 1));
  for (std::int64_t done = 0; done < depth; done += thickness) {
    const std::int64_t count = std::min(thickness, depth - done);
    const Box box{{0, 0, isReversed[2] ? depth - done - count : done}, {width, height, count}};
    const HostArray slab(array.layout.sized(box.size));
    char* next = slab.bytes();
    const auto gather = [&](const ConstArrayView& run) {
      next = std::copy_n(static_cast<const char*>(run.data), run.layout.byteCount(), next);
    };
    array.whole ? gather({static_cast<const char*>(array.whole) + box.origin[2] * height * width * bytes, slab.layout})
                : array.forEachRunIn(box, gather);
    for (std::int64_t index = 0; index < count * height; ++index) {
      const std::int64_t y = isReversed[1] ? height - 1 - index % height : index % height;
      const std::int64_t z = isReversed[2] ? count - 1 - index / height : index / height;
      char* const row = slab.bytes() + (z * height + y) * width * bytes;
      for (std::int64_t x = 0; isReversed[0] && x < width / 2; ++x)
        std::swap_ranges(row + x * bytes, row + (x + 1) * bytes, row + (width - 1 - x) * bytes);
      visit({row, {array.layout.type, {width, 1, 1}}});
    }
  }
}

}  // namespace
}  // namespace mrc

void writeMrc(OutputFile& file, const SampleRuns& array, MrcKind kind) {
  using namespace mrc;
  using enum ElementType;
  const Layout& layout = array.layout;
  if (layout.components > 1)
    throw Error(fmt::format("MRC holds one value in a sample, and the array has {}; an SoCudaCalculator can pick one",
                            layout.components));
  if (std::ranges::max(layout.dimensions) > INT32_MAX) throw Error("MRC cannot hold an axis of 2^31 samples");
  // Programs disagree on the sign of bytes.
  const ElementType type = layout.type == UINT8       ? UINT16
                           : sizeOf(layout.type) <= 2 ? layout.type
                           : isComplex(layout.type)   ? COMPLEX_FLOAT
                                                      : FLOAT;
  mrc::NewHeader header;
  for (int axis = 0; axis < 3; ++axis) header.set(NX + axis, static_cast<std::int32_t>(layout.dimensions[axis]));
  header.set(MODE, type == INT8 ? 0 : type == INT16 ? 1 : type == FLOAT ? 2 : type == UINT16 ? 6 : 4);
  header.set(ISPG, layout.dimensions[2] > 1 && kind != MrcKind::IMAGES ? 1 : 0);
  header.set(NVERSION, 20141);
  header.setText(MAP, "MAP ");
  header.setText(MACHST, "DD");
  setLabels(header, layout.description);
  const std::array<bool, 3> isReversed = setCell(header, layout, kind);

  file.write(header.bytes);
  mrc::Moments moments;
  const auto write = [&](const ConstArrayView& run) {
    // Convert in pieces, since a run may be the whole array.
    constexpr std::int64_t most = 1 << 20;
    for (std::int64_t first = 0; first < run.layout.sampleCount(); first += most) {
      const HostArray piece = narrowed({static_cast<const char*>(run.data) + first * run.layout.sampleBytes(),
                                        {run.layout.type, {std::min(most, run.layout.sampleCount() - first), 1, 1}}},
                                       type);
      moments.add(piece.view());
      file.write(piece.bytes(), piece.layout.byteCount());
    }
  };
  isReversed == std::array<bool, 3>{} ? array.forEachRun(write) : forEachRowReversed(array, isReversed, write);
  moments.writeTo(header);
  file.rewriteStart(header.bytes);
}

}  // namespace inventor_cuda
