#include <Inventor/SoFullPath.h>
#include <Inventor/SoPath.h>
#include <Inventor/actions/SoGetBoundingBoxAction.h>
#include <Inventor/actions/SoGetMatrixAction.h>
#include <Inventor/actions/SoSearchAction.h>
#include <Inventor/nodekits/SoBaseKit.h>
#include <Inventor/nodes/SoFile.h>
#include <Inventor/nodes/SoGroup.h>
#include <Inventor/nodes/SoText2.h>
#include <inventor_cuda/SoCudaConvert.h>
#include <inventor_cuda/SoCudaExtract.h>
#include <inventor_cuda/toolkit/Ref.h>
#include <inventor_cuda/toolkit/rendering/SceneQueries.h>
#include <inventor_cuda/toolkit/views/Layouts.h>

#include <cmath>

namespace inventor_cuda::toolkit {

Ref<SoPath> findFirst(SoNode& root, const SoType& type) {
  const SbBool searchedKits = SoBaseKit::isSearchingChildren();
  SoBaseKit::setSearchingChildren(TRUE);
  SoSearchAction search;
  search.setType(type);
  search.apply(&root);
  SoBaseKit::setSearchingChildren(searchedKits);
  return Ref<SoPath>(search.getPath());
}

// Coin reaches the nodes inside a kit by a cast that C++ does not allow.
__attribute__((no_sanitize("vptr"))) SoNode* tailOf(SoPath& path) { return static_cast<SoFullPath&>(path).getTail(); }

bool holdsAnywhere(SoNode& root, const SoType& type) {
  const SbBool searchedFiles = SoFile::getSearchOK();
  SoFile::setSearchOK(TRUE);
  const bool isFound = findFirst(root, type) != nullptr;
  SoFile::setSearchOK(searchedFiles);
  return isFound;
}

SbMatrix toWorldAt(SoPath& path, const SbVec2s& size) {
  SoGetMatrixAction action{SbViewportRegion(size)};
  action.apply(&path);
  return action.getMatrix();
}

SbXfBox3f worldBoundsOf(SoNode& root, const SbVec2s& size) {
  SoGetBoundingBoxAction action{SbViewportRegion(size)};
  action.apply(&root);
  SbXfBox3f box = action.getXfBoundingBox();
  // Text2 has no box while it is outside the view, and so could never be brought into it.
  if (const Ref<SoPath> label = box.isEmpty() ? findFirst(root, SoText2::getClassTypeId()) : Ref<SoPath>()) {
    box = SbXfBox3f(SbVec3f(0, 0, 0), SbVec3f(0, 0, 0));
    box.setTransform(toWorldAt(*label, size));
  }
  return box;
}

namespace {

/// The last SoCudaTexture2 before the end of the path.
SoCudaTexture2* textureOn(const SoPath& path) {
  for (int depth = path.getLength() - 1; depth > 0; --depth) {
    const auto* group = dynamic_cast<const SoGroup*>(path.getNode(depth - 1));
    for (int index = path.getIndex(depth) - 1; group && index >= 0; --index) {
      if (auto* texture = dynamic_cast<SoCudaTexture2*>(group->getChild(index))) return texture;
    }
  }
  return nullptr;
}

/// A texture drops an axis of length 1, and flips the axes that run against the world's.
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
