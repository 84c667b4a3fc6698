#include "inventor_cuda/drawing/Medium.h"

#include <algorithm>

#include "algorithms/volume/Ray.h"
#include "inventor_cuda/drawing/Coloring.h"

namespace inventor_cuda {

using namespace algorithms;

void Medium::update(const Array& values, const ValueScale& scale, const SoCudaColorMap* map, RayMode mode,
                    double thickness) {
  const Stream stream = values.context().stream();
  const std::pair levelsSource(values.version(), scale);
  if (levelsSource != levelsSource_) levels_.copy(stream, values.view(), scale);

  // Without opacities the highest level hides what lies a sixteenth of the volume behind it. 0 stands for no ramp.
  const auto longest = static_cast<float>(std::ranges::max(values.layout().dimensions));
  const bool hasRamp = mode == RayMode::COMPOSITE && (!map || map->opacity.getNum() == 0);
  const float ramp = hasRamp ? std::min(16 / longest, 1.0F) : 0;
  const std::pair transferSource(map ? map->getNodeId() : 0, ramp);
  if (transferSource != transferSource_) {
    transfer_.set(stream, [&](float level) {
      const SbColor4f color = colorOrGray(map, level);
      return Transfer::Look{{color[0], color[1], color[2]}, hasRamp ? level * ramp : color[3]};
    });
  }
  if (levelsSource != levelsSource_ || transferSource != transferSource_)
    emptySpace_.find(stream, levels_, transfer_.onDevice());
  levelsSource_ = levelsSource;
  transferSource_ = transferSource;
  volume_ = {levels_.reader(), transfer_.onDevice(), emptySpace_.map(),
             Basis<float>::of(values.layout().matrix, 1 / thickness), mode};
}

std::optional<Double3> Medium::placeSeen(Stream stream, Double3 origin, Double3 direction,
                                         const std::function<bool(Double3)>& counts) const {
  direction = direction * (1 / lengthOf(direction));
  // From the point nearest to the volume's middle, floats are exact enough.
  origin = origin + direction * dot(volume_.levels.last.as<double>() * 0.5 - origin, direction);
  Stretch inside{-INFINITY, INFINITY};
  inside.narrowToBox(origin.as<float>(), direction.as<float>(), volume_.levels.last);
  if (!inside.exists() || !std::isfinite(inside.to - inside.from)) return std::nullopt;

  constexpr double stepsPerSample = 4;
  const auto count = static_cast<std::int64_t>(std::ceil((inside.to - inside.from) * stepsPerSample));
  const Double3 step = direction * ((inside.to - inside.from) / static_cast<double>(count));
  const Double3 start = origin + direction * inside.from + step * 0.5;
  const auto placeOf = [&](std::int64_t index) { return start + step * static_cast<double>(index); };
  std::vector<float> levels(count);
  readLevels(stream, volume_.levels, start.as<float>(), step.as<float>(), count, levels.data());
  for (std::int64_t index = 0; index < count; ++index) {
    if (std::isnan(levels[index]) || !counts(placeOf(index))) levels[index] = -INFINITY;
  }

  const TransferTable table = transfer_.onHost();
  const auto densityOf = [&](float level) {
    return std::isfinite(level) ? table.pointAt(TransferTable::placeOf(level)).density : 0;
  };
  if (volume_.mode != RayMode::COMPOSITE) {
    const auto highest = std::ranges::max_element(levels);
    return densityOf(*highest) > 0 ? std::optional(placeOf(highest - levels.begin())) : std::nullopt;
  }
  const double thickness = lengthOf(volume_.toThickness * step.as<float>());
  std::vector<double> opacities(count);
  double depth = 0;
  for (std::int64_t index = 0; index < count; ++index) {
    depth += densityOf(levels[index]) * thickness;
    opacities[index] = -std::expm1(-depth);
  }
  // A haze that can hardly be seen should not take the picks from what is behind it.
  constexpr double faintest = 0.05;
  if (opacities.back() < faintest) return std::nullopt;
  return placeOf(std::ranges::lower_bound(opacities, opacities.back() / 2) - opacities.begin());
}

}  // namespace inventor_cuda
