#include "inventor_cuda/formats/hdf5/Conventions.h"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/samples/Projection.h"
#include "inventor_cuda/formats/samples/Quantities.h"

namespace inventor_cuda::hdf5 {
namespace {

std::string wordIn(const Attribute& attribute) { return lowerCase(trimmed(attribute.text())); }

/// Some programs write numbers as text.
double numberIn(const Attribute& attribute, double otherwise) {
  return attribute.numbers.empty() ? parseReal(trimmed(attribute.text())).value_or(otherwise) : attribute.numbers[0];
}

bool isNamed(const Dimension& dimension, std::string_view names) {
  return std::ranges::count(wordsOf(names), lowerCase(dimension.name)) > 0;
}

bool isTime(const Dimension& dimension) {
  return isNamed(dimension, "t time") || wordIn(dimension.scale.axis) == "t" ||
         wordIn(dimension.scale.units).find(" since ") != std::string::npos;
}

/// 'e' for degrees_east and its other spellings, 'n' for north, and else 0.
char compassOf(const DataSet& scale) {
  std::string unit = wordIn(scale.units);
  std::erase_if(unit, [](char letter) { return letter == '_' || letter == ' '; });
  if (!unit.starts_with("degree")) return 0;
  const std::string rest = unit.substr(unit.starts_with("degrees") ? 7 : 6);
  const std::string name = wordIn(scale.standardName);
  return rest == "e" || rest == "east" || name == "longitude"   ? 'e'
         : rest == "n" || rest == "north" || name == "latitude" ? 'n'
                                                                : '\0';
}

bool isOnMap(const DataSet& scale) { return compassOf(scale) || wordIn(scale.standardName).starts_with("projection_"); }

/// The world axis that the scale says it runs along, or 3 if it does not say.
int directionOf(const DataSet& scale) {
  const auto says = [&](char compass, const std::string& letter) {
    return compassOf(scale) == compass || wordIn(scale.axis) == letter ||
           wordIn(scale.standardName).starts_with("projection_" + letter);
  };
  return says('e', "x") ? 0 : says('n', "y") ? 1 : 3;
}

struct Ruler {
  double first = 0;
  double step = 1;
};

std::optional<Ruler> rulerThrough(const HostArray& coordinates) {
  const algorithms::ElementReader reader(coordinates.view());
  const std::int64_t steps = coordinates.layout.sampleCount() - 1;
  const auto first = reader.as<double>(0);
  const auto last = reader.as<double>(steps);
  const double step = steps > 0 ? (last - first) / static_cast<double>(steps) : 1;
  // Coordinates are often rounded, to floats or to a few decimals.
  const double rounding = coordinates.layout.type == ElementType::FLOAT ? FLT_EPSILON : 0;
  const double room = std::abs(step) / 100 + rounding * std::max(std::abs(first), std::abs(last));
  for (std::int64_t index = 0; index <= steps; ++index) {
    const bool isInPlace = std::abs(reader.as<double>(index) - (first + static_cast<double>(index) * step)) <= room;
    if (!isInPlace) return std::nullopt;
  }
  return std::isnormal(step) ? std::optional(Ruler{first, step}) : std::nullopt;
}

/// netCDF's default fill value, for a variable that names none. Bytes have no default.
double usualFillOf(const DataSet& set) {
  const double range = std::ldexp(1, 8 * static_cast<int>(set.elementBytes));
  if (set.elementBytes == 1) return std::nan("");
  return set.isReal ? 0x1.ep122 : set.isSigned ? 1 - range / 2 : range - 1;
}

/// Puts east along the world's x and north along its y, if the array has both.
void turnEastward(std::array<int, 3> directions, Matrix& matrix, std::array<Measure, 3>& measures) {
  if (!std::ranges::is_permutation(directions, std::array{0, 1, 3})) return;
  for (int row = 0; row < 2; ++row) {
    const auto other = std::ranges::find(directions, row) - directions.begin();
    std::swap(matrix[row], matrix[other]);
    std::swap(measures[row], measures[other]);
    std::swap(directions[row], directions[other]);
  }
}

std::string spaceOf(const DataSet& set, const World& world, bool isMap, FileFacts& facts) {
  if (set.projection.find('[') == std::string::npos) {
    if (!set.projectionNumbers.empty()) return nameOfProjection(set.projection, set.projectionNumbers);
    return std::string(isMap ? World::anyMap : "");
  }
  const World projected = worldOfWkt(set.projection);
  if (projected.axisUnits[0] != Unit::NONE || metersIn(world.axisUnits[0]) == 0 || projected.space == World::anyMap)
    return projected.space;
  // Our lengths are metric, and would be taken for the projection's feet or kilometres.
  facts.notices.emplace_back("its projection does not count in metres, and was left out");
  return std::string(World::anyMap);
}

}  // namespace

StoredType storedTypeOf(const DataSet& set) {
  // netCDF-3 had only signed bytes, and marked unsigned ones by their valid range.
  const std::vector<double>& range = set.validRange.numbers;
  const bool isWiderByte =
      set.elementBytes == 1 && !set.validRange.isReal && range.size() == 2 && range[0] >= 0 && range[1] > INT8_MAX;
  const bool isSigned = set.isSigned && wordIn(set.isUnsigned) != "true" && !isWiderByte;
  return {set.isReal ? StoredType::REAL
          : isSigned ? StoredType::SIGNED
                     : StoredType::UNSIGNED,
          set.elementBytes, set.isBigEndian != 0};
}

std::vector<StoredAxis> axesFor(const DataSet& set, const std::vector<Dimension>& dimensions, int components) {
  const auto holdsChannels = [](const Dimension& one) { return isNamed(one, "c channel channels band bands"); };
  const std::size_t rank = set.shape.size();
  const std::int64_t last = rank > 0 ? set.shape.back() : 0;
  // As in npy, unless the file says what the last axis is, or has its channels elsewhere.
  const bool mayBeComponents =
      rank >= 2 && last <= maxComponents && last >= (rank > 3 ? 1 : 2) && set.elementSize.numbers.size() != rank &&
      (holdsChannels(dimensions.back()) || (dimensions.back().scale.shape.empty() && !isNamed(dimensions.back(), "x") &&
                                            std::ranges::none_of(dimensions, holdsChannels)));
  const bool hasComponents = components == 0 ? mayBeComponents : components > 1 && last == components;

  std::vector<StoredAxis> axes;
  int inSpace = 0;
  for (std::size_t axis = rank; axis-- > 0;) {
    const bool isChannels = rank > 2 && components != 1 && holdsChannels(dimensions[axis]);
    // A time series of numbers or of profiles is a graph or a picture.
    const bool isFrames = inSpace == 3 || isChannels || (inSpace == 2 && isTime(dimensions[axis]));
    if (axes.empty() && hasComponents) {
      axes.push_back({StoredAxis::COMPONENT, last});
    } else {
      axes.push_back(
          {isFrames ? StoredAxis::FRAME : static_cast<StoredAxis::Role>(inSpace++), set.shape[axis], isChannels});
    }
  }
  return axes;
}

void locate(StoredArray& stored, const DataSet& set, const std::vector<Dimension>& dimensions,
            const std::function<HostArray(const DataSet& scale)>& read, FileFacts& facts) {
  World& world = stored.description.world;
  Matrix& matrix = stored.matrix;
  std::array<Measure, 3> measures;
  std::array directions{3, 3, 3};
  int mapAxes = 0;
  bool isOffMap = false;
  const std::vector<double>& sizes = set.elementSize.numbers;
  for (std::size_t index = 0; index < stored.axes.size(); ++index) {
    const std::size_t axis = stored.axes[index].role;
    const Dimension& dimension = dimensions[dimensions.size() - 1 - index];
    if (axis > StoredAxis::Z) continue;
    if (axis < sizes.size()) {
      setSpacing(matrix, static_cast<int>(axis), sizes[sizes.size() - 1 - axis]);
      if (set.origin.numbers.size() == sizes.size()) matrix[axis][3] = set.origin.numbers[sizes.size() - 1 - axis];
      measures[axis] = {Unit::MICROMETER};
      world.isGiven = true;
    } else if (!dimension.scale.shape.empty()) {
      directions[axis] = directionOf(dimension.scale);
      const std::optional<Ruler> ruler = rulerThrough(read(dimension.scale));
      if (!ruler) {
        facts.notices.push_back(fmt::format("its coordinates {} are not evenly spaced, so that axis counts samples",
                                            inQuotes(dimension.scale.name)));
        isOffMap |= directions[axis] < 2;
        continue;
      }
      const double upward = wordIn(dimension.scale.positive) == "down" ? -1 : 1;
      matrix[axis][axis] = upward * ruler->step;
      matrix[axis][3] = upward * ruler->first + 0.0;
      const std::string unit = toUtf8(dimension.scale.units.text());
      std::string_view words = unit;
      measures[axis] = compassOf(dimension.scale) ? Measure{Unit::DEGREE}
                                                  : measureNamed(isTime(dimension) ? takeWord(words) : trimmed(words));
      mapAxes += static_cast<int>(isOnMap(dimension.scale));
      world.isGiven = true;
    }
  }
  turnEastward(directions, matrix, measures);
  world.axisUnits = unifyUnits(matrix, measures);
  if (world.isGiven && !isOffMap) world.space = spaceOf(set, world, mapAxes == 2, facts);
}

Source quantitiesOf(Source stored, const DataSet& set) {
  Packing packing{numberIn(set.scaleFactor, 1), numberIn(set.addOffset, 0), set.fillValue.numbers};
  const auto asStored = [&](double number) { return set.isSigned ? storedTypeOf(set).asUnsigned(number) : number; };
  std::vector<double>& noDataValues = packing.noDataValues;
  // The default fill value alone is no reason to turn integers into floats.
  if (noDataValues.empty() && !set.scales.empty() && (set.isReal || packing.isScaled()))
    noDataValues.push_back(usualFillOf(set));
  noDataValues.insert(noDataValues.end(), set.missingValue.numbers.begin(), set.missingValue.numbers.end());
  std::ranges::transform(noDataValues, noDataValues.begin(), asStored);

  const auto limit = [&](const Attribute& alone, std::size_t end, double none) {
    const bool isRange = set.validRange.numbers.size() == 2;
    // Some writers give the range of the scaled values, which the conventions forbid. A floating type shows that.
    if ((isRange ? set.validRange : alone).isReal && !set.isReal && packing.isScaled()) return none;
    return asStored(isRange ? set.validRange.numbers[end] : numberIn(alone, none));
  };
  packing.least = limit(set.validMin, 0, -HUGE_VAL);
  packing.most = limit(set.validMax, 1, HUGE_VAL);
  stored.layout.description.valueUnit = printable(toUtf8(trimmed(set.units.text())));
  return unpacked(std::move(stored), std::move(packing));
}

}  // namespace inventor_cuda::hdf5
