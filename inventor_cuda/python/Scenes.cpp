#include <Inventor/fields/SoMFNode.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaFile.h>
#include <inventor_cuda/SoCudaMeshShape.h>
#include <inventor_cuda/SoCudaStatistics.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/scene/Edit.h>
#include <inventor_cuda/toolkit/scene/ObjectGraph.h>
#include <inventor_cuda/toolkit/scene/SceneFile.h>
#include <inventor_cuda/toolkit/views/DataScene.h>

#include <map>

#include "inventor_cuda/python/Binding.h"
#include "inventor_cuda/python/LazyArray.h"

namespace inventor_cuda::python {
namespace {

Handle sceneFor(Handle object, const std::vector<std::string>& ways, bool hasLegend) {
  auto& array = as<SoCudaNode>(*object, "has no array");
  requireSuccess(array);
  SoSeparator* const scene = SoCuda::makeScene(array, ways, hasLegend);
  if (!scene) throw ReportedFailure();
  return scene;
}

Object load(Text path, bool trustsSource) {
  if (!isSceneFile(path)) {
    const Ref data(new SoCudaFile);
    data->setName("data");
    data->filename = path.c_str();
    SoSeparator* const scene = SoCuda::makeScene(*data);
    if (!scene) throw ReportedFailure();
    return toPython(scene);
  }
  const SoCuda::EngineHold hold;
  const Ref<SoSeparator> root = readSceneFile(path);
  if (trustsSource) trustAllUnder(*root);
  return toPython(root.get());
}

void saveAsScene(SoFieldContainer& object, Text path, Text folder) {
  auto* node = &as<SoNode>(object, "is an engine; save the node that it drives");
  if (!thoseOfType<SoCudaLazyArray>(objectsUnder(*node)).empty())
    throw Failure("a scene cannot hold a lazy array; save that as Zarr, and read it with an SoCudaFile");
  const bool isRoot = node->getTypeId() == SoSeparator::getClassTypeId();
  const Ref<SoSeparator> root(isRoot ? static_cast<SoSeparator*>(node) : new SoSeparator);
  if (!isRoot) root->addChild(node);
  saveScene(*root, nullptr, folder, path);
}

/// Replaces each node wherever it is a child or a field's value.
void replaceIn(Edit& edit, SoFieldContainer& root, const std::map<Handle, SoNode*>& replacements) {
  for (SoFieldContainer* object : objectsUnder(root)) {
    for (const Link& link : linksFrom(*object)) {
      if (!replacements.contains(link.to) || link.kind == Link::Kind::CONNECTION) continue;
      SoNode& replacement = *replacements.at(link.to);
      if (auto* one = dynamic_cast<SoSFNode*>(link.field)) {
        edit.setNode(*one, &replacement);
      } else if (auto* many = dynamic_cast<SoMFNode*>(link.field)) {
        edit.remember(*many);
        many->set1Value(link.index, &replacement);
      } else if (auto* group = dynamic_cast<SoGroup*>(object)) {
        edit.replaceChild(*group, link.index, replacement);
      }
    }
  }
}

void replace(Handle root, Handle old, Handle replacement) {
  Edit edit;
  replaceIn(edit, *root, {{old, &as<SoNode>(*replacement, "is no node")}});
}

void disconnectAll(Edit& edit, SoFieldContainer& root) {
  const std::vector<SoFieldContainer*> objects = objectsUnder(root);
  for (SoCudaStatistics* engine : thoseOfType<SoCudaStatistics>(objects)) requireSuccess(*engine);
  for (SoFieldContainer* object : objects) {
    for (const Link& link : dynamic_cast<SoNode*>(object) ? linksFrom(*object) : std::vector<Link>()) {
      if (link.kind != Link::Kind::CONNECTION) continue;
      edit.remember(*link.field);
      link.field->disconnect();
      link.field->setDefault(FALSE);
    }
  }
}

/// Saves a scene for another process, with `standIns` in place of `nodes`. Without `keepsConnections`, connected fields
/// are saved with their current values.
void saveForPickle(Handle object, Text path, Text folder, const std::vector<Handle>& nodes,
                   const std::vector<Handle>& standIns, bool keepsConnections) {
  const Ref root(new SoSeparator);
  root->addChild(&as<SoNode>(*object, "is an engine; pickle the node that it drives"));
  const auto undo = [](Edit* edit) { edit->toggle(); };
  Edit edit;
  const std::unique_ptr<Edit, decltype(undo)> undoing(&edit);
  if (!keepsConnections) disconnectAll(edit, *root);
  std::map<Handle, SoNode*> replacements;
  for (std::size_t index = 0; index < nodes.size(); ++index)
    replacements[nodes[index]] = &as<SoNode>(*standIns.at(index), "is no node");
  replaceIn(edit, *root, replacements);
  saveScene(*root, nullptr, folder, path, true);
}

template <class Node>
void saveResult(SoFieldContainer& object, Text path) {
  auto& node = as<Node>(object, "has no array or mesh, so the name must be a scene's, which ends in .iv or .iv.gz");
  requireSuccess(node);
  if (!node.save(path)) throw ReportedFailure();
}

/// File names in Coin's own nodes are relative to `folder`. `scene` is the scene that holds the object.
void save(Handle object, Text path, Text folder, Handle scene) {
  SoFieldContainer& saved = *object;
  if (hasInventorName(path)) return saveAsScene(saved, path, folder);
  const bool isMesh = !saved.isOfType(SoCudaNode::getClassTypeId());
  if (!SoCuda::checkOutputs({{path, isMesh}}, dynamic_cast<SoNode*>(scene))) throw ReportedFailure();
  isMesh ? saveResult<SoCudaMeshShape>(saved, path) : saveResult<SoCudaNode>(saved, path);
}

}  // namespace

Functions sceneFunctions() {
  return {bound<sceneFor>("scene_for"), bound<hasRoomForLegend>("has_room_for_legend"),
          bound<load>("load"),          bound<save>("save"),
          bound<replace>("replace"),    bound<saveForPickle>("save_for_pickle")};
}

}  // namespace inventor_cuda::python
