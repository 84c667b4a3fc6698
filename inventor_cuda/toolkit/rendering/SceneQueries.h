#pragma once

#include <Inventor/SbVec2s.h>
#include <Inventor/SbXfBox3f.h>
#include <Inventor/SoPath.h>
#include <inventor_cuda/toolkit/Ref.h>

/// What Coin's actions tell of a scene in a viewport of some size.
namespace inventor_cuda::toolkit {

/// These look inside node kits too. The path is null if there is no such node.
Ref<SoPath> findFirst(SoNode& root, const SoType& type);
SoNode* tailOf(SoPath& path);
/// This looks inside included files as well.
bool holdsAnywhere(SoNode& root, const SoType& type);

SbMatrix toWorldAt(SoPath& path, const SbVec2s& size);
SbXfBox3f worldBoundsOf(SoNode& root, const SbVec2s& size);

}  // namespace inventor_cuda::toolkit
