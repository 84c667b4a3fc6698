#include "inventor_cuda/formats/points/Table.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "algorithms/core/Elements.h"
#include "interop/Text.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/FileNames.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/points/Cells.h"
#include "inventor_cuda/formats/points/Columns.h"
#include "inventor_cuda/formats/points/TableShape.h"

namespace inventor_cuda {
namespace {

using Group = Columns::Group;
using Cells = std::vector<std::string_view>;
using enum DecimalMark;

constexpr std::size_t sampleBytes = 1 << 20;
/// No kind of point has more numbers.
constexpr std::size_t mostPointColumns = 12;

/// Reads numbers with the decimal mark that the file shows. "1,234" shows none.
class NumberReader {
 public:
  NumberReader(DecimalMark given, char delimiter) : mark_(given), guessesComma_(delimiter != ',') {}

  /// Learns from a cell that is a number with one mark only.
  void learn(std::string_view cell) {
    if (mark_ != AUTO || std::ranges::all_of(cell, isDigit)) return;
    const bool withPoint = numberIn(cell, POINT).has_value();
    if (withPoint != numberIn(cell, COMMA).has_value()) mark_ = withPoint ? POINT : COMMA;
  }

  std::optional<double> read(std::string_view cell) {
    learn(cell);
    if (mark_ != AUTO) return guess_ == AUTO || guess_ == mark_ ? numberIn(cell, mark_) : std::nullopt;
    if (guess_ == AUTO && cell.find_first_of(".,") != std::string_view::npos && isNumber(cell)) {
      guess_ = guessesComma_ && cell.find(',') != std::string_view::npos ? COMMA : POINT;
      guessedCell_ = cell;
    }
    return numberIn(cell, guess_ == COMMA ? COMMA : POINT);
  }

  /// A point needs no word, unless semicolons hint at a country where it groups thousands.
  void noteGuess(char delimiter, FileFacts& facts) const {
    if (mark_ != AUTO || guess_ == AUTO || (guessedCell_.find('.') != std::string::npos && delimiter != ';')) return;
    facts.notices.push_back(
        concat("numbers such as ", inQuotes(guessedCell_), " are ambiguous, and that one was read as ",
               exactText(numberIn(guessedCell_, guess_).value_or(0)), "; the field decimalMark decides"));
  }

