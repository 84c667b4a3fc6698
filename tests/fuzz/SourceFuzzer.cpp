// An input is a kernel's source, a compiler's log and the entry's name, between NULs. Nothing is compiled.
#include <algorithm>

#include "algorithms/source/Diagnosis.h"
#include "algorithms/source/Wrapping.h"
#include "tests/fuzz/Fuzzer.h"

using namespace inventor_cuda;
using namespace inventor_cuda::algorithms::source;
using namespace test;

namespace {

void checkLine(const SourceError& error, const std::string& text) {
  require(error.line() >= 1 && error.line() <= 1 + std::ranges::count(text, '\n'),
          "an error's line is not in the text");
}

void wrap(Signature signature) try {
  const Outline outline = outlineOf(signature.text);
  require(std::ranges::count(outline.text, '\n') == std::ranges::count(signature.text, '\n'), "lines have moved");
  for (const bool isChecked : {false, true}) {
    signature.isChecked = isChecked;
    (outline.functions.empty() ? wrapBody : wrapFunction)(signature, outline);
  }
} catch (const SourceError& error) {
  checkLine(error, signature.text);
} catch (const EntryError&) {
  return;
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::vector<std::string_view> parts = partsOf(textOf(data, size), {"\0", 1});
  parts.resize(3);
  const Signature signature{.text = std::string(parts[0]),
                            .entry = std::string(parts[2]),
                            .result = {"out"},
                            .inputs = {{"A"}, {"B", ElementType::UINT8, 3, false}, {"C", ElementType::COMPLEX_FLOAT}},
                            .numbers = {{"Gain", "float"}, {"Shift", "int", 3}}};
  wrap(signature);
  if (const std::optional<SourceError> error = firstErrorIn(std::string(parts[1]), signature.text)) {
    checkLine(*error, signature.text);
    checkLine(withRemedy(*error, signature), signature.text);
  }
  return 0;
}
