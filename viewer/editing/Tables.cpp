#include "editing/Tables.h"

#include <Inventor/errors/SoDebugError.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaConvert.h>
#include <inventor_cuda/SoCudaNoise.h>
#include <inventor_cuda/SoCudaRegions.h>
#include <inventor_cuda/SoCudaResample.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/Messages.h>
#include <inventor_cuda/toolkit/views/Layouts.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "Toolkit.h"
#include "editing/Arrays.h"

namespace viewer {
namespace {

using inventor_cuda::Layout;

/// Empty if it fails.
std::vector<double> numbersOf(SoCudaNode& array, std::int64_t count) {
  const Ref<SoCudaConvert> exact(new SoCudaConvert);
  exact->input = &array;
  exact->type = SoCudaNode::DOUBLE;
  std::vector<double> numbers(count);
  return count > 0 && exact->copyToHost(numbers.data(), numbers.size() * sizeof(double)) ? numbers
                                                                                         : std::vector<double>();
}

std::string unitOfColumn(const std::string& name, const Layout& labels, const std::string& valueUnit) {
  static const std::set<std::string> lengths{"diameter", "major", "middle", "minor"};
  static const std::set<std::string> values{"sum", "mean", "minimum", "maximum", "stddev"};
  const inventor_cuda::World& world = labels.description.world;
  if (name.starts_with("centroid")) return symbolOf(world.axisUnits.at(name.back() - 'X'));
  if (values.contains(name)) return valueUnit;
  std::string length = symbolOf(world.lengthUnit());
  if (length.empty() || lengths.contains(name)) return length;
  if (name == "volume") return length + (isVolume(labels) ? "³" : "²");
  return name == "surface" ? length + (isVolume(labels) ? "²" : "") : "";
}

/// A row of samples from one place to another.
SoCudaNode* gridBetween(const SbVec3d& start, const SbVec3d& step, int count, inventor_cuda::Unit unit) {
  const int nearest = std::ranges::max({0, 1, 2}, {}, [&](int axis) { return std::abs(step[axis]); });
  std::array<double, 16> matrix{step[0], step[1], step[2], 0, 0, 0, 0, 0, 0, 0, 0, 0, start[0], start[1], start[2], 1};
  matrix[4 + (nearest + 1) % 3] = matrix[8 + (nearest + 2) % 3] = step.length();
  auto* grid = new SoCudaNoise;
  grid->dimensions.setValue(count, 1, 1);
  grid->matrix.setExact(matrix);
  grid->lengthUnit = nameOf(unit);
  return grid;
}

}  // namespace

std::vector<std::size_t> Table::order(std::size_t column, bool isDescending) const {
  std::vector<std::pair<double, std::size_t>> keys(rowCount());
  for (std::size_t row = 0; row < keys.size(); ++row)
    keys[row] = {std::isnan(at(row, column)) ? HUGE_VAL : isDescending ? -at(row, column) : at(row, column), row};
  std::ranges::sort(keys);
  std::vector<std::size_t> rows(keys.size());
  std::ranges::transform(keys, rows.begin(), [](const auto& key) { return key.second; });
  return rows;
}

std::shared_ptr<const Table> tableOf(SoCudaNode& array) {
  const std::optional<Layout> layout = layoutOf(array);
  if (!layout || layout->description.meaning != inventor_cuda::Meaning::TABLE) return nullptr;
  // The most columns that can be shown, and the most rows that can be sorted quickly.
  if (layout->dimensions[0] > 64 || layout->dimensions[1] > 500'000) {
    SoDebugError::postInfo(
        labelOf(array).c_str(), "with %lld rows of %lld columns it is too large to show; Ctrl+E saves it",
        static_cast<long long>(layout->dimensions[1]), static_cast<long long>(layout->dimensions[0]));
    return nullptr;
  }
  Table table{idOf(&array), labelOf(array), layout->description.names};
  table.cells = numbersOf(array, layout->elementCount());
  if (std::ssize(table.cells) != layout->elementCount()) return nullptr;
  while (std::ssize(table.names) < layout->dimensions[0]) table.names.push_back(std::to_string(table.names.size() + 1));
  table.units.resize(table.names.size());
  table.isOfObjects = dynamic_cast<SoCudaRegions*>(&array) != nullptr;
  if (table.isOfObjects) {
    const auto layoutIn = [&](const char* field) {
      auto* input = nodeIn<SoCudaNode>(array, field);
      return (input ? input->getLayout() : std::nullopt).value_or(Layout());
    };
    for (std::size_t column = 0; column < table.names.size(); ++column)
      table.units[column] =
          unitOfColumn(table.names[column], layoutIn("labels"), layoutIn("values").description.valueUnit);
  }
  return std::make_shared<Table>(std::move(table));
}

std::shared_ptr<const Table> profileAlong(const SoCudaRuler& ruler) {
  SoCudaNode* const input = firstInputOf(ruler);
  SoCudaNode* const array = input ? &valuesBehind(*input) : nullptr;
  const std::optional<Layout> layout = array ? layoutOf(*array) : std::nullopt;
  const SbVec3d start(ruler.start.getExact().data());
  const SbVec3d way = SbVec3d(ruler.end.getExact().data()) - start;
  if (!layout || isComplex(layout->type) || layout->sampleCount() == std::ranges::max(layout->dimensions) ||
      !std::isnormal(way.length()))
    return nullptr;
  const double samples = (indexAt(*layout, start + way) - indexAt(*layout, start)).length();
  const int steps = static_cast<int>(std::fmax(std::fmin(std::round(samples), 4096), 1));
  const inventor_cuda::Description& said = layout->description;
  const Ref<SoCudaResample> line(new SoCudaResample);
  line->input = array;
  line->like = gridBetween(start, way / steps, steps + 1, said.world.lengthUnit());
  line->interpolation = areLabels(*layout) ? SoCudaResample::NEAREST : SoCudaResample::LINEAR;
  // Hide notices about this node, which is not in the user's scene.
  const MessageLog unheard(true);
  const std::vector<double> values = numbersOf(*line, std::int64_t{steps + 1} * layout->components);
  if (values.empty()) return nullptr;

  const std::optional<double> length = ruler.getLength();
  const bool isInDegrees = said.world.axisUnits[0] == inventor_cuda::Unit::DEGREE;
  Table table{idOf(&ruler),
              ruler.getText(),
              {length ? "distance" : "step"},
              {!length       ? ""
               : isInDegrees ? "m"
                             : symbolOf(said.world.lengthUnit())}};
  for (int axis = 0; axis < 3; ++axis) {
    table.names.emplace_back(nameOfAxis(said.world, axis));
    table.units.emplace_back(symbolOf(said.world.axisUnits[axis]));
  }
  for (int part = 0; part < layout->components; ++part) {
    table.names.push_back(part < std::ssize(said.names) ? said.names[part]
                                                        : "value" + (part > 0 ? std::to_string(part) : ""));
    table.units.push_back(said.valueUnit);
  }
  for (int step = 0; step <= steps; ++step) {
    const SbVec3d place = start + way * step / steps;
    table.cells.insert(table.cells.end(), {length.value_or(steps) * step / steps, place[0], place[1], place[2]});
    std::copy_n(values.begin() + std::ptrdiff_t{step} * layout->components, layout->components,
                std::back_inserter(table.cells));
  }
  return std::make_shared<Table>(std::move(table));
}

void saveTable(const Table& table, const std::vector<std::size_t>& rows, const std::string& filename) {
  std::vector<double> cells;
  for (const std::size_t row : rows)
    std::copy_n(&table.cells[row * table.names.size()], table.names.size(), std::back_inserter(cells));
  Layout layout{inventor_cuda::ElementType::DOUBLE, {std::ssize(table.names), std::ssize(rows), 1}};
  layout.description = {.meaning = inventor_cuda::Meaning::TABLE, .names = table.names};
  if (!SoCuda::writeArray(filename, {cells.data(), layout})) throw ReportedFailure();
}

}  // namespace viewer
