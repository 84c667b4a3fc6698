#include "inventor_cuda/formats/points/TableRows.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace inventor_cuda {
namespace {

using Group = Columns::Group;
using Cells = std::vector<std::string_view>;

bool labelsSummary(std::string_view cell) {
  constexpr std::array labels{"total", "totals", "grand total", "sum", "mean", "average"};
  return !cell.empty() && !isDigit(cell.front()) && std::ranges::count(labels, lowerCase(cell)) > 0;
}

/// A line costs time by its own length only, since a file may have one very wide row and many short ones.
class RowReader {
 public:
  RowReader(const TableShape& shape, Group wanted, NumberReader& numbers)
      : shape_(&shape),
        wanted_(std::move(wanted)),
        numbers_(&numbers),
        isWanted_(std::ranges::max(wanted_) + 1),
        promisedRows_(shape.promisedRows.value_or(0)) {
    for (const std::size_t column : wanted_) isWanted_[column] = true;
  }

  std::vector<double> readAll(Input& file, FileFacts& facts) {
    std::size_t rowsInComments = 0;
    while (const std::optional<std::string_view> line = file.takeLine()) {
      lineNumber_ = file.linesTaken();
      if (holdsNoCells(*line)) {
        rowsInComments += shape_->isRowInComment(*line) ? 1 : 0;
      } else if (lineNumber_ > shape_->preambleLines) {
        if (!splitCells(*line, shape_->delimiter, cells_)) joinLines(*line, file);
        if (!takesCount()) readRow();
      }
    }
    if (promisedRows_ > values_.size() / wanted_.size())
      throw Error(fmt::format("the file is truncated: it counts {} points, and has {}", promisedRows_,
                              values_.size() / wanted_.size()));
    if (shape_->doubtfulTitle)
      facts.notices.push_back(
          fmt::format("line {} starts with a number, and was read as a heading", *shape_->doubtfulTitle));
    if (rowsInComments > 0)
      facts.notices.push_back(
          fmt::format("{} rows start with #, % or //, and were left out as comments", rowsInComments));
    if (summary_) {
      values_.resize(summary_->second);
      facts.notices.push_back(fmt::format("the summary from line {} on was left out", summary_->first));
    }
    if (footer_)
      facts.notices.push_back(
          fmt::format("the text from line {} on is no row of numbers, and was left out", footer_->first));
    if (missing_ > 0) facts.notices.push_back(fmt::format("{} cells are empty, and were read as NaN", missing_));
    return std::move(values_);
  }

 private:
  /// In a file of several scans, each scan starts with its count of points.
  bool takesCount() {
    const bool isDue = promisedRows_ > 0 && promisedRows_ == values_.size() / wanted_.size() && shape_->filledWidth > 1;
    const std::optional<std::uint32_t> count =
        isDue && cells_.size() == 1 ? parseExactly<std::uint32_t>(cells_[0]) : std::nullopt;
    promisedRows_ += count.value_or(0);
    return count.has_value();
  }

  void joinLines(std::string_view first, Input& file) {
    constexpr int mostLines = 1000;
    joined_ = first;
    for (int lines = 1;; ++lines) {
      const std::optional<std::string_view> next = file.takeLine();
      if (!next || lines == mostLines)
        throw Error(fmt::format("line {} opens a quote that is not closed", lineNumber_));
      joined_.append(" ").append(*next);
      // The line starts within the quote.
      if (splitCells(std::string("\" ").append(*next), shape_->delimiter, cells_)) break;
    }
    splitCells(joined_, shape_->delimiter, cells_);
  }

  bool isText() const {
    for (std::size_t column = 0; column < std::min(cells_.size(), isWanted_.size()); ++column) {
      if (isWanted_[column] && isNumber(cells_[column])) return false;
    }
    return true;
  }

  void readRow() {
    const std::size_t start = values_.size();
    const std::optional<std::string> problem = addCells();
    if (!problem && footer_) throw Error(fmt::format("line {}{}", footer_->first, footer_->second));
    const bool isSummary = start > 0 && labelsSummary(cells_[0]);
    if (!problem && !isSummary) summary_.reset();
    if (!problem && isSummary && !summary_) summary_.emplace(lineNumber_, start);
    if (!problem) return;
    values_.resize(start);
    // Files that were joined repeat their header.
    if (shape_->hasHeader && std::ranges::all_of(wanted_, [&](std::size_t column) {
          return column < cells_.size() && nameIn(cells_[column]) == shape_->names[column];
        }))
      return;
    const bool isRemark = isSummary || (isText() && (wanted_.size() > 1 || std::ranges::none_of(cells_, isNumber)));
    if (!isRemark) throw Error(fmt::format("line {}{}", lineNumber_, *problem));
    if (!footer_) footer_.emplace(lineNumber_, *problem);
  }

  /// Returns what is wrong with the row, if anything.
  std::optional<std::string> addCells() {
    const std::size_t width = shape_->names.size();
    while (cells_.size() > width && cells_.back().empty()) cells_.pop_back();
    if (cells_.size() > width || cells_.size() < std::max(shape_->filledWidth, isWanted_.size()))
      return fmt::format(" has {} cells where the other rows have {}{}", cells_.size(), width,
                         cells_.size() < width ? "; is the file truncated?" : "");
    std::size_t missing = 0;
    for (const std::size_t column : wanted_) {
      const std::string_view cell = cells_[column];
      const std::optional<double> number = numbers_->read(cell);
      if (!number && !isMissing(cell)) {
        return fmt::format(
            " holds {} in column {}{}", inQuotes(cell), inQuotes(shape_->names[column]),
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
  std::vector<bool> isWanted_;  ///< Ends at the last wanted column.
  std::size_t promisedRows_;
  Cells cells_;
  std::string joined_;
  std::vector<double> values_;
  std::size_t lineNumber_ = 0;
  std::size_t missing_ = 0;
  /// The first line of text among the rows, which is an error if a row follows it.
  std::optional<std::pair<std::size_t, std::string>> footer_;
  /// The line, and the place in the values, from which all rows have labels such as "Total".
  std::optional<std::pair<std::size_t, std::size_t>> summary_;
};

}  // namespace

std::vector<double> readRows(Input& file, const TableShape& shape, const Group& wanted, NumberReader& numbers,
                             FileFacts& facts) {
  return RowReader(shape, wanted, numbers).readAll(file, facts);
}

}  // namespace inventor_cuda
