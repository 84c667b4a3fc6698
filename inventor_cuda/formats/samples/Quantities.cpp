#include "inventor_cuda/formats/samples/Quantities.h"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "inventor_cuda/formats/io/Words.h"

namespace inventor_cuda {

Source unpacked(Source stored, Packing packing) {
  const ElementType type = stored.layout.type;
  auto& [scale, offset, noDataValues, least, most] = packing;
  std::erase_if(noDataValues, [](double mark) { return std::isnan(mark); });
  // An attribute may be more precise than the samples that it is compared with.
  const auto round = [&](double& number) {
    if (type == ElementType::FLOAT && std::abs(number) <= FLT_MAX) number = static_cast<float>(number);
  };
  std::ranges::for_each(noDataValues, round);
  round(least);
  round(most);
  if (!packing.isScaled() && noDataValues.empty() && std::isinf(least) && std::isinf(most)) return stored;
  if (!packing.isScaled() && isInteger(type) && !noDataValues.empty())
    stored.layout.description.noDataValue = noDataValues[0];
  return converted(stored, stored.layout.asFloating().type, [packing](double number, int /*part*/) {
    const bool isMissing = number < packing.least || number > packing.most ||
                           std::ranges::find(packing.noDataValues, number) != packing.noDataValues.end();
    return isMissing ? std::nan("") : number * packing.scale + packing.offset;
  });
}

HostArray narrowed(const ConstArrayView& array, ElementType type) {
  HostArray copy(array.layout.as(type));
  if (type == array.layout.type) {
    std::copy_n(static_cast<const char*>(array.data), array.layout.byteCount(), copy.bytes());
    return copy;
  }
  const algorithms::ElementReader reader({array.data, {algorithms::partTypeOf(array.layout.type)}});
  const algorithms::ElementReader written({copy.bytes(), {algorithms::partTypeOf(type)}});
  for (std::int64_t index = 0; index < array.layout.sampleCount() * algorithms::partsPerSample(array.layout); ++index) {
    const auto number = reader.as<double>(index);
    algorithms::storeAs(written.type, copy.bytes(), index, number);
    if (isInteger(reader.type) ? written.as<double>(index) != number
                               : std::isfinite(number) && std::abs(number) > FLT_MAX)
      throw Error(fmt::format("the format has only floats for the sample {}, and none of them is that number",
                              exactText(number)));
  }
  return copy;
}

Source turned(const Source& vectors, const Matrix& turn) {
  if (turn == identityMatrix) return vectors;
  return vectors.mapped(vectors.layout.asFloating(), [=](const HostArray& stored, const ArrayView& result) {
    const Layout& layout = result.layout;
    const algorithms::ElementReader reader(stored.view());
    const int count = layout.components;
    for (std::int64_t first = 0; first < layout.elementCount(); first += count) {
      for (int row = 0; row < count; ++row) {
        double sum = 0;
        for (int column = 0; column < count; ++column) {
          if (turn[row][column] != 0) sum += turn[row][column] * reader.as<double>(first + column);
        }
        algorithms::storeAs(layout.type, result.data, first + row, sum);
      }
    }
  });
}

std::array<Unit, 3> unifyUnits(Matrix& matrix, const std::array<Measure, 3>& measures) {
  std::array<Unit, 3> units{measures[0].unit, measures[1].unit, measures[2].unit};
  const Unit length = World{units}.lengthUnit();
  for (int row = 0; row < 3; ++row) {
    const bool isLength = metersIn(units[row]) > 0;
    const double factor = measures[row].factor * (isLength ? metersIn(units[row]) / metersIn(length) : 1);
    for (double& number : matrix[row]) number *= factor;
    if (isLength) units[row] = length;
  }
  return units;
}

HostArray asColors(const HostArray& stored) {
  const algorithms::ElementReader reader(stored.view());
  const int components = stored.layout.components;
  double brightest = 0;
  double mostOpaque = 0;
  bool areWhole = true;
  for (std::int64_t index = 0; index < stored.layout.elementCount(); ++index) {
    const auto value = reader.as<double>(index);
    double& most = index % components == 3 ? mostOpaque : brightest;
    most = std::max(most, value);
    areWhole &= value >= 0 && value == std::floor(value);
  }

  const double most = std::max(brightest, mostOpaque);
  Layout layout = stored.layout;
  layout.description = {Meaning::COLORS};
  if (components == 4 && mostOpaque == 0) layout.components = 3;
  if (areWhole && most <= 65535 && (most > 1 || isInteger(layout.type)))
    layout.type = most > 255 ? ElementType::UINT16 : ElementType::UINT8;
  // A colour may be somewhat brighter than 1, so fractional values are scaled from 255 only if they go well beyond 1.
  const double scale = !areWhole && most > 16 && most <= 255 ? 1.0 / 255 : 1;

  HostArray colors(layout);
  for (std::int64_t index = 0; index < layout.elementCount(); ++index) {
    const auto value = reader.as<double>(index / layout.components * components + index % layout.components);
    algorithms::storeAs(layout.type, colors.bytes(), index, value * scale);
  }
  return colors;
}

}  // namespace inventor_cuda
