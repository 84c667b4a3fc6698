#pragma once

#include <memory>
#include <optional>

#include "algorithms/volume/RayCast.h"
#include "inventor_cuda/dataflow/Array.h"
#include "inventor_cuda/drawing/Bricks.h"
#include "inventor_cuda/drawing/Coloring.h"

namespace inventor_cuda {

/// A volume as rays see it. Each part is made again only when what it comes from has changed.
class PreparedVolume {
 public:
  struct Settings {
    const SoCudaColorMap* map;  ///< May be null.
    std::vector<ColorRamp> channels;
    algorithms::RayMode mode;
    double thickness;
  };

  using Volumes = std::vector<algorithms::RayVolume>;

  /// The array must not be empty. If it is a stand-in without samples, the rest of the work is left to prepare().
  void update(Array& values, const Settings& settings);
  /// Call this after update() with a stand-in. `step` gives the samples, and errors are reported against `owner`.
  void follow(const dataflow::StepPtr& step, void* owner);
  /// Call it before rays are cast.
  void prepare();

  /// Null unless the volume is drawn from bricks.
  const std::shared_ptr<Bricks>& bricks() const { return bricks_; }
  /// The approximate size of the volume's copies.
  std::size_t bytes() const { return bricks_ ? bricks_->bytes() : wholeBytes_; }

  /// One volume for each channel that is not constant. The list is released when the volumes' memory may change.
  const std::shared_ptr<Volumes>& forRays() const { return volumes_; }
  const std::vector<LegendSource>& legends() const { return legends_; }

  /// The point that a pick along a ray gives: where half of the ray's opacity is reached, or a projection's highest
  /// level. All coordinates are indices, and only points that `counts` accepts take part. Waits for the device.
  std::optional<algorithms::Double3> placeSeen(Stream stream, algorithms::Double3 origin, algorithms::Double3 direction,
                                               const std::function<bool(algorithms::Double3)>& counts) const;

 private:
  /// What a texture of levels is made from. A `count` of 0 means labels.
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
    float slope = 0;  ///< Unless the slope is 0, the opacity is the slope times the level.
    bool isOfLabels = false;
  };

  struct Part {
    /// Returns whether the levels must be copied again for `wanted`.
    bool choose(const LevelsSource& wanted, ElementType type, bool isHost);
    void copy(Stream stream, const algorithms::VolumeTexture::Part& samples);

    algorithms::VolumeTexture levels;
    algorithms::Transfer transfer;
    algorithms::EmptySpace emptySpace;
    std::optional<LevelsSource> source;
    /// Maps the source's scale to the wanted scale, which saves a copy while a range is dragged.
    algorithms::Rescaling rescaling;
    std::optional<Look> look;
    bool knowsEmptySpace = false;
  };

  void build();
  void use(Part& part, const LevelsSource& source);
  algorithms::RayVolume& add(const LevelsSource& source, const Look& look);
  void addValues(const ColorRamp& ramp, const algorithms::ScaleRule& rule, int component);
  void addColors();
  void addLabels();
  void store(const ConstArrayView& samples, const Box& box, const Dimensions& place, const Dimensions& size);
  /// Points the ray volumes at the parts' textures and tables.
  void connect();

  Array* values_ = nullptr;
  Settings settings_{};
  bool isBuilt_ = false;
  std::size_t wholeBytes_ = 0;
  std::array<Part, maxComponents> parts_;
  std::shared_ptr<Bricks> bricks_;
  Buffer brick_;
  Buffer labelMemory_;
  ArrayView labelAtlas_;
  Coloring labelColors_;
  std::shared_ptr<Volumes> volumes_;
  std::vector<LegendSource> legends_;
};

}  // namespace inventor_cuda
