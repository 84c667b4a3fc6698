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

/// For decoded chunks. A single chunk that is larger is kept too.
inline constexpr std::size_t cacheBytes = 64 << 20;

struct Entry {
  /// The default array is the largest of the last kind that occurs. A damaged one counts, so that its fault is told.
  enum Kind : int { OTHER, COORDINATES, NUMBERS, DAMAGED };

  auto members() { return std::tie(name, kind, size, namesCoordinates, elementBytes); }

  std::string name;
  Kind kind = OTHER;
  double size = 0;  ///< In elements. That of a link which is not followed is infinite.
  /// Tells a variable from its longitudes and latitudes, which may be as large.
  int namesCoordinates = 0;
  std::size_t elementBytes = 0;  ///< Tells it from its quality flags.
};

/// One that is missing has neither.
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
  /// Why it is not read, such as "holds strings". The rest is then left out.
  std::string refusal;
  Sizes shape;
  Sizes chunk;  ///< Empty if it has none.
  /// Where its elements lie in the file as they are and without gaps, or else 0.
  std::uint64_t offset = 0;
  int isReal = 0;
  int isSigned = 0;
  int isBigEndian = 0;
  std::size_t elementBytes = 0;
  /// For each axis, the name of the data set that has its coordinates, or an empty one. None if no axis has.
  std::vector<std::string> scales;
  Attribute labels, units, axis, standardName, isUnsigned, scaleFactor, addOffset, fillValue, missingValue, validRange,
      validMin, validMax, elementSize, origin, positive;
  /// Of the variable that its grid_mapping names: its well-known text or else its kind, and its parameters.
  std::string projection;
  std::string projectionNumbers;
};

}  // namespace inventor_cuda::hdf5
