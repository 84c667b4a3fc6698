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

/// Questions about a scene that Coin's actions answer. `size` is the viewport's.
namespace inventor_cuda::toolkit {

/// Also searches inside node kits. The path is null if there is no such node.
Ref<SoPath> findFirst(SoNode& root, const SoType& type);
SoNode* tailOf(SoPath& path);
/// This looks inside included files as well.
bool holdsAnywhere(SoNode& root, const SoType& type);

SbMatrix toWorldAt(SoPath& path, const SbVec2s& size);
SbXfBox3f worldBoundsOf(SoNode& root, const SbVec2s& size);

// The sample under a picked texture. An image is often a texture on a Coin shape, whose picks name no sample.

struct TexturePick {
  SoCudaTexture2* texture;
  SoCudaNode* array;
  Layout layout;
  SbVec3i32 index;
};
/// Returns nothing unless the shape has an SoCudaTexture2.
std::optional<TexturePick> textureUnder(const SoPickedPoint& hit);

/// One value for each component. A complex value is given as its magnitude.
std::vector<double> valuesOfSample(SoCudaNode& array, const Layout& layout, const SbVec3i32& index);

}  // namespace inventor_cuda::toolkit
