#pragma once

#include <Inventor/SbVec2s.h>
#include <Inventor/SbXfBox3f.h>
#include <Inventor/SoPath.h>
#include <Inventor/SoPickedPoint.h>
#include <inventor_cuda/SoCudaNode.h>
#include <inventor_cuda/SoCudaTexture2.h>
#include <inventor_cuda/toolkit/Ref.h>

#include <optional>
#include <vector>

/// What Coin's actions tell of a scene in a viewport of some size.
namespace inventor_cuda::toolkit {

/// These look inside node kits too. The path is null if there is no such node.
Ref<SoPath> findFirst(SoNode& root, const SoType& type);
SoNode* tailOf(SoPath& path);
/// This looks inside included files as well.
bool holdsAnywhere(SoNode& root, const SoType& type);

SbMatrix toWorldAt(SoPath& path, const SbVec2s& size);
SbXfBox3f worldBoundsOf(SoNode& root, const SbVec2s& size);

// An image is often a texture on a stock shape, whose picks know nothing of its samples.

struct TexturePick {
  SoCudaTexture2* texture;
  SoCudaNode* array;
  Layout layout;
  SbVec3i32 index;
};
/// Nothing unless the shape has a texture of ours.
std::optional<TexturePick> textureUnder(const SoPickedPoint& hit);

/// A complex one as its magnitude.
std::vector<double> valuesOfSample(SoCudaNode& array, const Layout& layout, const SbVec3i32& index);

}  // namespace inventor_cuda::toolkit
