#pragma once

#include <Inventor/SoPickedPoint.h>
#include <inventor_cuda/SoCudaNode.h>
#include <inventor_cuda/SoCudaTexture2.h>

#include <optional>
#include <vector>

/// An image is often a texture on a stock shape, whose picks know nothing of its samples.
namespace inventor_cuda::toolkit {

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
