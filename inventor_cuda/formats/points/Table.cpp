#include "inventor_cuda/formats/points/Table.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "algorithms/core/Elements.h"
#include "interop/Text.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/FileNames.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/points/Cells.h"
#include "inventor_cuda/formats/points/Columns.h"
#include "inventor_cuda/formats/points/TableRows.h"
#include "inventor_cuda/formats/points/TableShape.h"

namespace inventor_cuda {
namespace {

using Group = Columns::Group;
using Cells = std::vector<std::string_view>;

constexpr std::size_t sampleBytes = 1 << 20;
/// No kind of point has more numbers.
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

/// Without names, scanners and editors write x y z, perhaps an intensity, and then bytes of colour or a unit normal.
void addUnnamedGroups(Columns& columns, const Group& numeric, const std::vector<std::string_view>& lines,
                      const TableShape& shape) {
  for (std::size_t first = numeric.size() % 3 == 1 ? 4 : 3; first + 3 <= numeric.size() && numeric.size() % 3 != 2;
       first += 3) {
    const Group three{numeric[first], numeric[first + 1], numeric[first + 2]};
    bool areBytes = true;
    bool areUnit = true;
    forEachSampleRow(lines, shape, [&](const Cells& cells) {
      double squares = 0;
      for (const std::size_t column : three) {
        areBytes &= parseExactly<std::uint8_t>(cells[column]).has_value();
        squares += std::pow(parseReal(cells[column]).value_or(2), 2);
      }
      areUnit &= std::abs(squares - 1) < 0.02;
    });
    const char* const array = areUnit ? "normals" : areBytes ? "colors" : nullptr;
    if (array && !columns.has(array)) columns.add(array, three);
  }
}

/// Shapes take colours up to 1, or up to the limit of an integer type.
ElementType colorTypeFor(const std::vector<double>& values) {
  const auto areWholeUpTo = [&](double most) {
    return std::ranges::all_of(values,
                               [&](double value) { return value >= 0 && value <= most && value == std::floor(value); });
  };
  return areWholeUpTo(1)       ? ElementType::DOUBLE
         : areWholeUpTo(255)   ? ElementType::UINT8
         : areWholeUpTo(65535) ? ElementType::UINT16
                               : ElementType::DOUBLE;
}

/// A depth may point up or down, so it is not taken for z.
void noteFlatPoints(const Group& vertices, const Group& numeric, const TableShape& shape, FileFacts& facts) {
  if (vertices.size() != 2) return;
  // A height usually follows the place, and a station's number comes before it.
  auto other = std::ranges::upper_bound(numeric, std::ranges::max(vertices));
  if (other == numeric.end())
    other = std::ranges::find_if(numeric, [&](auto column) { return std::ranges::count(vertices, column) == 0; });
  if (other == numeric.end()) return;
  facts.notices.push_back(
      concat("no column is named z, so the points are flat; the field array picks others, as in ",
             inQuotes(concat(shape.names[vertices[0]], ',', shape.names[vertices[1]], ',', shape.names[*other]))));
}

void noteColumnsLeftOut(const TableShape& shape, FileFacts& facts) {
  std::vector<std::string> names;
  for (std::size_t column = 0; column < shape.names.size(); ++column) {
    if (!shape.isNumeric[column] && !shape.names[column].empty()) names.push_back(shape.names[column]);
  }
  if (!names.empty())
    facts.notices.push_back("columns whose first rows hold no numbers were left out: " + listed(names));
}

Columns columnsOf(const std::vector<std::string_view>& lines, const TableShape& shape, Reading& reading) {
  Columns columns(shape.names);
  const Group numeric = numericColumnsOf(shape);
  if (!columns.has("vertices") && numeric.size() <= mostPointColumns) {
    const Group first(numeric.begin(), numeric.begin() + std::min<std::ptrdiff_t>(std::ssize(numeric), 3));
    columns.add("vertices", first);
    if (!shape.hasHeader) addUnnamedGroups(columns, numeric, lines, shape);
    const bool isUsual =
        !shape.hasHeader && (extensionOf(reading.path) != ".csv" || columns.has("colors") || columns.has("normals"));
    if (numeric.size() > 3 && !isUsual && reading.options.array.empty()) {
      reading.facts.notices.push_back(
          concat("no columns are named x and y, so the points are ",
                 listed({shape.names[first[0]], shape.names[first[1]], shape.names[first[2]]}),
                 "; the field array picks other columns, or \"table\" for all"));
    }
  }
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

HostArray readTable(Reading& reading) {
  const std::shared_ptr<Input> file = asUtf8(reading.input);
  const std::string start(file->peek(sampleBytes));
  if (start.find('\0') != std::string::npos)
    throw Error("it is not text, or is UTF-16 without a byte-order mark; save it as UTF-8");
  const std::vector<std::string_view> lines = linesOf(start, start.size() < sampleBytes);
  const TableShape shape(lines);
  const Columns columns = columnsOf(lines, shape, reading);
  const std::string& array = reading.options.array;
  const bool wantsAll = array == "table" || (array.empty() && !columns.has("vertices"));
  const Group wanted = wantsAll ? numericColumnsOf(shape) : columns.choose(array, reading.facts.arrayNames);
  if (wantsAll) noteColumnsLeftOut(shape, reading.facts);

  NumberReader numbers(reading.options.decimalMark, shape.delimiter);
  for (const Group& teachers : {wanted, numericColumnsOf(shape)}) {
    forEachSampleRow(lines, shape, [&](const Cells& cells) {
      for (const std::size_t column : teachers) numbers.learn(cells[column]);
    });
  }
  const std::vector<double> values = readRows(*file, shape, wanted, numbers, reading.facts);
  numbers.noteGuess(shape.delimiter, reading.facts);
  const std::int64_t rows = std::ssize(values) / std::ssize(wanted);
  if (shape.promisedRows && *shape.promisedRows > static_cast<std::size_t>(rows) &&
      (extensionOf(reading.path) == ".pts" || extensionOf(reading.path) == ".xyz"))
    throw Error(concat("the file is truncated: it counts ", *shape.promisedRows, " points, and has ", rows));

  const ElementType type = array == "colors" ? colorTypeFor(values) : ElementType::DOUBLE;
  HostArray result(wantsAll ? Layout{type, {std::ssize(wanted), rows, 1}}
                            : Layout{type, {rows, 1, 1}, static_cast<int>(wanted.size())});
  for (std::int64_t index = 0; index < std::ssize(values); ++index)
    algorithms::storeAs(type, result.bytes(), index, values[index]);
  return result;
}

}  // namespace inventor_cuda
