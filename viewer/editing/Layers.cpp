#include "editing/Layers.h"

#include <Inventor/nodes/SoClipPlane.h>
#include <inventor_cuda/SoCudaAnnotation.h>
#include <inventor_cuda/SoCudaFile.h>
#include <inventor_cuda/SoCudaPanes.h>
#include <inventor_cuda/SoCudaSlice.h>
#include <strings.h>

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <set>
#include <span>

#include "editing/Arrays.h"
#include "editing/Visibility.h"

namespace viewer {
namespace {

/// A list of more would help nobody.
constexpr std::size_t mostLayers = 300;

std::span<SoNode* const> channelMapsIn(const SoFieldContainer& shape) {
  const auto* maps = dynamic_cast<const SoMFNode*>(shape.getField("channelMaps"));
  return maps ? std::span<SoNode* const>(const_cast<SoNode**>(maps->getValues(0)), maps->getNum())
              : std::span<SoNode* const>();
}

LayerRow rowFor(const SceneIndex& scene, const SoFieldContainer& object, LayerRow::Kind kind) {
  const std::string name = object.getName().getString();
  const std::string type = shortNameOf(object.getTypeId());
  const bool saysNothing = strncasecmp(name.c_str(), type.c_str(), name.size()) == 0;
  return {idOf(&object), kind, type, saysNothing ? "" : name, isShown(scene, object)};
}

void takeColors(LayerRow& row, SoCudaColorMap& map) {
  // Reading a field that an engine drives may compute.
  if (map.range.isConnected() || map.colors.isConnected() || map.opacity.isConnected()) return;
  row.map = idOf(&map);
  constexpr int stops = 6;
  for (int stop = 0; stop < stops; ++stop)
    row.colors.emplace_back(map.getColor(static_cast<float>(stop) / (stops - 1)).getValue());
  if (const SbVec2f range = map.range.getValue(); range[0] < range[1] && map.map.getValue() != SoCudaColorMap::LABELS)
    row.range = range;
}

class Lister {
 public:
  Lister(const SceneIndex& scene, const KnownLayouts& layouts) : scene_(&scene), layouts_(&layouts) {}

  void addArray(SoCudaNode& array) {
    if (rows.size() > mostLayers) return;
    LayerRow row = rowFor(*scene_, array, firstInputOf(array) ? LayerRow::Kind::STEP : LayerRow::Kind::DATA);
    if (const auto* file = dynamic_cast<SoCudaFile*>(&array)) {
      row.name =
          std::filesystem::path(file->filename.getValue().getString() + std::string("/")).parent_path().filename();
      row.detail = file->array.getValue().getString();
    }
    rows.push_back(row);
    std::vector<SoCudaNode*> steps;
    for (const SoSFNode* use : scene_->usesOf(array)) {
      SoFieldContainer& user = *use->getContainer();
      if (firstInputOf(user) != &array || !listed_.insert(&user).second) continue;
      if (drawsArray(user)) addView(user, array);
      if (auto* step = dynamic_cast<SoCudaNode*>(&user)) steps.push_back(step);
    }
    // Branches that end here come before the chain goes on.
    std::ranges::stable_partition(steps, [&](const SoCudaNode* step) { return scene_->usesOf(*step).empty(); });
    for (SoCudaNode* step : steps) addArray(*step);
  }

  std::vector<LayerRow> rows;

 private:
  void addView(SoFieldContainer& shape, const SoCudaNode& array) {
    LayerRow row = rowFor(*scene_, shape, LayerRow::Kind::VIEW);
    if (row.name == "Texture2") row.name = "Image";
    if (liesInPanes(*scene_, shape)) row = {row.id, row.kind, "Slices", "", row.isShown};
    auto* map = nodeIn<SoCudaColorMap>(shape, "colorMap");
    if (map) takeColors(row, *map);
    if (const auto* slice = dynamic_cast<SoCudaSlice*>(&shape);
        slice && map && map->map.getValue() == SoCudaColorMap::LABELS)
      row.isOutlined = slice->outline.getValue() == TRUE;
    rows.push_back(row);

    const auto known = layouts_->find(idOf(&array));
    for (int channel = 0; SoNode* const node : channelMapsIn(shape)) {
      auto* own = dynamic_cast<SoCudaColorMap*>(node);
      if (own && known != layouts_->end() && channel < known->second.components && listed_.insert(own).second)
        addChannel(*own, known->second, channel);
      ++channel;
    }
  }

  void addChannel(SoCudaColorMap& map, const inventor_cuda::Layout& layout, int channel) {
    const std::vector<std::string>& names = layout.description.names;
    LayerRow& row = rows.emplace_back(idOf(&map), LayerRow::Kind::CHANNEL,
                                      channel < std::ssize(names) ? names[channel]
                                      : !map.getName()            ? "channel" + std::to_string(channel)
                                                                  : labelOf(map));
    takeColors(row, map);
    if (row.colors.empty()) return;
    row.isShown = map.opacity.getNum() != 1 || map.opacity[0] > 0;
    row.colors = {map.colors.getNum() == 0 && map.map.isDefault() ? SoCudaColorMap::getChannelColor(layout, channel)
                                                                  : row.colors.back()};
  }

  const SceneIndex* scene_;
  const KnownLayouts* layouts_;
  std::set<const SoFieldContainer*> listed_;
};

}  // namespace

KnownLayouts layoutsForLayers(const SceneIndex& scene) {
  KnownLayouts layouts;
  for (const SoFieldContainer* object : scene.objects()) {
    SoCudaNode* const array = channelMapsIn(*object).empty() ? nullptr : firstInputOf(*object);
    if (const std::optional<inventor_cuda::Layout> layout = array ? array->getLayout() : std::nullopt)
      layouts[idOf(array)] = *layout;
  }
  return layouts;
}

std::vector<LayerRow> layersOf(const SceneIndex& scene, const KnownLayouts& layouts) {
  Lister lister(scene, layouts);
  for (SoCudaNode* array : scene.all<SoCudaNode>()) {
    if (lister.rows.size() <= mostLayers && !firstInputOf(*array)) lister.addArray(*array);
  }
  for (const SoFieldContainer* object : scene.objects()) {
    const bool isFigure = dynamic_cast<const SoCudaAnnotation*>(object) || dynamic_cast<const SoCudaPanes*>(object) ||
                          dynamic_cast<const SoClipPlane*>(object);
    const bool hasLostItsArray = drawsArray(*object) && !firstInputOf(*object);
    if ((isFigure || hasLostItsArray) && lister.rows.size() <= mostLayers)
      lister.rows.push_back(rowFor(scene, *object, LayerRow::Kind::FIGURE));
  }
  return std::move(lister.rows);
}

}  // namespace viewer
