#include "inventor_cuda/formats/points/Table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "interop/Text.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/FileNames.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/points/Cells.h"
#include "inventor_cuda/formats/points/Columns.h"
#include "inventor_cuda/formats/points/TableRows.h"
#include "inventor_cuda/formats/points/TableShape.h"
#include "inventor_cuda/formats/samples/Quantities.h"

namespace inventor_cuda {
namespace {

using Group = Columns::Group;
using Cells = std::vector<std::string_view>;

constexpr std::size_t sampleBytes = 1 << 20;
/// No point format has more columns.
constexpr std::size_t mostPointColumns = 12;

/// Calls `visit` with the cells of each row among the first lines.
template <class Visit>
void forEachSampleRow(const std::vector<std::string_view>& lines, const TableShape& shape, const Visit& visit) {
  Cells cells;
  for (std::size_t index = shape.preambleLines; index < lines.size(); ++index) {
    if (!holdsNoCells(lines[index]) && splitCells(lines[index], shape.delimiter, cells) &&
        cells.size() == shape.names.size())
      visit(cells);
  }
}

Group numericColumnsOf(const TableShape& shape) {
  const Columns named(shape.names);
  const bool startsWithCoordinate = named.has("vertices") && std::ranges::count(named.choose("", {}), 0) > 0;
  const bool startsWithIndex =
      shape.hasHeader && shape.names.size() > 1 && isIndexName(shape.names[0]) && !startsWithCoordinate;
  Group numeric;
  for (std::size_t column = startsWithIndex ? 1 : 0; column < shape.names.size(); ++column) {
    if (shape.isNumeric[column]) numeric.push_back(column);
  }
  if (numeric.empty()) throw Error("it holds no column of numbers");
  return numeric;
}

/// What the first rows show of one column of numbers.
struct Sample {
  bool isWholeUpTo(double most) const {
    return std::ranges::all_of(
               values, [&](double value) { return value >= 0 && value <= most && value == std::floor(value); }) &&
           !hasMarks;
  }

