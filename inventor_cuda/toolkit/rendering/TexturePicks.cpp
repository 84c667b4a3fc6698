#include <Inventor/SoPath.h>
#include <Inventor/nodes/SoGroup.h>
#include <inventor_cuda/SoCudaConvert.h>
#include <inventor_cuda/SoCudaExtract.h>
#include <inventor_cuda/toolkit/Ref.h>
#include <inventor_cuda/toolkit/rendering/TexturePicks.h>
#include <inventor_cuda/toolkit/views/Layouts.h>

#include <cmath>

namespace inventor_cuda::toolkit {
namespace {

/// The last of ours before the path's end.
SoCudaTexture2* textureOn(const SoPath& path) {
  for (int depth = path.getLength() - 1; depth > 0; --depth) {
    const auto* group = dynamic_cast<const SoGroup*>(path.getNode(depth - 1));
    for (int index = path.getIndex(depth) - 1; group && index >= 0; --index) {
      if (auto* texture = dynamic_cast<SoCudaTexture2*>(group->getChild(index))) return texture;
    }
  }
  return nullptr;
}

/// A texture drops an axis of length 1, and turns back those that run against the world's.
SbVec3i32 sampleAt(const Layout& layout, const SoCudaTexture2& texture, const SbVec4f& coordinates) {
  const Layout image = layout.asImage();
  std::array<std::int64_t, 2> inImage{};
  for (int axis = 0; axis < 2; ++axis) {
    const bool repeats = (axis == 0 ? texture.wrapS : texture.wrapT).getValue() == SoCudaTexture2::REPEAT;
    const double part = repeats ? coordinates[axis] - std::floor(coordinates[axis]) : coordinates[axis];
    const auto count = static_cast<double>(image.dimensions[axis]);
    const auto place = static_cast<std::int64_t>(std::fmin(std::fmax(part * count, 0), count - 1));
    inImage[axis] = image.runsBackwards(axis) ? image.dimensions[axis] - 1 - place : place;
  }
  return indexOf(layout, inImage[1] * image.dimensions[0] + inImage[0]);
}

}  // namespace

std::optional<TexturePick> textureUnder(const SoPickedPoint& hit) {
  SoCudaTexture2* const texture = textureOn(*hit.getPath());
  auto* const array = texture ? dynamic_cast<SoCudaNode*>(texture->input.getValue()) : nullptr;
  const std::optional<Layout> layout = array && !array->getError() ? array->getLayout() : std::nullopt;
  if (!layout || layout->sampleCount() == 0 || layout->asImage().dimensions[2] > 1) return std::nullopt;
  return TexturePick{texture, array, *layout, sampleAt(*layout, *texture, hit.getTextureCoords())};
}

std::vector<double> valuesOfSample(SoCudaNode& array, const Layout& layout, const SbVec3i32& index) {
  auto* sample = new SoCudaExtract;
  sample->input = &array;
  sample->origin = index;
  sample->size.setValue(1, 1, 1);
  const Ref<SoCudaConvert> exact(new SoCudaConvert);
  exact->input = sample;
  exact->type = SoCudaNode::COMPLEX_DOUBLE;
  std::vector<double> parts(2 * layout.components);
  std::vector<double> values;
  if (!exact->copyToHost(parts.data(), parts.size() * sizeof(double))) return values;
  for (std::size_t part = 0; part < parts.size(); part += 2)
    values.push_back(isComplex(layout.type) ? std::hypot(parts[part], parts[part + 1]) : parts[part]);
  return values;
}

}  // namespace inventor_cuda::toolkit
