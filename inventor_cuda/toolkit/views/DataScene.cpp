#include <Inventor/errors/SoDebugError.h>
#include <inventor_cuda/SoCudaDevice.h>
#include <inventor_cuda/SoCudaShape.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/Ref.h>
#include <inventor_cuda/toolkit/views/DataScene.h>
#include <inventor_cuda/toolkit/views/DataViews.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace inventor_cuda::toolkit {
namespace {

bool holdsPoints(const DataFile& file) {
  const Layout& layout = file.layout;
  const bool isList = layout.dimensions[1] == 1 && layout.dimensions[2] == 1;
  // Bytes that are not marked as vectors are a row of pixels.
  const bool mayBePoints = layout.type != ElementType::UINT8 || file.is(Meaning::VECTORS);
  return isList && mayBePoints && layout.components > 1 && !isComplex(layout.type);
}

bool holdsVolume(const DataFile& file) {
  const auto [width, height, depth] = file.layout.dimensions;
  // A movie of many small frames would look like a needle as a volume.
  const bool isFilm = std::abs(file.layout.matrix[2][2]) == 1 && depth > 10 * std::max(width, height);
  const bool isWanted = file.isNamed("volume") || file.isNamed("surface") || file.isNamed("slice");
  if (!isVolume(file.layout) || isWanted) return isVolume(file.layout);
  return !file.is(Meaning::VECTORS) && !isFilm && !file.isNamed("projection");
}

bool holdsSignal(const DataFile& file) {
  return isSignal(file.layout) && file.layout.type != ElementType::UINT8 && file.colorMap.hasDefaultValues();
}

/// A colour map has 256 steps, so a longer palette is used only if the values stay within those.
void adoptPalette(const DataFile& file) {
  const auto& palette = file.layout.description.palette;
  SoCudaColorMap& map = file.colorMap;
  if (!palette || !map.hasDefaultValues()) return;
  const int count = static_cast<int>(std::min<std::size_t>(palette->size(), 256));
  if (std::ssize(*palette) > count && Overview(file.node).node().getStatistics().value_or(Statistics()).max >= count)
    return;
  std::vector<SbColor> colors(count);
  for (int index = 0; index < 3 * count; ++index)
    colors[index / 3][index % 3] = static_cast<float>((*palette)[index / 3][index % 3]) / 255;
  map.colors.setValues(0, count, colors.data());
  map.range.setValue(0, static_cast<float>(count - 1));
}

/// A volume applies the window itself, when it chooses its colours and opacities.
void adoptWindow(const DataFile& file) {
  const Description& said = file.layout.description;
  const bool showsVolume = holdsVolume(file) && (file.isNamed("volume") || !file.isNamed("slice"));
  if (file.layout.components == 1 && !showsVolume && !file.showsLabels()) adopt(windowLook(said), file.colorMap);
}

Framing addViewOf(const DataFile& file) {
  adoptPalette(file);
  if (holdsPoints(file)) return addMeshView(file);
  if (const std::optional<Framing> cloud = addCloudInColorsOf(file)) return *cloud;
  const bool holdsTraces = file.layout.description.world.axisUnits[0] == Unit::SECOND;
  if (holdsTraces && !holdsSignal(file)) return addSeismicView(file);
  if (holdsSignal(file)) {
    addPlot(file.scene, file.node).setName("plot");
    return {};
  }
  SoCudaColorMap& map = file.colorMap;
  const bool choosesColors = !map.map.isDefault() || !map.colors.isDefault() || !map.range.isDefault();
  if (!choosesColors && !file.showsChannels() && looksLikeLabels(file.node)) {
    map.map = SoCudaColorMap::LABELS;
    if (!file.is(Meaning::LABELS))
      SoDebugError::postInfo(
          "data", "its numbers look like labels, and are shown so; if they are none, set data.meaning=VALUES");
  }
  adoptWindow(file);
  return holdsVolume(file) ? addVolumeView(file) : addImageView(file);
}

/// Returns a reader for each channel if the file has more than an array holds and the user has picked none.
std::vector<SoCudaNode*> splitIntoChannels(SoCudaFile& reader, SoGroup& scene, const ViewWishes& wishes) {
  // More channels than this are a spectrum, and would add up to white.
  constexpr std::int64_t mostChannels = 16;
  const bool isPicked = !reader.channel.isDefault() || !reader.meaning.isDefault() || wishes.names.contains("surface");
  const std::optional<SoCudaFile::Contents> contents = isPicked ? std::nullopt : reader.getContents();
  if (!contents || contents->channelCount <= maxComponents || contents->channelCount > mostChannels) return {};
  // In a file with no time, a frame is a channel.
  if (!reader.frame.isDefault() && contents->frameCount == contents->channelCount) return {};
  SoDebugError::postInfo("data", "the picture adds up all %d channels; set data.channel for one alone",
                         static_cast<int>(contents->channelCount));
  reader.channel = 0;
  std::vector<SoCudaNode*> channels{&reader};
  for (int channel = 1; channel < contents->channelCount; ++channel) {
    auto& other = add<SoCudaFile>(scene, ("data" + std::to_string(channel)).c_str());
    other.copyFieldValues(&reader);
    other.channel = channel;
    other.frame.connectFrom(&reader.frame);
    channels.push_back(&other);
  }
  return channels;
}

}  // namespace

Ref<SoSeparator> makeDataScene(SoCudaNode& array) {
  Ref<SoSeparator> scene(new SoSeparator);
  scene->addChild(&array);
  add<SoCudaColorMap>(*scene, "colors");
  return scene;
}

Ref<SoSeparator> makeDataScene(const std::string& path) {
  auto* data = new SoCudaFile;
  data->setName("data");
  data->filename = path.c_str();
  return makeDataScene(*data);
}

Framing addDataView(SoSeparator& scene, const ViewWishes& wishes) {
  auto& data = *static_cast<SoCudaNode*>(scene.getChild(0));
  auto* reader = dynamic_cast<SoCudaFile*>(&data);
  const std::vector<SoCudaNode*> channels =
      reader ? splitIntoChannels(*reader, scene, wishes) : std::vector<SoCudaNode*>();
  const std::optional<Layout> layout = data.getError() ? std::nullopt : data.getLayout();
  const std::optional<SoCudaFile::Contents> contents = reader ? reader->getContents() : SoCudaFile::Contents();
  if (!layout || !contents) throw ReportedFailure(data.getErrorMessage());
  const DataFile file{scene,  data,    *static_cast<SoCudaColorMap*>(scene.getChild(1)), *layout, *contents,
                      wishes, channels};
  Framing framing = addViewOf(file);
  framing.hasLegend = file.colorMap.legend.getValue() != "" && !file.showsLabels();
  // As a child of the scene, the map would still draw its legend when its shape is hidden.
  if (file.colorMap.getRefCount() > 1) scene.removeChild(&file.colorMap);
  return framing;
}

}  // namespace inventor_cuda::toolkit