  std::vector<double> values;
  bool hasMarks = false;  ///< Whether a cell has more than digits, such as a decimal point.
};

std::vector<Sample> samplesOf(const Group& numeric, const std::vector<std::string_view>& lines,
                              const TableShape& shape) {
  std::vector<Sample> samples(numeric.size());
  forEachSampleRow(lines, shape, [&](const Cells& cells) {
    for (std::size_t index = 0; index < numeric.size(); ++index) {
      samples[index].values.push_back(parseReal(cells[numeric[index]]).value_or(-2));
      samples[index].hasMarks |= !std::ranges::all_of(cells[numeric[index]], isDigit);
    }
  });
  return samples;
}

bool areUnitVectors(std::span<const Sample> axes) {
  for (std::size_t row = 0; row < axes[0].values.size(); ++row) {
    if (std::abs(std::hypot(axes[0].values[row], axes[1].values[row], axes[2].values[row]) - 1) > 0.01) return false;
  }
  return true;
}

/// Without names, scanners and editors write x y z, perhaps an intensity, and then bytes of colour or a unit normal.
/// Returns how many columns that leaves unexplained.
std::size_t addUnnamedGroups(Columns& columns, const Group& numeric, const std::vector<Sample>& samples, bool isPts) {
  const auto areBytes = [&](std::size_t first) {
    return std::ranges::all_of(std::span(samples).subspan(first, 3),
                               [](const Sample& sample) { return sample.isWholeUpTo(255); });
  };
  const auto areUnit = [&](std::size_t first) { return areUnitVectors(std::span(samples).subspan(first, 3)); };
  const auto isOpaque = [](const Sample& sample) {
    return std::ranges::count(sample.values, 255) == std::ssize(sample.values);
  };

  std::size_t left = numeric.size() - std::min<std::size_t>(numeric.size(), 3);
  if (left % 3 == 2) {
    const bool hasNormals = left > 3 && areUnit(3);
    if (hasNormals) columns.add("normals", {numeric[3], numeric[4], numeric[5]});
    return left - (hasNormals ? 3 : 0);
  }
  // The extra column is an opacity or an intensity at the end, if only that interpretation fits.
  const bool endsOddly = left % 3 == 1 && left > 3 && !isPts &&
                         (isOpaque(samples.back()) || ((areBytes(3) || areUnit(3)) && !areBytes(4) && !areUnit(4)));
  for (std::size_t first = left % 3 == 1 && !endsOddly ? 4 : 3; first + 3 <= numeric.size(); first += 3) {
    const char* const array = areUnit(first) ? "normals" : areBytes(first) ? "colors" : nullptr;
    if (!array || columns.has(array)) continue;
    columns.add(array, {numeric[first], numeric[first + 1], numeric[first + 2]});
    left -= 3;
  }
  return left;
}

/// The columns of a matrix are alike, and those of points are not.
bool seemsMatrix(const std::vector<Sample>& samples, std::size_t unexplained) {
  if (samples.size() < 5 || samples[0].values.empty()) return false;
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  for (const Sample& sample : samples) {
    low = std::max(low, std::ranges::min(sample.values));
    high = std::min(high, std::ranges::max(sample.values));
  }
  const bool isSquare = samples[0].values.size() == samples.size();
  return unexplained > 3 ? isSquare || low <= high : isSquare && low <= high;
}

/// Surveyors put the point's number first, and then northing and easting in either order.
void requireNoPointNumbers(const std::vector<Sample>& samples, const Group& numeric, const TableShape& shape) {
  if (samples.size() < 4 || samples[0].values.empty() || !samples[0].isWholeUpTo(1e15)) return;
  const std::vector<double>& numbers = samples[0].values;
  const auto isCoordinate = [&](const Sample& sample) {
    return std::ranges::any_of(sample.values, [](double value) { return value != std::floor(value); }) ||
           std::ranges::min(sample.values) > 100 * std::max(std::ranges::max(numbers), 100.0);
  };
  if (std::set(numbers.begin(), numbers.end()).size() < numbers.size() || !isCoordinate(samples[1]) ||
      !isCoordinate(samples[2]))
    return;
  const auto nameOf = [&](std::size_t index) { return shape.names[numeric[index]]; };
  throw OptionError(
      "array",
      fmt::format("it is ambiguous: its first column seems to number the points, and no header says which is x. Name "
                  "the columns, as in \"{},{},{}\" where northing comes before easting, or \"{},{},{}\"",
                  nameOf(2), nameOf(1), nameOf(3), nameOf(1), nameOf(2), nameOf(3)));
}

/// Otherwise a coordinate with text in its cell would be skipped as a label.
void requirePlainCoordinates(const Group& vertices, const std::vector<std::string_view>& lines,
                             const TableShape& shape) {
  forEachSampleRow(lines, shape, [&](const Cells& cells) {
    for (std::size_t column = 0; column < (vertices.size() < 3 ? cells.size() : vertices.back()); ++column) {
      if (!shape.isNumeric[column] && holdsNumberWithText(cells[column]))
        throw Error(
            fmt::format("its column {} holds {}, which is no plain number; a coordinate needs a cell to itself, and "
                        "units go into a header",
                        inQuotes(shape.names[column]), inQuotes(cells[column])));
    }
  });
}

/// A depth may point up or down, so it is not taken for z.
void noteFlatPoints(const Group& vertices, const Group& numeric, const TableShape& shape, FileFacts& facts) {
  if (vertices.size() != 2) return;
  // A height usually follows the place, and a station's number comes before it.
  auto other = std::ranges::upper_bound(numeric, std::ranges::max(vertices));
  if (other == numeric.end())
    other = std::ranges::find_if(numeric, [&](auto column) { return std::ranges::count(vertices, column) == 0; });
  if (other == numeric.end()) return;
  facts.notices.push_back(fmt::format(
      "no column is named z, so the points are flat; the field array picks others, as in {}",
      inQuotes(fmt::format("{},{},{}", shape.names[vertices[0]], shape.names[vertices[1]], shape.names[*other]))));
}

void noteColumnsLeftOut(const TableShape& shape, const Group& wanted, FileFacts& facts) {
  std::vector<std::string> names;
  for (std::size_t column = 0; column < shape.names.size(); ++column) {
    if (!std::ranges::binary_search(wanted, column) && !shape.names[column].empty())
      names.push_back(shape.names[column]);
  }
  if (!names.empty())
    facts.notices.push_back("columns that number the rows, or whose first rows hold no numbers, were left out: " +
                            listed(names));
}

/// Guesses the point columns when none are named x and y.
void guessPoints(Columns& columns, const Group& numeric, const std::vector<std::string_view>& lines,
                 const TableShape& shape, Reading& reading) {
  const std::string extension = extensionOf(reading.path);
  const bool isPointFile = extension.starts_with(".xyz") || extension == ".pts";
  const std::string& array = reading.options.array;
  const Group first(numeric.begin(), numeric.begin() + std::min<std::ptrdiff_t>(std::ssize(numeric), 3));
  const std::vector<Sample> samples = samplesOf(numeric, lines, shape);

  Columns points = columns;
  points.add("vertices", first);
  const std::size_t unexplained =
      shape.hasHeader ? numeric.size() - first.size() : addUnnamedGroups(points, numeric, samples, extension == ".pts");
  if (array.empty() && !shape.hasHeader && !isPointFile && !points.has("normals") &&
      seemsMatrix(samples, unexplained)) {
    if (samples[0].values.size() != samples.size())
      reading.facts.notices.emplace_back(
          "its columns are alike, so it is read as an image; array \"vertices\" makes the first three points");
    return;
  }
  columns = points;
  if (array.empty() || array == "vertices") {
    requirePlainCoordinates(first, lines, shape);
    if (!shape.hasHeader) requireNoPointNumbers(samples, numeric, shape);
  }

  const bool hasIntensity = !shape.hasHeader && unexplained == 1 && (isPointFile || numeric.size() > 4);
  if (unexplained > 0 && !hasIntensity && array.empty()) {
    reading.facts.notices.push_back(fmt::format(
        "no columns are named x and y, so the points are {}; the field array picks other columns, or \"table\" for all",
        listed({shape.names[first[0]], shape.names[first[1]], shape.names[first[2]]})));
  }
}

Columns columnsOf(const std::vector<std::string_view>& lines, const TableShape& shape, Reading& reading) {
  Columns columns(shape.names);
  const Group numeric = numericColumnsOf(shape);
  if (!columns.has("vertices") && numeric.size() <= mostPointColumns)
    guessPoints(columns, numeric, lines, shape, reading);
  if (columns.has("vertices") && reading.options.array.empty())
    noteFlatPoints(columns.choose("", {}), numeric, shape, reading.facts);
  std::set<std::string_view> others;
  for (std::size_t column = 0; column < shape.names.size(); ++column) {
    if (!std::ranges::binary_search(numeric, column)) others.insert(shape.names[column]);
  }
  reading.facts.arrayNames = columns.arrayNames();
  std::erase_if(reading.facts.arrayNames, [&](const std::string& name) { return others.contains(name); });
  reading.facts.arrayNames.emplace_back("table");
  return columns;
}

/// Converts the coordinates to one unit, since the column names may give each its own.
Source inOneUnit(Source points) {
  std::array<Unit, 3>& units = points.layout.description.world.axisUnits;
  Matrix scales = identityMatrix;
  units = unifyUnits(scales, {Measure{units[0]}, Measure{units[1]}, Measure{units[2]}});
  return turned(points, scales);
}

}  // namespace

bool startsAsTable(std::string_view start) try {
  if (start.find('\0') != std::string_view::npos) return false;
  start = withoutByteOrderMark(start);
  const std::vector<std::string_view> lines = linesOf(start, false);
  const TableShape shape(lines);
  if (shape.hasHeader && Columns(shape.names).has("vertices")) return true;
  const auto rest = std::span(lines).subspan(shape.preambleLines);
  auto others = std::ranges::count_if(rest, std::not_fn(holdsNoCells));
  forEachSampleRow(lines, shape, [&](const Cells& cells) { others -= std::ranges::all_of(cells, isNumber) ? 1 : 0; });
  return others == 0 && std::ranges::count_if(lines, std::not_fn(holdsNoCells)) -
                                std::ranges::count_if(rest, std::not_fn(holdsNoCells)) <=
                            2;
} catch (const Error&) {
  return false;
}

Source openTable(Reading& reading) {
  const std::shared_ptr<Input> file = asUtf8(reading.input);
  const std::string start(file->peek(sampleBytes));
  if (start.find('\0') != std::string::npos)
    throw Error("it is not text, or is UTF-16 without a byte-order mark; save it as UTF-8");
  const std::vector<std::string_view> lines = linesOf(start, start.size() < sampleBytes);
  TableShape shape(lines);
  if (extensionOf(reading.path) != ".pts" && extensionOf(reading.path) != ".xyz") shape.promisedRows.reset();
  const Columns columns = columnsOf(lines, shape, reading);
  const std::string& array = reading.options.array;
  const bool wantsAll = array == "table" || (array.empty() && !columns.has("vertices"));
  const Group wanted = wantsAll ? numericColumnsOf(shape) : columns.choose(array, reading.facts.arrayNames);
  if (wantsAll) noteColumnsLeftOut(shape, wanted, reading.facts);

  NumberReader numbers(reading.options.decimalMark, shape.delimiter);
  for (const Group& teachers : {wanted, numericColumnsOf(shape)}) {
    forEachSampleRow(lines, shape, [&](const Cells& cells) {
      for (const std::size_t column : teachers) numbers.learn(cells[column]);
    });
  }
  const std::vector<double> values = readRows(*file, shape, wanted, numbers, reading.facts);
  numbers.noteGuess(shape.delimiter, reading.facts);
  const std::int64_t rows = std::ssize(values) / std::ssize(wanted);
  Layout layout{ElementType::DOUBLE, {std::ssize(wanted), rows, 1}};
  if (!wantsAll) {
    layout = {ElementType::DOUBLE,
              {rows, 1, 1},
              static_cast<int>(wanted.size()),
              identityMatrix,
              columns.describe(array, wanted)};
  } else if (shape.hasHeader || !array.empty()) {
    layout.description.meaning = Meaning::TABLE;
    for (const std::size_t column : wanted) layout.description.names.push_back(shape.names[column]);
  }
  if (!shape.hasHeader) layout.description.names.clear();

  HostArray result(layout);
  std::ranges::copy(values, static_cast<double*>(result.memory.data()));
  return inOneUnit(Source::of(array == "colors" && columns.has("colors") ? asColors(result) : std::move(result)));
}

}  // namespace inventor_cuda
