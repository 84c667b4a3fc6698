#include "algorithms/source/Diagnosis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <vector>

#include "algorithms/source/Tokens.h"
#include "algorithms/source/Wrapping.h"

namespace inventor_cuda::algorithms::source {
namespace {

std::vector<std::string> linesOf(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// The user's line in a message such as "file:3:", "file(3)" or "at line 3 of file". 0 if the message names none.
int userLineIn(const std::string& message) {
  const std::string_view file = userFile;
  if (message.starts_with(file) && message.size() > file.size()) return std::atoi(&message[file.size() + 1]);
  const std::size_t place = message.rfind("at line ");
  return place != std::string::npos && message.find(file, place) != std::string::npos ? std::atoi(&message[place + 8])
                                                                                      : 0;
}

}  // namespace

std::optional<SourceError> firstErrorIn(const std::string& log, const std::string& text) {
  const std::vector<std::string> messages = linesOf(log);
  const std::string mark = "error: ";
  const auto first = std::ranges::find_if(messages, [&](const std::string& message) {
    return message.find(' ' + mark) != std::string::npos && !message.starts_with(' ');
  });
  if (first == messages.end()) return std::nullopt;
  // For an error inside one of our templates, g++ logs the user's line before the error, and other compilers after it.
  int line = userLineIn(*first);
  for (auto other = messages.begin(); line == 0 && other != messages.end(); ++other) line = userLineIn(*other);
  const std::vector<std::string> lines = linesOf(text);
  if (line <= 0 || lines.empty()) return std::nullopt;

  // An unclosed bracket is reported only in our text, after the user's last line.
  line = std::min(line, static_cast<int>(lines.size()));
  while (line > 1 && lines[line - 1].find_first_not_of(" \t\r") == std::string::npos) --line;
  const std::string& code = lines[line - 1];
  const std::size_t start = std::min(code.find_first_not_of(" \t"), code.size());
  return SourceError(
      line, fmt::format("{}\n    {}", first->substr(first->find(mark) + mark.size()),
                        code.substr(start, std::min<std::size_t>(code.find_last_not_of(" \r") + 1 - start, 200))));
}

SourceError withRemedy(const SourceError& error, const Signature& signature) {
  std::vector<Token> open;
  for (const Token token : tokensOf(signature.text)) {
    if (token == "{") open.push_back(token);
    if (token == "}" && open.empty()) return {lineOf(token, signature.text), "this } closes nothing"};
    if (token == "}") open.pop_back();
  }
  if (!open.empty()) return {lineOf(open.back(), signature.text), "this { is not closed"};

  std::string cause = error.what();
  for (std::size_t place = 0; (place = cause.find("ivc_array_")) != std::string::npos;) cause.erase(place, 10);
  const auto mentions = [&](std::initializer_list<const char*> parts) {
    return std::ranges::any_of(parts, [&](const char* part) { return cause.find(part) != std::string::npos; });
  };
  if (mentions({"function-definition", "function definition", "__device__"})) {
    cause += "\nIn a body, a function of your own is a lambda: auto twice = [](float a) { return 2 * a; };";
  } else if (mentions({"out =", "out[", "    return "}) &&
             mentions({"operator", "conver", "subscript", "pointer-to", "void"})) {
    cause += fmt::format("\nThe body sets out, which is one {}; the fields type and components choose that.",
                         valueTypeOf(signature.result));
  } else if (mentions({"not declared", "undeclared", "is undefined"})) {
    cause += "\nAn input or a parameter is declared in the fields line, and starts with a capital letter.";
  }
  return {error.line(), cause};
}

}  // namespace inventor_cuda::algorithms::source
