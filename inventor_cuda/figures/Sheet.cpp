#include "inventor_cuda/figures/Sheet.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace inventor_cuda {

Sheet::Sheet(const SbVec2s& viewport, const Matrix& projection, Layout array)
    : sketch(std::round(std::max(static_cast<float>(std::min(viewport[0], viewport[1])) / 45, 13.0F)),
             isLightColor(backgroundColor()) ? SbColor(1, 1, 1) : backgroundColor()),
      size(viewport),
      toClip(projection),
      layout(std::move(array)) {}

std::optional<SbVec2f> Sheet::pixelOf(algorithms::Double3 place) const {
  const auto [x, y, z, w] = algorithms::product(toClip, algorithms::Vector4{place.x, place.y, place.z, 1});
  const bool isNear = std::abs(x) + std::abs(y) < 1e4 * w;
  if (!isNear) return std::nullopt;
  return SbVec2f(static_cast<float>(x / w + 1) * size[0] / 2, static_cast<float>(y / w + 1) * size[1] / 2);
}

SbVec2f anchorTowards(const SbVec2f& direction) {
  return {0.5F - std::clamp(direction[0], -0.5F, 0.5F), 0.5F - std::clamp(direction[1], -0.5F, 0.5F)};
}

std::string Extent::text() const {
  double number = length;
  std::string symbol = symbolOf(unit);
  if (metersIn(unit) > 0 && length > 0 && (unit != Unit::ANGSTROM || length >= 1000)) {
    const double power = std::clamp(std::floor(std::log10(length * metersIn(unit) * 1.00001) / 3), -3.0, 1.0);
    number *= metersIn(unit) / std::pow(1000, power);
    symbol = std::array{"nm", "µm", "mm", "m", "km"}.at(static_cast<std::size_t>(power + 3));
  }
  return fmt::format("{:.{}g}{}{}", number, number < 1e4 ? 4 : 7, symbol.empty() ? "" : " ", symbol);
}

std::optional<Extent> distanceBetween(algorithms::Double3 from, algorithms::Double3 to, const World& world) {
  std::array way{to.x - from.x, to.y - from.y, to.z - from.z};
  std::array units = world.axisUnits;
  if (units[0] == Unit::DEGREE) {
    constexpr double alongMeridian = 111195;
    way = {way[0] * alongMeridian * std::cos((from.y + to.y) * std::numbers::pi / 360), way[1] * alongMeridian, way[2]};
    units.fill(Unit::METER);
  }
  const double length = std::hypot(way[0], way[1], way[2]);
  const Unit unit = units[std::ranges::max({0, 1, 2}, {}, [&](int axis) { return std::abs(way[axis]); })];
  for (int axis = 0; axis < 3; ++axis) {
    if (units[axis] != unit && std::abs(way[axis]) > 1e-6 * length) return std::nullopt;
  }
  return Extent{length, unit};
}

std::string coordinateText(const World& world, int axis, double number, int digits) {
  const Unit unit = world.axisUnits[axis];
  return fmt::format("{} {:.{}g}{}{}", nameOfAxis(world, axis), number + 0.0, digits,
                     unit == Unit::NONE || unit == Unit::DEGREE ? "" : " ", symbolOf(unit));
}

}  // namespace inventor_cuda
