#include <Inventor/SoFullPath.h>
#include <Inventor/actions/SoGetBoundingBoxAction.h>
#include <Inventor/actions/SoGetMatrixAction.h>
#include <Inventor/actions/SoSearchAction.h>
#include <Inventor/nodekits/SoBaseKit.h>
#include <Inventor/nodes/SoFile.h>
#include <Inventor/nodes/SoText2.h>
#include <inventor_cuda/toolkit/rendering/SceneQueries.h>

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

// Coin's way into a node kit is a cast which the language does not allow.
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

}  // namespace inventor_cuda::toolkit
