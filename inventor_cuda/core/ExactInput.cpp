#include "inventor_cuda/core/ExactInput.h"

#include <Inventor/errors/SoReadError.h>
#include <fmt/format.h>

#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>

#include "inventor_cuda/formats/io/Words.h"

namespace inventor_cuda {
namespace {

constexpr std::size_t none = std::string::npos;

bool continuesInteger(const std::string& start, char letter) {
  if (isDigit(letter)) return true;
  if (letter == '+' || letter == '-') return start.empty();
  if (start.find('x') != none) return std::string_view("abcdefABCDEF").find(letter) != none;
  return letter == 'x' && (start == "0" || start == "-0" || start == "+0");
}

bool continuesReal(const std::string& start, char letter) {
  if (isDigit(letter)) return true;
  if (letter == '+' || letter == '-') return start.empty() || start.back() == 'e' || start.back() == 'E';
  if (letter == '.') return start.find_first_of(".eE") == none;
  return (letter == 'e' || letter == 'E') && !start.empty() && start.find_first_of("eE") == none;
}

/// Hexadecimal digits are a pattern of bits, which may set the sign bit.
template <class Integer>
std::optional<Integer> integerIn(const std::string& word) {
  const std::size_t mark = word.find('x');
  if (mark == none) return parseExactly<Integer>(word);
  std::make_unsigned_t<Integer> bits = 0;
  if (std::from_chars(&word[mark + 1], word.data() + word.size(), bits, 16).ec != std::errc{}) return std::nullopt;
  return static_cast<Integer>(word[0] == '-' ? 0 - bits : bits);
}

/// A number that is too small for the type becomes 0.
template <class Real>
std::optional<Real> realIn(const std::string& word) {
  if (const std::optional<Real> real = parseExactly<Real>(word)) return real;
  const std::optional<long double> wide = parseExactly<long double>(word);
  return wide && std::abs(*wide) < 1 ? std::optional(static_cast<Real>(*wide)) : std::nullopt;
}

}  // namespace

template <class Number>
bool readNumber(SoInput& in, Number& number) {
  constexpr bool isWhole = std::is_integral_v<Number>;
  std::string word;
  char letter = 0;
  // At the end of an included file, read() would go on in the file around it.
  for (bool hasLetter = !in.SoInput::eof() && in.SoInput::read(letter, TRUE); hasLetter;
       hasLetter = in.SoInput::get(letter)) {
    if (!(isWhole ? continuesInteger(word, letter) : continuesReal(word, letter))) {
      in.putBack(letter);
      break;
    }
    word += letter;
  }

  std::optional<Number> found;
  if constexpr (isWhole) {
    found = integerIn<Number>(word);
  } else {
    found = realIn<Number>(word);
  }
  number = found.value_or(number);
  if (!found && !word.empty() && std::isxdigit(static_cast<unsigned char>(word.back())) != 0) {
    using Limits = std::numeric_limits<Number>;
    SoReadError::post(
        &in, "%s",
        fmt::format("{} is no number from {} to {}", inQuotes(word), +Limits::lowest(), +Limits::max()).c_str());
  }
  return found.has_value();
}

template bool readNumber(SoInput&, std::int8_t&);
template bool readNumber(SoInput&, std::uint8_t&);
template bool readNumber(SoInput&, short&);
template bool readNumber(SoInput&, unsigned short&);
template bool readNumber(SoInput&, int&);
template bool readNumber(SoInput&, unsigned&);
template bool readNumber(SoInput&, float&);
template bool readNumber(SoInput&, double&);

}  // namespace inventor_cuda
