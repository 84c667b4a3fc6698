#include <fmt/format.h>

#include <array>
#include <charconv>
#include <iomanip>
#include <sstream>

#include "algorithms/core/Elements.h"
#include "interop/Text.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/points/Table.h"
#include "inventor_cuda/formats/points/TableShape.h"

namespace inventor_cuda {
namespace {

std::string cellOf(std::string name) {
  if (startsAsFormula(name)) name = fmt::format("'{}", name);
  if (name.find_first_of(",;\"\r\n\t| #") == std::string::npos) return name;
  return (std::ostringstream() << std::quoted(name, '"', '"')).str();
}

/// With the fewest digits that give the number back.
std::string cellOf(double number, ElementType type) {
  std::array<char, 32> text{};
  char* const end = text.data() + text.size();
  if (std::abs(number) < 1e15 && number == std::floor(number)) return std::to_string(static_cast<std::int64_t>(number));
  if (type == ElementType::FLOAT && !std::isnan(number))
    return {text.data(), std::to_chars(text.data(), end, static_cast<float>(number)).ptr};
  return std::isnan(number) ? "nan" : exactText(number);
}

}  // namespace

void writeCsv(OutputFile& file, const ConstArrayView& array) {
  const Layout layout = array.layout.asImage();
  const Description& said = layout.description;
  const bool isTable = said.meaning == Meaning::TABLE;
  const bool isList = !isTable && layout.dimensions[1] == 1 && layout.dimensions[2] == 1;
  if (isComplex(layout.type) || (!isList && (layout.components > 1 || layout.dimensions[2] > 1))) {
    throw Error(fmt::format(
        "CSV holds a list of real samples, or an image of one real component, and the array is {} with {} {}",
        toText(layout.dimensions), layout.components, nameOf(layout.type)));
  }

  const std::int64_t columns = isList ? layout.components : layout.dimensions[0];
  for (std::int64_t column = 0; column < columns && (isTable || (isList && !said.names.empty())); ++column) {
    file.write(said.names.empty() ? fmt::format("column{}", column + 1) : cellOf(said.names[column]));
    file.write(column + 1 < columns ? "," : "\n");
  }
  const algorithms::ElementReader reader(array);
  for (std::int64_t index = 0; index < layout.elementCount(); ++index) {
    file.write(cellOf(reader.as<double>(index), layout.type));
    file.write((index + 1) % columns != 0 ? "," : "\n");
  }
}

}  // namespace inventor_cuda