 private:
  DecimalMark mark_;
  bool guessesComma_;
  DecimalMark guess_ = AUTO;
  std::string guessedCell_;
};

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
  Group numeric;
  for (std::size_t column = 0; column < shape.names.size(); ++column) {
    if (shape.isNumeric[column] &&
        !(column == 0 && shape.hasHeader && shape.names.size() > 1 && isIndexName(shape.names[0])))
      numeric.push_back(column);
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

class RowReader {
 public:
  RowReader(const TableShape& shape, Group wanted, NumberReader& numbers)
      : shape_(&shape), wanted_(std::move(wanted)), numbers_(&numbers) {}

  /// Returns the wanted cells of all rows.
  std::vector<double> readAll(Input& file, FileFacts& facts) {
    for (std::size_t line = 0; line < shape_->preambleLines; ++line) file.takeLine();
    while (const std::optional<std::string_view> line = file.takeLine()) {
      if (holdsNoCells(*line)) continue;
      lineNumber_ = file.linesTaken();
      if (!splitCells(*line, shape_->delimiter, cells_)) joinLines(*line, file);
      readRow();
    }
    if (footer_)
      facts.notices.push_back(
          concat("the text from line ", footer_->first, " on is no row of numbers, and was left out"));
    if (missing_ > 0) facts.notices.push_back(concat(missing_, " cells are empty, and were read as NaN"));
    return std::move(values_);
  }

 private:
  void joinLines(std::string_view first, Input& file) {
    constexpr int mostLines = 1000;
    joined_ = first;
    for (int lines = 1; !splitCells(joined_, shape_->delimiter, cells_); ++lines) {
      const std::optional<std::string_view> next = file.takeLine();
      if (!next || lines == mostLines) throw Error(concat("line ", lineNumber_, " opens a quote that is not closed"));
      joined_.append(" ").append(*next);
    }
  }

  bool isText() const {
    return std::ranges::none_of(wanted_,
                                [&](std::size_t column) { return column < cells_.size() && isNumber(cells_[column]); });
  }

  void readRow() {
    const std::size_t start = values_.size();
    const std::optional<std::string> problem = addCells();
    if (!problem && footer_) throw Error(concat("line ", footer_->first, footer_->second));
    if (!problem) return;
    values_.resize(start);
    // Files that were joined repeat their header.
    if (shape_->hasHeader && std::ranges::all_of(wanted_, [&](std::size_t column) {
          return column < cells_.size() && cells_[column] == shape_->names[column];
        }))
      return;
    const bool isRemark = isText() && (wanted_.size() > 1 || std::ranges::none_of(cells_, isNumber));
    if (!isRemark) throw Error(concat("line ", lineNumber_, *problem));
    if (!footer_) footer_.emplace(lineNumber_, *problem);
  }

  /// Returns what is wrong with the row, if anything.
  std::optional<std::string> addCells() {
    const std::size_t width = shape_->names.size();
    while (cells_.size() > width && cells_.back().empty()) cells_.pop_back();
    const auto lacking = shape_->isNumeric.begin() + std::min(std::ssize(cells_), std::ssize(shape_->isNumeric));
    if (cells_.size() > width || std::find(lacking, shape_->isNumeric.end(), true) != shape_->isNumeric.end() ||
        cells_.size() <= std::ranges::max(wanted_))
      return concat(" has ", cells_.size(), " cells where the other rows have ", width,
                    cells_.size() < width ? "; is the file truncated?" : "");
    std::size_t missing = 0;
    for (const std::size_t column : wanted_) {
      const std::string_view cell = cells_[column];
      const std::optional<double> number = numbers_->read(cell);
      if (!number && !isMissing(cell)) {
        return concat(
            " holds ", inQuotes(cell), " in column ", inQuotes(shape_->names[column]),
            isNumber(cell)
                ? ", which is ambiguous beside the decimal marks of other cells; the field decimalMark decides"
                : ", which is no number");
      }
      missing += number ? 0 : 1;
      values_.push_back(number.value_or(std::nan("")));
    }
    if (missing == wanted_.size() && std::ranges::none_of(cells_, isNumber) && !std::ranges::all_of(cells_, isMissing))
      return " holds no number";
    missing_ += missing;
    return std::nullopt;
  }

  const TableShape* shape_;
  Group wanted_;
  NumberReader* numbers_;
  Cells cells_;
  std::string joined_;
  std::vector<double> values_;
  std::size_t lineNumber_ = 0;
  std::size_t missing_ = 0;
  /// The first line of text among the rows, which is an error if a row follows it.
  std::optional<std::pair<std::size_t, std::string>> footer_;
};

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
  reading.facts.arrayNames = columns.arrayNames();
  for (std::size_t column = 0; column < shape.names.size(); ++column) {
    if (std::ranges::find(numeric, column) == numeric.end()) std::erase(reading.facts.arrayNames, shape.names[column]);
  }
  reading.facts.arrayNames.emplace_back("table");
  return columns;
}

}  // namespace

bool startsAsTable(std::string_view start) try {
  if (start.find('\0') != std::string_view::npos) return false;
  if (start.starts_with("\xef\xbb\xbf")) start.remove_prefix(3);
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

  NumberReader numbers(reading.options.decimalMark, shape.delimiter);
  for (const Group& teachers : {wanted, numericColumnsOf(shape)}) {
    forEachSampleRow(lines, shape, [&](const Cells& cells) {
      for (const std::size_t column : teachers) numbers.learn(cells[column]);
    });
  }
  const std::vector<double> values = RowReader(shape, wanted, numbers).readAll(*file, reading.facts);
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
