#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

/// What the library asks of the program read-hdf5. Axes are in the file's order, the slowest first.
namespace inventor_cuda::hdf5 {

enum class Request {
  LIST,      ///< Gives a vector of Entry.
  DESCRIBE,  ///< Takes a name, and gives a DataSet.
  READ,      ///< Takes a name, a start and a count, and leaves those elements in the shared memory.
};

using Sizes = std::vector<std::int64_t>;

/// The size of the cache of decoded chunks. A single chunk that is larger is kept too.
inline constexpr std::size_t cacheBytes = 64 << 20;

struct Entry {
  /// The default array is the largest of the last kind that occurs. A damaged one counts, so that its fault is told.
  enum Kind : int { OTHER, COORDINATES, NUMBERS, DAMAGED };

  auto members() { return std::tie(name, kind, size, namesCoordinates, elementBytes); }

  std::string name;
  Kind kind = OTHER;
  double size = 0;  ///< In elements. Infinite for a link that is not followed.
  /// Distinguishes a variable from its longitudes and latitudes, which may be as large.
  int namesCoordinates = 0;
  std::size_t elementBytes = 0;  ///< Distinguishes a variable from its quality flags.
};

/// A missing attribute has neither texts nor numbers.
struct Attribute {
  auto members() { return std::tie(texts, numbers, isReal); }
  std::string text(std::size_t index = 0) const { return index < texts.size() ? texts[index] : ""; }

  std::vector<std::string> texts;
  std::vector<double> numbers;
  int isReal = 0;
};

struct DataSet {
  auto members() {
    return std::tie(name, refusal, shape, chunk, offset, isReal, isSigned, isBigEndian, elementBytes, scales, labels,
                    units, axis, standardName, isUnsigned, scaleFactor, addOffset, fillValue, missingValue, validRange,
                    validMin, validMax, elementSize, origin, positive, projection, projectionNumbers);
  }

  std::string name;
  /// Why the data set cannot be read, such as "holds strings". If set, the members below are not filled.
  std::string refusal;
  Sizes shape;
  Sizes chunk;  ///< Empty if the data set is not chunked.
  /// The file offset of the elements if they are stored raw and contiguously. Otherwise 0.
  std::uint64_t offset = 0;
  int isReal = 0;
  int isSigned = 0;
  int isBigEndian = 0;
  std::size_t elementBytes = 0;
  /// For each axis, the name of the data set that has its coordinates, or "". Empty if no axis has coordinates.
  std::vector<std::string> scales;
  Attribute labels, units, axis, standardName, isUnsigned, scaleFactor, addOffset, fillValue, missingValue, validRange,
      validMin, validMax, elementSize, origin, positive;
  /// From the variable that grid_mapping names: its WKT or else its grid_mapping_name, and its parameters.
  std::string projection;
  std::string projectionNumbers;
};

}  // namespace inventor_cuda::hdf5
