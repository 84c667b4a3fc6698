#include "inventor_cuda/drawing/Postponing.h"

#include "interop/gl/Bindings.h"

#include <Inventor/SoFullPath.h>
#include <Inventor/elements/SoDepthBufferElement.h>
#include <Inventor/elements/SoShapeStyleElement.h>
#include <Inventor/misc/SoChildList.h>
#include <Inventor/misc/SoState.h>
#include <inventor_cuda/SoCudaColorMap.h>
#include <inventor_cuda/SoCudaNode.h>
#include <inventor_cuda/SoCudaSlice.h>

#include <algorithm>
#include <unordered_map>

namespace inventor_cuda {
namespace {

struct Wait {
  SoGLRenderAction* action = nullptr;  ///< Null if nothing waits.
  Postponed work;
  SoGLRenderAction::SoGLRenderAbortCB* hostCallback = nullptr;
  void* hostClosure = nullptr;
};

Wait currentWait;
/// While this action draws its last node, beforeNode() is sure to end the wait afterwards.
const SoGLRenderAction* actionInLastNode = nullptr;

/// Compares the exact class, since a derived class may draw anything.
bool isOneOf(const SoNode& node, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, node.getTypeId().getName().getString()) > 0;
}

bool visitsAllChildren(const SoNode& node) {
  return isOneOf(node, {"Group", "Separator", "Selection", "TransformSeparator"});
}
bool isPlainGroup(const SoNode& node) { return visitsAllChildren(node) || isOneOf(node, {"Switch", "File"}); }

/// What a node and those below it may do to the picture. Our own shapes end the wait themselves if they must.
enum class Effect { NONE, STOCK_SHAPES, UNKNOWN };

Effect effectOf(const SoNode& node) {
  // Coin may draw a group from a cache, without calling the abort callback before its children.
  static std::unordered_map<SbUniqueId, Effect> ofGroups;
  if (isPlainGroup(node)) {
    if (const auto known = ofGroups.find(node.getNodeId()); known != ofGroups.end()) return known->second;
    Effect most = Effect::NONE;
    for (int index = 0; most != Effect::UNKNOWN && index < node.getChildren()->getLength(); ++index)
      most = std::max(most, effectOf(*(*node.getChildren())[index]));
    if (ofGroups.size() > 1 << 16) ofGroups.clear();
    return ofGroups[node.getNodeId()] = most;
  }
  if (node.isOfType(SoCudaBaseShape::getClassTypeId()))
    return node.isOfType(SoCudaSlice::getClassTypeId()) ? Effect::UNKNOWN : Effect::NONE;
  if (isOneOf(node, {"Cone", "Cube", "Cylinder", "FaceSet", "IndexedFaceSet", "IndexedLineSet",
                     "IndexedTriangleStripSet", "LineSet", "PointSet", "QuadMesh", "Sphere", "TriangleStripSet"}))
    return Effect::STOCK_SHAPES;
  const bool isProperty = isOneOf(
      node, {"BaseColor",          "ClipPlane", "Complexity",    "Coordinate3",   "DirectionalLight", "DrawStyle",
             "Environment",        "Info",      "Label",         "LightModel",    "Material",         "MaterialBinding",
             "MatrixTransform",    "Normal",    "NormalBinding", "PickStyle",     "PointLight",       "Rotation",
             "RotationXYZ",        "Rotor",     "Scale",         "ShapeHints",    "SpotLight",        "Texture2",
             "TextureCoordinate2", "Transform", "Translation",   "VertexProperty"});
  return isProperty || node.isOfType(SoCudaNode::getClassTypeId()) || node.isOfType(SoCudaColorMap::getClassTypeId())
             ? Effect::NONE
             : Effect::UNKNOWN;
}

bool mayComeBefore(const SoNode& node, SoGLRenderAction& action) {
  const Effect effect = effectOf(node);
  if (effect != Effect::STOCK_SHAPES) return effect == Effect::NONE;
  SoState* state = action.getState();
  const int type = SoShapeStyleElement::getTransparencyType(state);
  const auto test = SoDepthBufferElement::getFunction(state);
  return type != SoGLRenderAction::ADD && type != SoGLRenderAction::BLEND && !action.isSmoothing() &&
         SoDepthBufferElement::getTestEnable(state) && SoDepthBufferElement::getWriteEnable(state) &&
         (test == SoDepthBufferElement::LESS || test == SoDepthBufferElement::LEQUAL);
}

/// Calls `test` with each node above the present one, and with the index of the child that leads down from it.
template <class Test>
bool hasAncestor(SoGLRenderAction& action, const Test& test) {
  const auto& path = *static_cast<const SoFullPath*>(action.getCurPath());
  for (int depth = 1; depth < path.getLength(); ++depth) {
    if (test(*path.getNode(depth - 1), path.getIndex(depth))) return true;
  }
  return false;
}

bool isSureToGoOn(SoGLRenderAction& action, const Postponed& work) {
  const auto hasMore = [](const SoNode& group, int index) {
    return visitsAllChildren(group) && index + 1 < group.getChildren()->getLength();
  };
  return actionInLastNode == &action || hasAncestor(action, hasMore) || work.hasTransparentPass(action);
}

Postponed stopWaiting() {
  Wait wait = std::exchange(currentWait, {});
  wait.action->setAbortCallback(wait.hostCallback, wait.hostClosure);
  return std::move(wait.work);
}

SoGLRenderAction::AbortCode beforeNode(void* /*closure*/) {
  SoGLRenderAction& action = *currentWait.action;
  const auto code =
      currentWait.hostCallback ? currentWait.hostCallback(currentWait.hostClosure) : SoGLRenderAction::CONTINUE;
  SoNode& node = *action.getCurPathTail();
  if (code != SoGLRenderAction::CONTINUE || action.isRenderingTranspPaths() || !mayComeBefore(node, action))
    showPostponed();
  if (!currentWait.action || isSureToGoOn(action, currentWait.work)) return code;
  // Coin would not call back after this last node. So the node is drawn from here, and Coin is told to skip it.
  const SoGLRenderAction* const outer = std::exchange(actionInLastNode, &action);
  node.GLRenderBelowPath(&action);
  actionInLastNode = outer;
  if (currentWait.action && !currentWait.work.hasTransparentPass(action)) showPostponed();
  return SoGLRenderAction::PRUNE;
}

}  // namespace

