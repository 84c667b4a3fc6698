#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "inventor_cuda/formats/Source.h"

/// The cells of a table in text, as spreadsheets and instruments write them.
namespace inventor_cuda {

/// Cells lose the blanks and quotes around them. A `delimiter` of ' ' means any run of blanks. Returns false if a quote
/// is left open, as where a cell goes on in the next line.
bool splitCells(std::string_view line, char delimiter, std::vector<std::string_view>& cells);

/// True for "3.5 m" and "x=2", but not for a label such as "P1" or "12A", or for a date.
bool holdsNumberWithText(std::string_view cell);

/// Whether the text starts with what a spreadsheet writes for a failed formula, such as #DIV/0!.
bool startsWithFormulaError(std::string_view text);

/// Empty, a failed formula, or one of the usual words for no value.
bool isMissing(std::string_view cell);

/// The number, if the cell is one with this decimal mark. The other mark, spaces or apostrophes may group thousands.
std::optional<double> numberIn(std::string_view cell, DecimalMark mark);

inline bool isNumber(std::string_view cell) {
  return numberIn(cell, DecimalMark::POINT) || numberIn(cell, DecimalMark::COMMA);
}

}  // namespace inventor_cuda
