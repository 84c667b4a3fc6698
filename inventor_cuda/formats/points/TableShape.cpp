#include "inventor_cuda/formats/points/TableShape.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/Input.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/points/Cells.h"
#include "inventor_cuda/formats/points/Columns.h"

namespace inventor_cuda {
namespace {

using Lines = std::span<const std::string_view>;
using Cells = std::vector<std::string_view>;

bool isComment(std::string_view line) {
  line = trimmed(line);
  return (line.starts_with('#') && !startsWithFormulaError(line)) || line.starts_with("//") || line.starts_with('%');
}

/// Without the empty cells at its end. A header may be written as a comment.
Cells cellsOf(std::string_view line, char delimiter) {
  Cells cells;
  const bool hadMark = isComment(line);
  if (hadMark) line.remove_prefix(std::min(line.find_first_not_of("#/% \t"), line.size()));
  splitCells(line, delimiter, cells);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::ptrdiff_t numbersIn(const Cells& cells) { return std::ranges::count_if(cells, isNumber); }

struct Fit {
  char delimiter = ',';
  std::size_t width = 0;  ///< The usual count of cells in a row.
  std::ptrdiff_t score = 0;
};

/// The score is the count of numbers in the rows of the commonest width.
Fit fitOf(Lines lines, char delimiter) {
  std::map<std::size_t, std::ptrdiff_t> numbersByWidth;
  Cells cells;
  for (const std::string_view line : lines) {
    if (holdsNoCells(line)) continue;
    splitCells(line, delimiter, cells);
    // What stands between commas is no number if it has blanks, as in "1,5 200,5".
    if (delimiter == ',')
      std::ranges::replace_if(
          cells,
          [](auto cell) {
            return std::ranges::any_of(cell, isBlank) && cell.find(',') == cell.npos && cell.find('.') == cell.npos;
          },
          "text");
    numbersByWidth[cells.size()] += numbersIn(cells);
  }
  Fit fit{delimiter};
  for (const auto& [width, numbers] : numbersByWidth) {
    if (numbers >= fit.score) fit = {delimiter, width, numbers};
  }
  return fit;
}

/// The earlier delimiter wins a tie. A semicolon in most rows wins even where commas would give more numbers.
Fit bestFit(Lines lines) {
  const auto rows = std::ranges::count_if(lines, [](auto line) { return !holdsNoCells(line); });
  Fit best;
  for (const char delimiter : {';', '\t', '|', ' ', ','}) {
    const Fit fit = fitOf(lines, delimiter);
    if (delimiter == ';' && fit.width > 1 && fit.score >= rows) return fit;
    if (fit.score > best.score) best = fit;
  }
  return best;
}

bool namesPoints(const Cells& cells) { return Columns({cells.begin(), cells.end()}).has("vertices"); }

bool countsFromZero(std::span<const std::string_view> cells) {
  std::size_t next = 0;
  return cells.size() > 1 && std::ranges::all_of(cells, [&](auto cell) { return cell == std::to_string(next++); });
}

/// For columns without names, pandas writes their numbers as the header, after an empty cell for its index.
bool countsColumns(const Cells& cells) {
  return !cells.empty() && cells[0].empty() && countsFromZero(std::span(cells).subspan(1));
}

/// Without the index, such a header differs from a row only by having no decimal marks.
bool startsWithCountedColumns(Lines lines, char delimiter) {
  return lines.size() > 1 && countsFromZero(cellsOf(lines[0], delimiter)) &&
         std::ranges::all_of(cellsOf(lines[1], delimiter),
                             [](auto cell) { return cell.find_first_of(".,") != cell.npos; });
}

/// A row of units may have dashes, but not words such as NA.
bool holdsOnlyMissingValues(const Cells& cells) {
  return std::ranges::all_of(cells, isMissing) &&
         std::ranges::any_of(cells, [](auto cell) { return cell.size() > 1 && cell != "--"; });
}

std::vector<bool> numericColumnsOf(Lines lines, const Fit& fit) {
  std::vector<std::ptrdiff_t> numbers(fit.width);
  std::vector<std::ptrdiff_t> texts(fit.width);
  Cells cells;
  for (const std::string_view line : lines) {
    splitCells(line, fit.delimiter, cells);
    if (holdsNoCells(line) || cells.size() != fit.width || numbersIn(cells) == 0) continue;
    for (std::size_t column = 0; column < fit.width; ++column) {
      if (!isMissing(cells[column])) ++(isNumber(cells[column]) ? numbers : texts)[column];
    }
  }
  std::vector<bool> isNumeric(fit.width);
  for (std::size_t column = 0; column < fit.width; ++column)
    isNumeric[column] = numbers[column] > 0 && numbers[column] >= texts[column];
  return isNumeric;
}

/// A row with a bad or a lacking cell counts too, so that it is reported and not taken for a title.
bool isRow(std::string_view line, const TableShape& shape) {
  if (holdsNoCells(line)) return false;
  const std::vector<bool>& isNumeric = shape.isNumeric;
  const Cells cells = cellsOf(line, shape.delimiter);
  std::ptrdiff_t inPlace = 0;
  for (std::size_t column = 0; column < std::min(cells.size(), isNumeric.size()); ++column)
    inPlace += isNumeric[column] && isNumber(cells[column]) ? 1 : 0;
  const bool hasOnlyNumbers = std::ranges::all_of(cells, [](auto cell) { return isMissing(cell) || isNumber(cell); });
  const bool isShapedAsOne = 2 * inPlace > shape.numericCount && cells.size() <= isNumeric.size();
  return !countsColumns(cells) && (isShapedAsOne || (hasOnlyNumbers && cells.size() > 1 && numbersIn(cells) > 0));
}

/// If blanks are the delimiter, a name's unit is a cell of its own, and is dropped.
Cells namesIn(std::string_view line, char delimiter) {
  Cells names = cellsOf(line, delimiter);
  if (delimiter == ' ') std::erase_if(names, [](auto name) { return name.starts_with('(') || name.starts_with('['); });
  return names;
}

/// The last line above the rows that names x and y.
std::optional<std::size_t> findPointHeader(Lines lines, const Fit& fit, const TableShape& shape) {
  constexpr int mostRowsAbove = 8;  // A title may have lines such as "Origin 0 0 0".
  std::optional<std::size_t> header;
  int rows = 0;
  for (std::size_t index = 0; index < lines.size() && rows <= (header ? 0 : mostRowsAbove); ++index) {
    const Cells names = namesIn(lines[index], fit.delimiter);
    if (namesPoints(names) && numbersIn(names) == 0 && (names.size() <= fit.width || !isComment(lines[index]))) {
      header = index;
      rows = 0;
    } else if (isRow(lines[index], shape)) {
      if (!header && numbersIn(names) == std::ssize(names) && names.size() == fit.width) break;
      ++rows;
    }
  }
  return header;
}

/// The first of the lines of the right width just above the rows, since units come after names.
std::optional<std::size_t> findOtherHeader(Lines preamble, const TableShape& shape) {
  std::optional<std::size_t> header;
  for (std::size_t index = preamble.size(); index-- > 0;) {
    const Cells names = namesIn(preamble[index], shape.delimiter);
    const bool fits = names.size() >= shape.filledWidth && names.size() <= shape.isNumeric.size();
    if (fits && !(header && isComment(preamble[index]))) header = index;
    if (!fits && header) break;
  }
  return header;
}

/// Returns the count of lines if there is no row.
std::size_t findFirstRow(Lines lines, const Fit& fit, const TableShape& shape, std::optional<std::size_t> header) {
  const auto isPastPreamble = [&](std::string_view line) {
    if (holdsNoCells(line)) return false;
    const Cells cells = cellsOf(line, fit.delimiter);
    if (cells.size() == fit.width && holdsOnlyMissingValues(cells)) return true;
    return header ? numbersIn(cells) > (fit.width > 2 && cells.size() == 1 ? 1 : 0) : isRow(line, shape);
  };
  std::size_t index = header ? *header + 1 : 0;
  while (index < lines.size() && !isPastPreamble(lines[index])) ++index;
  return index;
}

}  // namespace

std::string nameIn(std::string_view cell) {
  std::string name = toUtf8(cell);
  for (std::size_t at = 0; (at = name.find("\"\"", at)) != std::string::npos; ++at) name.erase(at, 1);
  return name.starts_with('\'') && startsAsFormula(name.substr(1)) ? name.substr(1) : name;
}

bool holdsNoCells(std::string_view line) {
  const auto isFiller = [](char letter) {
    return isBlank(letter) || std::string_view(",;|\"\x1a").find(letter) != std::string_view::npos;
  };
  return std::ranges::all_of(line, isFiller) || isComment(line);
}

std::vector<std::string_view> linesOf(std::string_view start, bool isWholeFile) {
  constexpr std::size_t most = 2000;
  const char end = lineEndOf(start);
  std::vector<std::string_view> lines;
  while (!start.empty() && lines.size() < most) {
    const std::size_t length = std::min(start.find(end), start.size());
    if (length == start.size() && !isWholeFile) break;
    lines.push_back(start.substr(0, length));
    start.remove_prefix(std::min(length + 1, start.size()));
  }
  return lines;
}

bool TableShape::isRowInComment(std::string_view line) const {
  const Cells cells = cellsOf(line, delimiter);
  if (!isComment(line) || cells.size() < filledWidth || cells.size() > isNumeric.size() || numbersIn(cells) == 0)
    return false;
  for (std::size_t column = 0; column < filledWidth; ++column) {
    if (isNumeric[column] && !isNumber(cells[column]) && !isMissing(cells[column])) return false;
  }
  return true;
}

TableShape::TableShape(const std::vector<std::string_view>& lines) {
  const Fit fit = bestFit(lines);
  if (fit.score == 0) {
    throw Error(fmt::format("it holds no rows of numbers{}", std::ranges::any_of(lines, isComment)
                                                                 ? "; lines that start with #, % or // are comments"
                                                                 : ""));
  }
  delimiter = fit.delimiter;
  isNumeric = numericColumnsOf(lines, fit);
  numericCount = std::ranges::count(isNumeric, true);
  filledWidth = std::ranges::find(isNumeric.rbegin(), isNumeric.rend(), true).base() - isNumeric.begin();
  std::optional<std::size_t> header = findPointHeader(lines, fit, *this);
  if (!header && startsWithCountedColumns(lines, delimiter)) header = 0;
  preambleLines = findFirstRow(lines, fit, *this, header);
  if (preambleLines == lines.size()) throw Error("it holds no rows of numbers");
  const Lines preamble = Lines(lines).first(preambleLines);
  if (!header) header = findOtherHeader(preamble, *this);
  for (std::size_t index = 0; index < preamble.size(); ++index) {
    if (!promisedRows) promisedRows = parseExactly<std::size_t>(trimmed(preamble[index]));
    const Cells cells = cellsOf(preamble[index], delimiter);
    if (!isComment(preamble[index]) && cells.size() > 1 && isNumber(cells[0])) doubtfulTitle = index + 1;
  }
  nameColumns(lines, header, fit.width);
}

void TableShape::nameColumns(const std::vector<std::string_view>& lines, std::optional<std::size_t> header,
                             std::size_t width) {
  hasHeader = header.has_value();
  const Cells given = header ? namesIn(lines[*header], delimiter) : Cells{};
  for (const std::string_view cell : given) names.push_back(nameIn(cell));
  // R's write.table gives its row names no heading.
  if (hasHeader && names.size() + 1 == width && lines[preambleLines].starts_with('"')) names.insert(names.begin(), "");
  if (header && (names.size() > width || names.size() < filledWidth)) {
    throw Error(fmt::format("it is ambiguous: line {} names {} columns, and the rows have {}{}", *header + 1,
                            names.size(), width,
                            delimiter == ',' && names.size() < width
                                ? "; with decimal commas, cells need quotes, or semicolons between them"
                                : ""));
  }
  for (std::size_t column = names.size(); column < width; ++column)
    names.push_back(hasHeader ? "" : std::to_string(column + 1));
}

}  // namespace inventor_cuda
