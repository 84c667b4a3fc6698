#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "interop/Text.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/points/Cells.h"
#include "inventor_cuda/formats/points/Columns.h"
#include "inventor_cuda/formats/points/TableShape.h"

namespace inventor_cuda {

/// Reads numbers with the decimal mark that the file's cells reveal. A cell such as "1,234" is ambiguous.
class NumberReader {
  using enum DecimalMark;

 public:
  NumberReader(DecimalMark given, char delimiter) : mark_(given), guessesComma_(delimiter != ',') {}

  /// Learns the mark from a cell that is a valid number with only one of the two marks.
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

  /// A guessed point needs no notice, unless semicolons hint at a country where the point groups thousands.
  void noteGuess(char delimiter, FileFacts& facts) const {
    if (mark_ != AUTO || guess_ == AUTO || (guessedCell_.find('.') != std::string::npos && delimiter != ';')) return;
    facts.notices.push_back(
        fmt::format("numbers such as {} are ambiguous, and that one was read as {}; the field decimalMark decides",
                    inQuotes(guessedCell_), exactText(numberIn(guessedCell_, guess_).value_or(0))));
  }

 private:
  DecimalMark mark_;
  bool guessesComma_;
  DecimalMark guess_ = AUTO;
  std::string guessedCell_;
};

/// The wanted cells of all rows, row by row. `file` is at its start.
std::vector<double> readRows(Input& file, const TableShape& shape, const Columns::Group& wanted, NumberReader& numbers,
                             FileFacts& facts);

}  // namespace inventor_cuda
