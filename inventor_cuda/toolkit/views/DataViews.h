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

  /// Sets the legend's title, if there is room and the user has not set one.
  void offerLegend(const char* title) const {
    if (wishes.hasRoomForLegend && colorMap.legend.isDefault()) colorMap.legend = title;
  }

  SoGroup& scene;
  SoCudaNode& node;
  SoCudaColorMap& colorMap;
  Layout layout;
  SoCudaFile::Contents contents;  ///< Empty if the array does not come from a file.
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

/// Gives a shape a colour map for each channel of the array, with that channel's range. The maps are named `channelN`,
/// with N counting from `first`, or have no names if `first` is negative.
void addChannelMaps(SoMFNode& maps, SoCudaNode& array, int first = 0);

/// Makes a shape show the file's channels. If they are too many for one shape, adds more shapes, whose `tied` fields
/// are connected to those of the first.
void showChannels(const DataFile& file, SoShape& shape, const std::vector<const char*>& tied);

/// Seismic traces side by side. For a cube, they are its middle line, in a node named `section`.
Framing addSectionView(const DataFile& file);

/// A row of numbers as a curve.
SoCudaShape& addPlot(SoGroup& scene, SoCudaNode& values);

SoCudaIsosurface& addSurface(SoGroup& scene, SoCudaNode& values);

/// A `mesh`, or a `cloud` of points.
Framing addMeshView(const DataFile& file);

/// If the array has one value for each point of its file, adds the `points` and a `cloud` coloured by the values.
std::optional<Framing> addCloudInColorsOf(const DataFile& values);

/// Adds whichever of `volume`, `surface` and `slice` the options name, or `volume` if they name none.
Framing addVolumeView(const DataFile& file);

/// A section, or the `inline`, `crossline` and `time` slices of a cube.
Framing addSeismicView(const DataFile& file);

}  // namespace inventor_cuda::toolkit
