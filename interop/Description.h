#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "Export.h"

namespace inventor_cuda {

enum class Meaning {
  VALUES,
  COLORS,    ///< Grey or RGB, either with opacity.
  CHANNELS,  ///< Separate measurements.
  VECTORS,
  LABELS,  ///< 0 is the background.
  TABLE,   ///< An image with a row for each record.
};

enum class Unit { NONE, METER, MILLIMETER, MICROMETER, NANOMETER, ANGSTROM, SECOND, DEGREE };

/// Red, green and blue.
using Color = std::array<std::uint8_t, 3>;

/// The world that an array's matrix leads to, or that its vertices lie in.
struct INVENTOR_CUDA_API World {
  static constexpr std::string_view anatomical = "RAS";
  /// A map that names no projection.
  static constexpr std::string_view anyMap = "map";

  /// Two values of `definition`, by NIfTI's codes: a scanner's own space, and one that the user has aligned to.
  static constexpr std::string_view scanner = "1";
  static constexpr std::string_view aligned = "2";

  bool isMap() const { return !space.empty() && space != anatomical; }
  /// Names the unit of each axis that is not one of time or angle. No number changes.
  void setLengthUnit(Unit unit);
  /// The unit of the first axis that measures a length.
  Unit lengthUnit() const;

  bool operator==(const World&) const = default;

  std::array<Unit, 3> axisUnits{};
  /// `anatomical`, `anyMap`, a projection such as "EPSG:32632", or empty.
  std::string space;
  /// The space in the terms of the format that it came from, so that this format can write it back.
  std::string definition;
  /// Where the trace headers are, if the array comes from SEG-Y. This is not saved in any file.
  std::string traceSource;
  /// Whether a file or a field has given the matrix, which may still be the identity.
  bool isGiven = false;
  /// Whether the array is a picture with y up, whose orientation must be recorded when it is saved.
  bool isPicture = false;
  /// Identifies the array that this one was cut or computed from. Boxes of the same array are combined by index.
  std::uint64_t lineage = 0;
};

/// What an array's numbers stand for.
struct INVENTOR_CUDA_API Description {
  /// The description of different values at the same positions.
  Description placeOnly() const { return {.world = world, .isSpectrum = isSpectrum}; }
  /// For values that were averaged or scaled: they are no longer labels or indices, and their unit may differ.
  Description blended() const;

  bool operator==(const Description&) const = default;

  Meaning meaning = Meaning::VALUES;
  World world;
  /// Whether the samples are frequencies. The world is then that of the array that was transformed.
  bool isSpectrum = false;
  /// Whether the vectors are displacements of a warp, which other programs rotate together with the space.
  bool isDisplacement = false;
  /// Whether each region has one FLOAT value and the background is NaN, so that the array is drawn like labels.
  bool isOfRegions = false;
  /// None, or one for each component or each column of a table.
  std::vector<std::string> names;
  /// The unit of the values as the file names it, such as "HU", or empty.
  std::string valueUnit;
  /// None, or one for each channel.
  std::vector<Color> colors;
  /// The colour of each value from 0 on, or null.
  std::shared_ptr<const std::vector<Color>> palette;
  /// The file's no-data value. It is kept only while the samples are still those of the file.
  std::optional<double> noDataValue;
  /// The range that the file asks to be shown in.
  std::optional<std::array<double, 2>> window;
  /// Whether the file asks for low values to be white.
  bool isNegative = false;
};

/// The names in scene files and in `ivcuda info`. Unit::NONE has an empty name.
INVENTOR_CUDA_API const char* nameOf(Meaning meaning);
INVENTOR_CUDA_API const char* nameOf(Unit unit);

/// For people: "µm", "Å".
INVENTOR_CUDA_API const char* symbolOf(Unit unit);
/// What people call the world's axis 0, 1 or 2: "x", "easting", "time", "inline".
INVENTOR_CUDA_API const char* nameOfAxis(const World& world, int axis);

/// 0 for a unit that is no length.
INVENTOR_CUDA_API double metersIn(Unit unit);

/// A multiple of a Unit.
struct Measure {
  Unit unit = Unit::NONE;
  double factor = 1;
};

/// Knows the usual spellings, in UTF-8, and some units that we convert: "cm" is 10 mm. Any other is Unit::NONE.
INVENTOR_CUDA_API Measure measureNamed(std::string_view name);

}  // namespace inventor_cuda
