#include "scene/DataViews.h"

namespace viewer {

void addChannelMaps(SoMFNode& maps, SoCudaNode& array, int first) {
  const Selection samples(array);
  const inventor_cuda::Layout layout = array.getOutput().value_or(inventor_cuda::ConstArrayView()).layout;
  for (int channel = 0; channel < layout.components; ++channel) {
    auto* map = new SoCudaColorMap;
    if (first >= 0) map->setName(("channel" + std::to_string(first + channel)).c_str());
    if (const Distribution values(samples, channel); values.varies()) map->range.setExact(imageRangeOf(values, layout));
    maps.set1Value(channel, map);
  }
}

void showChannels(const DataFile& file, SoShape& shape, const std::vector<const char*>& tied) {
  const auto mapsOf = [](const SoNode& node) -> SoMFNode& {
    return *static_cast<SoMFNode*>(node.getField("channelMaps"));
  };
  // What is set in `colors` holds for all channels.
  if (file.channels.empty() && file.colorMap.hasDefaultValues()) addChannelMaps(mapsOf(shape), file.node);
  for (int channel = 0; channel < std::ssize(file.channels); ++channel) {
    SoNode* own = &shape;
    if (channel > 0) {
      own = static_cast<SoNode*>(shape.getTypeId().createInstance());
      own->setName((shape.getName().getString() + std::to_string(channel)).c_str());
      file.scene.addChild(own);
      for (const char* name : tied) own->getField(name)->connectFrom(shape.getField(name));
    }
    SoCudaNode& array = *file.channels[channel];
    static_cast<SoSFNode*>(own->getField("input"))->setValue(&array);
    addChannelMaps(mapsOf(*own), array, channel);
    if (!array.getOutput().value_or(inventor_cuda::ConstArrayView()).layout.description.colors.empty()) continue;
    SoMFColor& colors = static_cast<SoCudaColorMap*>(mapsOf(*own)[0])->colors;
    colors.set1Value(0, 0, 0, 0);
    colors.set1HSVValue(1, static_cast<float>(channel) / static_cast<float>(file.channels.size()), 1, 1);
  }
}

}  // namespace viewer
