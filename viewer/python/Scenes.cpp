#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaMeshShape.h>

#include "Failure.h"
#include "editing/Saving.h"
#include "graphics/Stage.h"
#include "python/Binding.h"
#include "scene/DataScene.h"
#include "scene/Scene.h"
#include "scene/SceneFile.h"

namespace viewer::python {
namespace {

/// With a camera, since the scene alone does not tell how it is best seen.
Object withView(SoSeparator& scene, const std::vector<std::string>& names, bool hasLegend) {
  const Framing framing = addDataView(scene, {{names.begin(), names.end()}, {}, hasLegend});
  Options square;
  square.size = {720, 720};
  const Stage stage(scene, square, framing);
  stage.camera().setName("camera");
  scene.insertChild(&stage.camera(), 0);
  return toPython(&scene);
}

Object sceneFor(Handle object, const std::vector<std::string>& names, bool hasLegend) {
  auto& array = as<SoCudaNode>(*object, "has no array");
  requireSuccess(array);
  return withView(*makeDataScene(array), names, hasLegend);
}

Object load(Text path, bool trustsSource) {
  if (!isSceneFile(path)) return withView(*makeDataScene(path), {}, true);
  const SoCuda::EngineHold hold;
  const Ref<SoSeparator> root = readSceneFile(path);
  if (trustsSource) trustAllUnder(*root);
  return toPython(root.get());
}

void saveAsScene(SoFieldContainer& object, Text path, Text folder) {
  auto* node = &as<SoNode>(object, "is an engine; save the node that it drives");
  const bool isRoot = node->getTypeId() == SoSeparator::getClassTypeId();
  const Ref<SoSeparator> root(isRoot ? static_cast<SoSeparator*>(node) : new SoSeparator);
  if (!isRoot) root->addChild(node);
  saveScene(SceneIndex(*root), nullptr, folder, path);
}

template <class Node>
void saveResult(SoFieldContainer& object, Text path) {
  auto& node = as<Node>(object, "has no array or mesh, so the name must be a scene's, which ends in .iv or .iv.gz");
  requireSuccess(node);
  if (!node.save(path)) throw ReportedFailure();
}

/// Stock nodes' names of files are relative to `folder`. `scene` holds the object.
void save(Handle object, Text path, Text folder, Handle scene) {
  SoFieldContainer& saved = *object;
  if (hasInventorName(path)) return saveAsScene(saved, path, folder);
  const bool isMesh = !saved.isOfType(SoCudaNode::getClassTypeId());
  if (!SoCuda::checkOutputs({{path, isMesh}}, dynamic_cast<SoNode*>(scene))) throw ReportedFailure();
  isMesh ? saveResult<SoCudaMeshShape>(saved, path) : saveResult<SoCudaNode>(saved, path);
}

}  // namespace

Functions sceneFunctions() {
  return {bound<sceneFor>("scene_for"), bound<hasRoomForLegend>("has_room_for_legend"), bound<load>("load"),
          bound<save>("save")};
}

}  // namespace viewer::python
