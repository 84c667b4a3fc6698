#include <inventor_cuda/toolkit/views/DataViews.h>

#include <cmath>

namespace inventor_cuda::toolkit {
namespace {

/// Whether neighbours differ as much as any two samples do.
bool isOnlyNoise(const Selection& rows, int channel) {
  double sum = 0;
  double squares = 0;
  double differences = 0;
  for (std::int64_t sample = 1; sample < rows.count(); ++sample) {
    const double value = rows.valueOf(sample, channel) - rows.valueOf(0, channel);
    sum += value;
    squares += value * value;
    differences += std::pow(rows.valueOf(sample, channel) - rows.valueOf(sample - 1, channel), 2);
  }
  return rows.count() > 1000 && differences > 0.96 * 2 * (squares - sum * sum / static_cast<double>(rows.count()));
}

SoMFNode& channelMapsOf(const SoNode& shape) { return *static_cast<SoMFNode*>(shape.getField("channelMaps")); }

/// Uses the file's own colour, or else evenly spaced hues. What the user has set in `colors` applies to all channels.
void colorChannel(const DataFile& file, SoNode& shape, int channel) {
  SoCudaNode& array = *file.channels[channel];
  addChannelMaps(channelMapsOf(shape), array, channel);
  auto& map = *static_cast<SoCudaColorMap*>(channelMapsOf(shape)[0]);
  for (const char* name : {"range", "scale", "opacity"}) {
    if (const SoField& shared = *file.colorMap.getField(name); !shared.isDefault())
      map.getField(name)->copyFrom(shared);
  }
  if (array.getLayout().value_or(Layout()).description.colors.empty())
    map.colors.setHSVValue(static_cast<float>(channel) / static_cast<float>(file.channels.size()), 1, 1);
}

}  // namespace

void addChannelMaps(SoMFNode& maps, SoCudaNode& array, int first) {
  const Selection samples(array);
  const Selection rows(array, Selection::ROWS);
  const Layout layout = array.getLayout().value_or(Layout());
  for (int channel = 0; channel < layout.components; ++channel) {
    auto* map = new SoCudaColorMap;
    if (first >= 0) map->setName(("channel" + std::to_string(first + channel)).c_str());
    maps.set1Value(channel, map);
    const Distribution values(samples, channel);
    if (!values.varies()) continue;
    const auto [low, high] = imageRangeOf(values, layout);
    // An empty channel would drown the others. Isolated spots are as rough as noise, but have a skewed distribution.
    const bool isEmpty = high - values.quantile(0.5) < 2 * (values.quantile(0.5) - low) && isOnlyNoise(rows, channel);
    map->range.setExact({low, isEmpty ? low + 20 * (high - low) : high});
  }
}

void showChannels(const DataFile& file, SoShape& shape, const std::vector<const char*>& tied) {
  if (file.channels.empty() && file.colorMap.hasDefaultValues()) addChannelMaps(channelMapsOf(shape), file.node);
  const std::string name = shape.getName().getString();
  for (int channel = 0; channel < std::ssize(file.channels); ++channel) {
    SoNode* own = &shape;
    if (channel > 0) {
      own = static_cast<SoNode*>(shape.getTypeId().createInstance());
      own->setName((name + std::to_string(channel)).c_str());
      file.scene.addChild(own);
      for (const char* field : tied) own->getField(field)->connectFrom(shape.getField(field));
    }
    static_cast<SoSFNode*>(own->getField("input"))->setValue(file.channels[channel]);
    colorChannel(file, *own, channel);
  }
}

}  // namespace inventor_cuda::toolkit
