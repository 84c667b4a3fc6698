#include "inventor_cuda/formats/volumes/Mrc.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "interop/Boxes.h"
#include "inventor_cuda/formats/io/ByteOrder.h"
#include "inventor_cuda/formats/io/FileNames.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/samples/Notes.h"
#include "inventor_cuda/formats/samples/StoredArray.h"

namespace inventor_cuda {
namespace mrc {
namespace {

using enum StoredType::Kind;

struct Header {
  std::int32_t integer(int word) const { return bytes.at<std::int32_t>(4 * word); }
  double real(int word) const { return bytes.at<float>(4 * word); }

  HeaderBytes bytes;
};

/// Many programs leave the machine stamp empty or wrong, and small numbers have only one sensible byte order.
bool isBigEndian(std::string_view bytes) {
  const auto weight = [&](bool isBig) {
    double sum = 0;
    for (const int word : {NX + 0, NX + 1, NX + 2, MODE + 0, MAPC + 0})
      sum += HeaderBytes{bytes, isBig}.at<std::uint32_t>(4 * word);
    return sum;
  };
  return weight(true) < weight(false);
}

StoredType typeOf(const Header& header) {
  const bool isBig = header.bytes.isBigEndian;
  constexpr std::int32_t imodStamp = 1146047817;
  // Before MRC2014 programs disagreed on the sign of bytes, and only the stated range tells.
  const bool hasUnsignedBytes = header.integer(IMOD_STAMP) == imodStamp
                                    ? (header.integer(IMOD_FLAGS) & 1) == 0
                                    : header.real(DMIN) >= 0 && header.real(DMAX) > 127 && header.real(DMAX) <= 255;
  switch (const int mode = header.integer(MODE)) {
    case BYTES: return {hasUnsignedBytes ? UNSIGNED : SIGNED, 1};
    case 1: return {SIGNED, 2, isBig};
    case 2: return {REAL, 4, isBig};
    case 3: return {COMPLEX_SIGNED, 4, isBig};
    case 4: return {COMPLEX, 8, isBig};
    case 6: return {UNSIGNED, 2, isBig};
    case 12: return {REAL, 2, isBig};
    case RGB:
    case NIBBLES: return {UNSIGNED, 1};
    default: throw Error(fmt::format("the MRC mode {} is not supported", mode));
  }
}

/// The columns are the steps along the cell's a, b and c, with a along x and b in the plane of x and y.
Matrix cellSteps(const Header& header) {
  std::array<double, 3> cosines{};
  for (int axis = 0; axis < 3; ++axis) {
    const double degrees = header.real(CELLB + axis);
    cosines[axis] = degrees > 0 && degrees < 180 && degrees != 90 ? std::cos(degrees * std::numbers::pi / 180) : 0;
  }
  const auto [alpha, beta, gamma] = cosines;
  const double sineGamma = std::sqrt(1 - gamma * gamma);
  const double slant = (alpha - beta * gamma) / sineGamma;
  Matrix steps{{{1, gamma, beta, 0},
                {0, sineGamma, slant, 0},
                {0, 0, std::sqrt(1 - beta * beta - slant * slant), 0},
                {0, 0, 0, 1}}};
  if (!isUsable(steps)) steps = identityMatrix;
  double spacing = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const double given = header.real(CELLA + axis) / header.integer(MX + axis);
    if (std::isnormal(given) && given > 0) spacing = given;
    for (int row = 0; row < 3; ++row) steps[row][axis] *= spacing;
  }
  return steps;
}

Matrix matrixOf(const Header& header) {
  std::array order{header.integer(MAPC), header.integer(MAPC + 1), header.integer(MAPC + 2)};
  if (order == std::array{0, 0, 0}) order = {1, 2, 3};
  if (!std::ranges::is_permutation(order, std::array{1, 2, 3}))
    throw Error(fmt::format("its axis order {} {} {} is no arrangement of 1 2 3", order[0], order[1], order[2]));

  const Matrix steps = cellSteps(header);
  Matrix matrix = identityMatrix;
  for (int row = 0; row < 3; ++row) {
    for (int axis = 0; axis < 3; ++axis) {
      matrix[row][axis] = steps[row][order[axis] - 1];
      matrix[row][3] += matrix[row][axis] * header.integer(NXSTART + axis);
    }
  }
  // Microscopy gives an origin, and crystallography the first indices.
  const std::array origin{header.real(ORIGIN), header.real(ORIGIN + 1), header.real(ORIGIN + 2)};
  if (startsAsMrc(header.bytes.bytes) && std::isnormal(std::hypot(origin[0], origin[1], origin[2]))) {
    for (int row = 0; row < 3; ++row) matrix[row][3] = origin[row];
  }
  return matrix;
}

Description descriptionOf(const Header& header) {
  Description description{header.integer(MODE) == RGB ? Meaning::COLORS : Meaning::VALUES};
  description.world.isGiven = true;
  if (header.real(CELLA) > 0) description.world.setLengthUnit(Unit::ANGSTROM);
  std::string labels(header.bytes.bytes.substr(4 * LABELS));
  labels = trimmed(labels.substr(0, labels.find('\0')));
  if (labels.starts_with(notesKey)) applyNotes(labels.substr(std::string_view(notesKey).size()), description);
  return description;
}

/// The first sample of a pair is in the low half, and every row starts on a new byte.
HostArray unpackNibbles(const HostArray& packed, std::int64_t width) {
  Layout layout = packed.layout;
  layout.dimensions[0] = width;
  HostArray samples(layout);
  for (std::int64_t index = 0; index < layout.sampleCount(); ++index) {
    const std::int64_t x = index % width;
    const auto pair = static_cast<unsigned char>(packed.bytes()[index / width * packed.layout.dimensions[0] + x / 2]);
    samples.bytes()[index] = static_cast<char>(pair >> (x % 2 * 4) & 15);
  }
  return samples;
}

}  // namespace
}  // namespace mrc

