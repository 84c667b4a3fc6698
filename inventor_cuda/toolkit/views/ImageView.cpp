#include <Inventor/errors/SoDebugError.h>
#include <Inventor/nodes/SoCoordinate3.h>
#include <Inventor/nodes/SoFaceSet.h>
#include <Inventor/nodes/SoMatrixTransform.h>
#include <Inventor/nodes/SoTextureCoordinate2.h>
#include <Inventor/nodes/SoTranslation.h>
#include <inventor_cuda/SoCudaExtract.h>
#include <inventor_cuda/SoCudaReduce.h>
#include <inventor_cuda/SoCudaSlice.h>
#include <inventor_cuda/SoCudaTexture2.h>
#include <inventor_cuda/toolkit/views/DataViews.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace inventor_cuda::toolkit {
namespace {

/// How a texture lies on the screen. The texture has already turned each of its axes to run with the world's.
struct Frame {
  SbVec2f size;
  bool isTransposed = false;
  bool runsDownwards = false;
};

Frame frameOf(const Layout& array, bool isFile) {
  const Layout layout = array.asImage();
  const Matrix& m = layout.matrix;
  const auto extentOf = [&](int axis) {
    return static_cast<float>(static_cast<double>(layout.dimensions[axis]) * layout.spacing(axis));
  };
  // One row alone would be too thin to see.
  if (layout.dimensions[1] == 1) return {{extentOf(0), extentOf(0) / 10}};
  if (worldAxisOf(layout, 0) > worldAxisOf(layout, 1)) return {{extentOf(1), extentOf(0)}, true};
  // An array that has no orientation gets its first row at the top, as an image has. An array that is not read from a
  // file keeps this rule when its matrix only shifts or scales it.
  const bool isBare =
      m[0][0] > 0 && m[1][1] > 0 && array.description.world.space.empty() && !array.description.world.isPicture;
  return {{extentOf(0), extentOf(1)}, false, isFile ? !array.hasMatrix() : isBare};
}

const std::array<SbVec2f, 4> quadCorners{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};

void addQuad(SoGroup& scene, const Frame& frame) {
  SoMFVec2f& places = add<SoTextureCoordinate2>(scene).point;
  SoMFVec3f& points = add<SoCoordinate3>(scene).point;
  for (int corner = 0; corner < 4; ++corner) {
    const float across = quadCorners[corner][0];
    const float up = frame.runsDownwards ? 1 - quadCorners[corner][1] : quadCorners[corner][1];
    places.set1Value(corner, frame.isTransposed ? SbVec2f(up, across) : SbVec2f(across, up));
    points.set1Value(corner, across * frame.size[0], quadCorners[corner][1] * frame.size[1], 0);
  }
  add<SoFaceSet>(scene);
}

/// A map is drawn at its world position, so that it lines up with other data of the same ground.
void addMapQuad(SoGroup& scene, const Layout& layout) {
  const auto placeOf = [&](const SbVec2f& texel) {
    const auto along = [&](int axis) {
      return (layout.runsBackwards(axis) ? 1 - texel[axis] : texel[axis]) *
                 static_cast<double>(layout.dimensions[axis]) -
             0.5;
    };
    return placeIn(layout, {along(0), along(1), 0});
  };
  const SbVec3f origin(placeOf({0.5F, 0.5F}));
  add<SoTranslation>(scene).translation = origin;
  add<SoTextureCoordinate2>(scene).point.setValues(0, 4, quadCorners.data());
  SoMFVec3f& points = add<SoCoordinate3>(scene).point;
  for (int corner = 0; corner < 4; ++corner)
    points.set1Value(corner, SbVec3f(placeOf(quadCorners[corner]) - SbVec3d(origin)));
  add<SoFaceSet>(scene);
}

/// Unless it has outliers, a grey image keeps a range that follows its data.
void chooseRange(SoCudaColorMap& map, SoCudaNode& image, const Layout& layout) {
  const Overview overview(image);
  const Selection samples(overview.node());
  if (layout.components > 1) {
    if (const std::optional<Range> range = ownRangeOfColors(samples, layout)) map.range.setExact(*range);
    return;
  }
  const Distribution values(samples);
  const std::optional<Statistics> whole = overview.node().getStatistics();
  if (!whole || !values.varies()) return;
  const Range most = imageRangeOf(values, {});
  if (whole->max - whole->min > 1.25 * (most[1] - most[0])) map.range.setExact(most);
}

template <class Node>
void color(Node& texture, const DataFile& file, SoCudaNode& image) {
  SoCudaColorMap& map = file.colorMap;
  const int components = file.layout.components;
  if (file.showsChannels()) {
    map.hasDefaultValues() ? addChannelMaps(texture.channelMaps, image) : texture.colorMap.setValue(&map);
  } else {
    if (map.range.isDefault() && map.scale.isDefault() && !file.showsLabels() && !file.is(Meaning::LABELS))
      chooseRange(map, image, file.layout);
    const bool hasScale = !map.range.isDefault() || !map.scale.isDefault();
    if (components == 1 || hasScale || (components == 2 && !map.hasDefaultValues())) texture.colorMap = &map;
  }
  if ((components > 2 || file.showsChannels()) && (!map.map.isDefault() || !map.colors.isDefault()))
    SoDebugError::postWarning("colors", "a map colours one value, and this file's samples have %d", components);
}

/// Whether the image fits the memory budget and the texture size limit of all current drivers.
bool fitsTexture(SoCudaNode& image, const Layout& layout) {
  // The samples, the texture with its smaller levels, and the copy that it may be written through.
  const double bytes = static_cast<double>(layout.sampleCount()) * static_cast<double>(layout.sampleBytes() + 10);
  return std::ranges::max(layout.dimensions) <= 16384 && bytes <= static_cast<double>(image.getFreeBudget());
}

/// Transforms an image from its own world position to where addQuad() would put it.
SbMatrix placementIn(const Frame& frame, const Layout& array) {
  const Layout layout = array.asImage();
  SbMatrix fromIndices = SbMatrix::identity();
  for (int axis = 0; axis < 2; ++axis) {
    const int side = frame.isTransposed ? 1 - axis : axis;
    const bool isTurned = layout.runsBackwards(axis) != (side == 1 && frame.runsDownwards);
    const float step = (isTurned ? -1.0F : 1.0F) * frame.size[side] / static_cast<float>(layout.dimensions[axis]);
    fromIndices[axis][axis] = 0;
    fromIndices[axis][side] = step;
    fromIndices[3][side] = step / 2 + (isTurned ? frame.size[side] : 0);
  }
  return toWorldOf(layout).inverse() * fromIndices;
}

/// Without a `frame` the image is a map. An image too large for a texture becomes a slice, which is drawn from bricks.
void addImage(const DataFile& file, SoCudaNode* image, const std::optional<Frame>& frame) {
  auto& group = add<SoSeparator>(file.scene, "image");
  const Ref<SoCudaNode> held(image);
  const Layout layout = image->getLayout().value_or(file.layout);
  if (!fitsTexture(*image, layout)) {
    if (frame) add<SoMatrixTransform>(group).matrix = placementIn(*frame, layout);
    auto& slice = add<SoCudaSlice>(group);
    slice.input = image;
    slice.axis = layout.dimensions[2] == 1   ? SoCudaSlice::Z
                 : layout.dimensions[1] == 1 ? SoCudaSlice::Y
                                             : SoCudaSlice::X;
    return color(slice, file, *image);
  }
  auto& texture = add<SoCudaTexture2>(group);
  texture.model = SoCudaTexture2::REPLACE;
  texture.wrapS = SoCudaTexture2::CLAMP;
  texture.wrapT = SoCudaTexture2::CLAMP;
  texture.input = image;
  color(texture, file, *image);
  frame ? addQuad(group, *frame) : addMapQuad(group, file.layout);
}

SoCudaNode* maximumOf(SoCudaNode& volume, const std::string& name) {
  auto* projection = new SoCudaReduce;
  projection->setName(name.c_str());
  projection->input = &volume;
  projection->operation = SoCudaReduce::MAX;
  projection->axis = SoCudaReduce::Z;
  return projection;
}

SoCudaNode* middleLineOf(const DataFile& file) {
  auto* section = new SoCudaExtract;
  section->setName("section");
  section->input = &file.node;
  section->origin.setValue(0, 0, static_cast<int>(file.layout.dimensions[2] / 2));
  section->size.setValue(0, 0, 1);
  return section;
}

}  // namespace

Framing addImageView(const DataFile& file) {
  if (!file.channels.empty()) {
    auto& slice = add<SoCudaSlice>(file.scene, "image");
    DataFile flat = file;
    for (std::size_t channel = 0; isVolume(file.layout) && channel < file.channels.size(); ++channel)
      flat.channels[channel] =
          maximumOf(*file.channels[channel], "projection" + (channel > 0 ? std::to_string(channel) : ""));
    showChannels(flat, slice, {"interpolation"});
    return {};
  }
  SoCudaNode* const image = isVolume(file.layout) ? maximumOf(file.node, "projection") : &file.node;
  const World& world = file.layout.description.world;
  if (world.isMap() && file.layout.dimensions[1] > 1) {
    addImage(file, image, std::nullopt);
    return {.world = world};
  }
  addImage(file, image, frameOf(file.layout, dynamic_cast<SoCudaFile*>(&file.node) != nullptr));
  return {};
}

Framing addSectionView(const DataFile& file) {
  // Seconds and line numbers have no natural aspect ratio. Time runs downwards.
  addImage(file, isVolume(file.layout) ? middleLineOf(file) : &file.node, Frame{{3, 2}, true, true});
  return {.isOrthographic = true};
}

}  // namespace inventor_cuda::toolkit
