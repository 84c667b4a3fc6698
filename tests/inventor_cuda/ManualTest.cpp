#include <cctype>

#include "tests/support/Catch.h"
#include "tests/support/TempFolder.h"

using namespace test;

namespace {

std::string withoutSpaces(std::string text) {
  std::erase_if(text, [](unsigned char letter) { return std::isspace(letter) != 0; });
  return text;
}

}  // namespace

TEST_CASE("the manual's code is that of the examples, which are compiled and run") {
  std::string examples;
  for (const auto& file : std::filesystem::directory_iterator("docs/examples")) {
    if (file.is_regular_file()) examples += withoutSpaces(readFile(file.path()));
  }
  const std::string page = readFile(GENERATE("docs/programming.md", "docs/porting.md", "docs/embedding.md"));
  const std::string opening = "```cpp\n";
  REQUIRE_THAT(page, mentions(opening));
  for (std::size_t start = page.find(opening); start != std::string::npos; start = page.find(opening, start)) {
    start += opening.size();
    const std::string code = page.substr(start, page.find("```", start) - start);
    CAPTURE(code);
    CHECK(examples.find(withoutSpaces(code)) != std::string::npos);
  }
}