bool startsAsMrc(std::string_view start) {
  using namespace mrc;
  using namespace std::string_view_literals;
  // The mode's upper bytes are zeros, which no text has.
  return (holdsAt(start, 4 * MAP, "MAP ") || holdsAt(start, 4 * MAP, "MAP\0"sv)) &&
         holdsAt(start, 4 * MODE + 1, "\0\0"sv);
}

Source openMrc(Reading& reading) {
  using namespace mrc;
  const std::string bytes(reading.input->take(headerBytes));
  const Header header{{bytes, isBigEndian(bytes)}};
  const int mode = header.integer(MODE);
  const std::int64_t width = header.integer(NX);
  const std::int64_t sections = header.integer(NX + 2);
  const std::int64_t perVolume = header.integer(MX + 2);
  const bool isVolumeStack =
      header.integer(ISPG) > 400 && header.integer(ISPG) <= 630 && perVolume > 0 && sections % perVolume == 0;

  const StoredArray stored{typeOf(header),
                           {{StoredAxis::COMPONENT, mode == RGB ? 3 : 1},
                            {StoredAxis::X, mode == NIBBLES && width > 0 ? (width + 1) / 2 : width},
                            {StoredAxis::Y, header.integer(NX + 1)},
                            {StoredAxis::Z, isVolumeStack ? perVolume : sections},
                            {StoredAxis::FRAME, isVolumeStack ? sections / perVolume : 1}},
                           matrixOf(header),
                           descriptionOf(header)};
  if (stored.byteCount() == 0) throw Error("its MRC header gives a size of 0");
  if (extensionOf(reading.path) == ".mrcs" && sections > 1 && !isVolumeStack)
    reading.facts.notices.emplace_back(
        "its separate images are the array's slices, so a filter should not reach along z");
  if (header.integer(NSYMBT) < 0) throw Error("its extended header has a negative length");
  Source source = sourceOf(reading, stored, [&reading, extended = header.integer(NSYMBT)] {
    reading.input->skip(extended);
    return reading.input;
  });
  if (mode != NIBBLES) return source;
  Layout layout = source.layout;
  layout.dimensions[0] = width;
  return {layout, source.prepare, [=](const Box& box, char* destination) {
            const Box rows{{0, box.origin[1], box.origin[2]}, {source.layout.dimensions[0], box.size[1], box.size[2]}};
            const HostArray samples = unpackNibbles(source.readBox(rows), width);
            copyBox(hostContext()->stream(), box, 1, samples.bytes(), {rows.origin, samples.layout.dimensions},
                    destination, box);
          }};
}

}  // namespace inventor_cuda
