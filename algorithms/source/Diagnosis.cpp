#include "algorithms/source/Diagnosis.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <vector>

#include "algorithms/source/Wrapping.h"
#include "interop/Text.h"

namespace inventor_cuda::algorithms::source {
namespace {

std::vector<std::string> linesOf(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// As in "file:3:", "file(3)" and "at line 3 of file". 0 if the message names none.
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
  // A mistake that shows inside one of our templates has the user's line before it in g++'s log, and else after it.
  int line = userLineIn(*first);
  for (auto other = messages.begin(); line == 0 && other != messages.end(); ++other) line = userLineIn(*other);
  const std::vector<std::string> lines = linesOf(text);
  if (line <= 0 || lines.empty()) return std::nullopt;

  // What is left open shows only in our text after the user's.
  line = std::min(line, static_cast<int>(lines.size()));
  while (line > 1 && lines[line - 1].find_first_not_of(" \t\r") == std::string::npos) --line;
  const std::string& code = lines[line - 1];
  const std::size_t start = std::min(code.find_first_not_of(" \t"), code.size());
  return SourceError(line,
                     concat(first->substr(first->find(mark) + mark.size()), "\n    ",
                            code.substr(start, std::min<std::size_t>(code.find_last_not_of(" \r") + 1 - start, 200))));
}

}  // namespace inventor_cuda::algorithms::source
