#pragma once

#include <memory>
#include <optional>

#include "algorithms/volume/RayCast.h"
#include "inventor_cuda/dataflow/Array.h"
#include "inventor_cuda/drawing/Coloring.h"
#include "inventor_cuda/drawing/LargeInput.h"

namespace inventor_cuda {

/// A volume as rays see it. Each part is made again only when what it comes from has changed.
class Medium {
 public:
  struct Settings {
    const SoCudaColorMap* map;  ///< May be null.
    std::vector<ColorRamp> channels;
    algorithms::RayMode mode;
    double thickness;
    LargeInput* large;  ///< Has the samples if the array only stands in for them.
  };

  using Volumes = std::vector<algorithms::RayVolume>;

  /// The array is not empty.
  void update(Array& values, const Settings& settings);

  /// One for each channel that is not constant. They are let go when their memory may change.
  const std::shared_ptr<Volumes>& forRays() const { return volumes_; }
  const std::vector<LegendSource>& legends() const { return legends_; }

  /// The place that stands for a ray in a pick: where half of its opacity is reached, or a projection's highest level.
  /// All is in indices, and only places that `counts` accepts take part. Waits for the device.
  std::optional<algorithms::Double3> placeSeen(Stream stream, algorithms::Double3 origin, algorithms::Double3 direction,
                                               const std::function<bool(algorithms::Double3)>& counts) const;

 private:
  /// What a copy of levels is made of. With no components, it is of labels.
  struct LevelsSource {
    bool operator==(const LevelsSource&) const = default;

    std::uint64_t version;
    algorithms::ValueScale scale{};
    int first = 0;
    int count = 0;
  };

  /// What a transfer table is made of.
  struct Look {
    bool operator==(const Look&) const = default;

    ColorRamp ramp;
    SbUniqueId mapId = 0;
    float slope = 0;  ///< Unless it is 0, the opacity is this times the level.
    bool isOfLabels = false;
  };

  struct Part {
    void copy(const Array& values, const Settings& settings, const LevelsSource& source);

    algorithms::Levels levels;
    algorithms::Transfer transfer;
    algorithms::EmptySpace emptySpace;
    std::optional<LevelsSource> levelsSource;
    std::optional<Look> look;
    std::optional<LevelsSource> emptySpaceSource;
  };

  algorithms::RayVolume& add(const Array& values, const Settings& settings, const LevelsSource& source,
                             const Look& look);
  void addValues(Array& values, const Settings& settings, const ColorRamp& ramp, const algorithms::ScaleRule& rule,
                 int component);
  void addColors(Array& values, const Settings& settings);
  void addLabels(Array& values, const Settings& settings);

  std::array<Part, maxComponents> parts_;
  Coloring labelColors_;
  std::shared_ptr<Volumes> volumes_;
  std::vector<LegendSource> legends_;
};

}  // namespace inventor_cuda
