#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace inventor_cuda {

/// How a table in text is laid out, as its first lines show.
struct TableShape {
  /// Throws if they hold no rows of numbers.
  explicit TableShape(const std::vector<std::string_view>& lines);

  /// Whether a comment line looks like a row, as when a row's label starts with #.
  bool isRowInComment(std::string_view line) const;

  char delimiter = ',';
  /// The lines above the first row: titles, the header, units.
  std::size_t preambleLines = 0;
  /// One for each column. Without a header they are "1", "2" and so on.
  std::vector<std::string> names;
  bool hasHeader = false;
  std::vector<bool> isNumeric;
  std::ptrdiff_t numericCount = 0;
  /// The count of columns up to the last numeric one. A row may lack the others.
  std::size_t filledWidth = 0;
  /// A lone number above the rows, which in PTS and XYZ files is their count.
  std::optional<std::size_t> promisedRows;
  /// The number of a line above the rows that starts as a row would.
  std::optional<std::size_t> doubtfulTitle;

 private:
  void nameColumns(const std::vector<std::string_view>& lines, std::optional<std::size_t> header, std::size_t width);
};

/// A spreadsheet would run such a name, unless an apostrophe comes before it.
inline bool startsAsFormula(std::string_view name) { return name.find_first_of("=+-@\t\r") == 0; }

/// A header cell in UTF-8, without that apostrophe, and with each pair of quotes reduced to one.
std::string nameIn(std::string_view cell);

/// Whether a line is empty, has only delimiters, or is a comment.
bool holdsNoCells(std::string_view line);

/// The whole lines among the first bytes of a file.
std::vector<std::string_view> linesOf(std::string_view start, bool isWholeFile);

}  // namespace inventor_cuda