bool postpone(SoGLRenderAction& action, Postponed work) {
  const bool isUsualPass = action.getWhatAppliedTo() == SoAction::NODE && !action.isRenderingTranspPaths() &&
                           !action.isRenderingDelayedPaths() &&
                           action.getTransparencyType() != SoGLRenderAction::SORTED_LAYERS_BLEND;
  const auto isUnusual = [](const SoNode& group, int /*index*/) { return !isPlainGroup(group); };
  if (currentWait.action) stopWaiting();
  if (!isUsualPass || hasAncestor(action, isUnusual) || !isSureToGoOn(action, work)) return false;
  currentWait = {&action, std::move(work)};
  action.getAbortCallback(currentWait.hostCallback, currentWait.hostClosure);
  action.setAbortCallback(beforeNode, nullptr);
  return true;
}

void showPostponed(const void* spared) {
  if (!currentWait.action || currentWait.work.owner == spared) return;
  SoGLRenderAction& action = *currentWait.action;
  const Postponed work = stopWaiting();
  const DisplayListPause pause(action.getState()->isCacheOpen());
  work.show(action);
}

SoGLRenderAction::SoGLRenderAbortCB* abortCallbackOf(const SoGLRenderAction& action) {
  SoGLRenderAction::SoGLRenderAbortCB* callback = nullptr;
  void* closure = nullptr;
  action.getAbortCallback(callback, closure);
  return callback == beforeNode ? currentWait.hostCallback : callback;
}

}  // namespace inventor_cuda
