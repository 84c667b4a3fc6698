#include "inventor_cuda/formats/points/Cells.h"

#include <algorithm>
#include <array>

#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/Words.h"

namespace inventor_cuda {
namespace {

constexpr std::size_t none = std::string_view::npos;

/// Two quotes in a row stand for one.
std::size_t closingQuote(std::string_view line, std::size_t opening) {
  std::size_t quote = line.find('"', opening + 1);
  while (quote != none && quote + 1 < line.size() && line[quote + 1] == '"') quote = line.find('"', quote + 2);
  return quote;
}

/// With the typographic minus, no-break spaces and apostrophes as their plain forms.
std::string plainForm(std::string_view cell) {
  constexpr std::array<std::pair<std::string_view, char>, 6> forms{{{"\xe2\x88\x92", '-'},
                                                                    {"\xe2\x80\x93", '-'},
                                                                    {"\xe2\x80\xaf", ' '},
                                                                    {"\xe2\x80\x89", ' '},
                                                                    {"\xe2\x80\x99", '\''},
                                                                    {"\xc2\xa0", ' '}}};
  const bool isAscii = std::ranges::all_of(cell, [](unsigned char letter) { return letter < 0x80; });
  const std::string decoded = isAscii ? "" : toUtf8(cell);
  if (!isAscii) cell = decoded;
  std::string plain;
  while (!cell.empty()) {
    const auto* form = std::ranges::find_if(forms, [&](const auto& known) { return cell.starts_with(known.first); });
    plain += form == forms.end() ? cell.front() : form->second;
    cell.remove_prefix(form == forms.end() ? 1 : form->first.size());
  }
  return std::string(trimmed(plain));
}

/// Programs print a point as "(1, 2, 3)" or "[1 2 3],".
std::string_view withoutBrackets(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" \t");
  if (first == none || (line[first] != '(' && line[first] != '[')) return line;
  std::string_view inside = line.substr(0, line.find_last_not_of(")], \t\r") + 1);
  inside.remove_prefix(std::min(inside.find_first_not_of("([ \t"), inside.size()));
  const bool isClosed = line.find_first_of(")]") != none && inside.find_first_of("()[]") == none;
  return isClosed ? inside : line;
}

/// Removes the marks between groups of three digits from the whole part. Returns false if one stands elsewhere.
bool ungroup(std::string& text, char groupMark) {
  const std::size_t first = std::min(text.find_first_not_of("+-"), text.size());
  const std::string marks{groupMark, ' ', '\''};
  const std::size_t mark = text.find_first_of(marks);
  if (mark == none) return true;
  if (mark <= first || mark > first + 3 || text[first] == '0' || !std::all_of(&text[first], &text[mark], isDigit))
    return false;
  const char used = text[mark];
  for (std::size_t at = mark; at < text.size() && text[at] == used; at += 3) {
    text.erase(at, 1);
    if (std::min(text.find_first_not_of("0123456789", at), text.size()) != at + 3) return false;
  }
  return text.find_first_of(marks) == none && text.find_first_of("eEdD") == none;
}

}  // namespace

bool splitCells(std::string_view line, char delimiter, std::vector<std::string_view>& cells) {
  cells.clear();
  const bool splitsAtBlanks = delimiter == ' ';
  line = withoutBrackets(line);
  // A list of points may have a comma or a semicolon after each.
  if (const std::string_view whole = trimmed(line);
      isBlank(delimiter) && (whole.ends_with(',') || whole.ends_with(';')))
    line = line.substr(0, line.find_last_of(",;"));
  const auto isDelimiter = [&](char letter) { return splitsAtBlanks ? isBlank(letter) : letter == delimiter; };
  for (std::size_t start = 0;;) {
    while (start < line.size() && isBlank(line[start]) && (splitsAtBlanks || line[start] != delimiter)) ++start;
    if (splitsAtBlanks && start == line.size()) return true;
    const bool isQuoted = start < line.size() && line[start] == '"';
    const std::size_t quoteEnd = isQuoted ? closingQuote(line, start) : start;
    if (quoteEnd == none) return false;
    const auto end =
        static_cast<std::size_t>(std::find_if(line.begin() + quoteEnd, line.end(), isDelimiter) - line.begin());
    std::string_view cell = trimmed(line.substr(start, end - start));
    if (isQuoted && cell.size() == quoteEnd - start + 1) cell = trimmed(cell.substr(1, cell.size() - 2));
    cells.push_back(cell);
    if (end == line.size()) return true;
    start = end + 1;
  }
}

bool holdsNumberWithText(std::string_view cell) {
  const std::size_t end = cell.find_last_of("0123456789") + 1;
  const std::size_t start = cell.substr(0, end).find_last_of("=:([{<$") + 1;
  const std::string_view number = trimmed(cell.substr(start, end - start));
  return isNumber(number) && !isNumber(cell) && std::ranges::none_of(cell.substr(0, start), isDigit) &&
         (start > 0 || number.find_first_of(".,") != none ||
          (end < cell.size() && metersIn(measureNamed(trimmed(cell.substr(end))).unit) >= 1e-9));
}

bool startsWithFormulaError(std::string_view text) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"};
  return text.starts_with('#') && std::ranges::any_of(errors, [&](auto error) { return text.starts_with(error); });
}

bool isMissing(std::string_view cell) {
  constexpr std::array<std::string_view, 7> words{"", "na", "n/a", "null", "none", "-", "--"};
  return startsWithFormulaError(cell) || (cell.size() <= 4 && std::ranges::find(words, lowerCase(cell)) != words.end());
}

std::optional<double> numberIn(std::string_view cell, DecimalMark mark) {
  const bool hasComma = mark == DecimalMark::COMMA;
  if (const std::optional<double> plain = parseExactly<double>(cell); plain && (!hasComma || cell.find('.') == none))
    return plain;
  constexpr std::size_t longest = 400;
  if (cell.size() > longest || std::ranges::none_of(cell, isDigit)) return std::nullopt;
  std::string text = plainForm(cell);
  return ungroup(text, hasComma ? '.' : ',') ? parseReal(text) : std::nullopt;
}

}  // namespace inventor_cuda
