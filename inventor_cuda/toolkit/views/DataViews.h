#pragma once

#include <Inventor/SbRotation.h>
#include <Inventor/fields/SoMFNode.h>
#include <Inventor/nodes/SoGroup.h>
#include <Inventor/nodes/SoShape.h>
#include <inventor_cuda/SoCudaColorMap.h>
#include <inventor_cuda/SoCudaFile.h>
#include <inventor_cuda/toolkit/views/DataScene.h>
#include <inventor_cuda/toolkit/views/Layouts.h>
#include <inventor_cuda/toolkit/views/VolumeLook.h>

#include <numbers>

class SoCudaIsosurface;
class SoCudaShape;

/// The ways to show a data file. Each adds its nodes to the scene.
namespace inventor_cuda::toolkit {

struct DataFile {
  bool is(Meaning meaning) const { return layout.description.meaning == meaning; }
  bool showsChannels() const { return is(Meaning::CHANNELS) || !channels.empty(); }
  bool showsLabels() const { return colorMap.map.getValue() == SoCudaColorMap::LABELS; }
  bool isNamed(const std::string& node) const { return wishes.names.contains(node); }

  std::string settingOf(const std::string& field, const std::string& usual) const {
    return wishes.settings.contains(field) ? wishes.settings.at(field) : usual;
  }

  /// Unless the user has set one.
  void offerLegend(const char* title) const {
    if (wishes.hasRoomForLegend && colorMap.legend.isDefault()) colorMap.legend = title;
  }

  SoGroup& scene;
  SoCudaNode& node;
  SoCudaColorMap& colorMap;
  Layout layout;
  SoCudaFile::Contents contents;  ///< Empty for an array that is no file.
  const ViewWishes& wishes;
  /// Where the file has more channels than an array holds, a node for each. The first is `node`.
  std::vector<SoCudaNode*> channels;
};

template <class Node>
Node& add(SoGroup& group, const char* name = nullptr) {
  auto* node = new Node;
  if (name) node->setName(name);
  group.addChild(node);
  return *node;
}

/// The orientation of a camera that has gone round from -y towards x, and then up. The angles are in degrees.
inline SbRotation viewWithZUp(float around, float above) {
  constexpr float degree = std::numbers::pi_v<float> / 180;
  return SbRotation({1, 0, 0}, (90 - above) * degree) * SbRotation({0, 0, 1}, around * degree);
}

/// An image, or a volume's maximum along z, in the plane of x and y.
Framing addImageView(const DataFile& file);

/// Gives a shape a map for each channel of the array, with that one's range. They are named `channel0` and so on, from
/// `first`, unless that is negative.
void addChannelMaps(SoMFNode& maps, SoCudaNode& array, int first = 0);

/// Has a shape show the file's channels. If those are too many for one, copies of it follow, which are tied to it in
/// the fields that are named.
void showChannels(const DataFile& file, SoShape& shape, const std::vector<const char*>& tied);

/// Traces side by side. Those of a cube are its middle line, named `section`.
Framing addSectionView(const DataFile& file);

/// A row of numbers as a curve.
SoCudaShape& addPlot(SoGroup& scene, SoCudaNode& values);

SoCudaIsosurface& addSurface(SoGroup& scene, SoCudaNode& values);

/// A `mesh`, or a `cloud` of points.
Framing addMeshView(const DataFile& file);

/// The `cloud` of a file's `points`, if the array is one of the numbers that each of them has.
std::optional<Framing> addCloudInColorsOf(const DataFile& values);

/// A `volume`, or those of it, a `surface` and a `slice` that are named.
Framing addVolumeView(const DataFile& file);

/// A section, or the `inline`, `crossline` and `time` slices of a cube.
Framing addSeismicView(const DataFile& file);

}  // namespace inventor_cuda::toolkit
