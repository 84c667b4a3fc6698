#include <Inventor/fields/SoMFNode.h>
#include <inventor_cuda/SoCudaFile.h>
#include <inventor_cuda/SoCudaRegions.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/scene/Edit.h>
#include <inventor_cuda/toolkit/scene/FieldEdits.h>

#include <algorithm>
#include <ranges>

#include "Toolkit.h"
#include "editing/Arrays.h"
#include "editing/ColorFitting.h"
#include "editing/EditorState.h"
#include "editing/Figures.h"
#include "editing/Filters.h"
#include "editing/SceneIndex.h"
#include "editing/Views.h"
#include "editing/Visibility.h"

namespace viewer {
namespace {

/// After an edit: adds the array to the root if nothing else holds it any more.
void keepInScene(Edit& edit, SoGroup& root, SoCudaNode& array) {
  if (!leadsTo(root, array) && !needsIteration(array)) edit.appendChild(root, array);
}

/// Removes every use of an object. Nodes that read a removed compute node get its input instead.
void removeObject(Edit& edit, const SceneIndex& scene, SoFieldContainer& object) {
  const bool isArray = dynamic_cast<SoCudaNode*>(&object) != nullptr;
  SoCudaNode* const input = firstInputOf(object);
  for (const Link& link : scene.linksTo(object) | std::views::reverse) {
    if (!link.field) continue;
    edit.remember(*link.field);
    if (link.kind == Link::Kind::CONNECTION) {
      link.field->disconnect();
    } else if (auto* many = dynamic_cast<SoMFNode*>(link.field)) {
      many->deleteValues(link.index, 1);
    } else {
      edit.setNode(*static_cast<SoSFNode*>(link.field), isArray ? input : nullptr);
    }
  }
  std::vector<Place> places = outerPlacesOf(scene, object);
  std::ranges::sort(places, std::greater(), &Place::index);
  for (const Place& place : places) edit.removeChild(*place.group, place.index);
  if (input) keepInScene(edit, scene.root(), *input);
}

SoSFNode& nodeFieldNamed(const SoFieldContainer& object, const std::string& name) {
  auto* field = dynamic_cast<SoSFNode*>(&fieldNamed(object, name));
  if (!field) throw Failure(name + " holds no node");
  return *field;
}

std::string hintToShow(const SoFieldContainer& array) {
  return "Nothing shows " + labelOf(array) + " yet. Press S to choose how it is shown.";
}

}  // namespace

void Editor::State::edit(const std::string& label, Gesture gesture, const std::function<void(Edit&)>& change) {
  document->edit(label, gesture, change);
  afterEdit();
}

void Editor::State::afterEdit() {
  current.probe.reset();
  // The anchors may point to nodes that have been removed.
  if (std::ranges::any_of(current.anchors,
                          [&](const Anchor& anchor) { return firstInputOf(*anchor.shape) != anchor.array; }))
    current.anchors.clear();
  if (notice.kind == Notice::Kind::NEWS) notice.text.clear();
  watch.watchOnly(document->files());
}

void Editor::select(ObjectId id) {
  state_->document->select(id);
  state_->current.pages.clear();
}

void Editor::showPage(const std::string& field, int first) { state_->current.pages[field] = first; }

void Editor::change(ObjectId id, const std::vector<FieldEdit>& changes, Gesture gesture) {
  if (changes.empty()) return;
  SoFieldContainer& object = state_->document->editable(id);
  state_->edit("Change " + labelOf(object) + '.' + changes.front().field, gesture, [&](Edit& edit) {
    for (const FieldEdit& one : changes) {
      changeField(edit, object, one);
      state_->document->usersValues().note(fieldNamed(object, one.field));
    }
  });
}

void Editor::link(ObjectId id, const std::string& field, ObjectId node) {
  const Document& document = *state_->document;
  const SoFieldContainer& object = document.editable(id);
  SoSFNode& holder = nodeFieldNamed(object, field);
  auto* held = node == ObjectId::NONE ? nullptr : dynamic_cast<SoNode*>(&document.editable(node));
  if (held) requireNoCycle(object, *held);
  auto* former = dynamic_cast<SoCudaNode*>(holder.getValue());
  if (held == holder.getValue()) return;
  state_->edit("Change " + labelOf(object) + '.' + field, Gesture::NONE, [&](Edit& edit) {
    edit.setNode(holder, held);
    if (former) keepInScene(edit, document.scene().root(), *former);
  });
}

void Editor::linkNewColorMap(ObjectId id, const std::string& field) {
  SoSFNode& holder = nodeFieldNamed(state_->document->editable(id), field);
  state_->edit("Add a colour map", Gesture::NONE, [&](Edit& edit) { edit.setNode(holder, new SoCudaColorMap); });
}

void Editor::rename(ObjectId id, const std::string& name) {
  SoFieldContainer& object = state_->document->editable(id);
  requireName(name);
  if (name == object.getName().getString()) return;
  state_->edit("Rename " + labelOf(object), Gesture::NONE, [&](Edit& edit) { edit.rename(object, name); });
}

void Editor::addFilter(const std::string& name) {
  Document& document = *state_->document;
  auto& array = static_cast<SoCudaNode&>(document.editable(idOf(&state_->selectedArray())));
  state_->edit("Add " + name, Gesture::NONE,
               [&](Edit& edit) { select(idOf(&viewer::addFilter(edit, document.scene(), array, name))); });
  if (document.scene().usesOf(*document.selected()).empty() && !dynamic_cast<SoCudaRegions*>(document.selected()))
    state_->tell(Notice::Kind::NEWS, hintToShow(*document.selected()));
}

void Editor::addView(const std::string& name) {
  Document& document = *state_->document;
  auto& array = static_cast<SoCudaNode&>(document.editable(idOf(&state_->selectedArray())));
  const bool wasEmpty = document.stage().isEmpty();
  const SbVec3f sight = document.stage().viewVolume().getProjectionDirection();
  state_->edit("Add " + name, Gesture::NONE,
               [&](Edit& edit) { select(idOf(&viewer::addView(edit, document.scene(), array, name, sight))); });
  if (wasEmpty) document.stage().viewAll();
}

void Editor::addFile(const std::string& path) {
  const SceneIndex& scene = state_->document->scene();
  const Ref<SoCudaFile> file(new SoCudaFile);
  file->setName(scene.freeName("data").c_str());
  file->filename = std::filesystem::absolute(path).c_str();
  if (const std::optional<inventor_cuda::NodeError> error = file->getError()) throw ReportedFailure(error->text());
  bool isOverlaid = false;
  state_->edit("Add " + std::filesystem::path(path).filename().string(), Gesture::NONE, [&](Edit& edit) {
    isOverlaid = overlayIfMask(edit, scene, *file);
    if (!isOverlaid) edit.appendChild(scene.root(), *file);
    select(idOf(file.get()));
  });
  state_->tell(Notice::Kind::NEWS,
               isOverlaid ? "It is taken for labels, which its field meaning says." : hintToShow(*file));
}

void Editor::fitColors() {
  const Subject subject = state_->subject();
  if (!subject.colors) return;
  state_->document->editable(idOf(subject.colors));

  state_->edit("Fit the colours", Gesture::NONE, [&](Edit& edit) { fitToValues(edit, subject); });
}

void Editor::zoomHistogram(bool isZoomed) { state_->current.study.zoom(state_->subject(), isZoomed); }

void Editor::setShown(ObjectId id, bool isToShow) {
  const SceneIndex& scene = state_->document->scene();
  SoFieldContainer& object = state_->document->editable(id);
  const std::optional<bool> shows = isShown(scene, object);
  if (!shows) throw Failure(labelOf(object) + " cannot be hidden by itself");
  if (*shows == isToShow) return;
  state_->edit((isToShow ? "Show " : "Hide ") + labelOf(object), Gesture::NONE, [&](Edit& edit) {
    auto* array = dynamic_cast<SoCudaNode*>(&object);
    if (!array) return (isToShow ? showChild : hideChild)(edit, scene, static_cast<SoNode&>(object));
    std::vector<SoSFNode*>& uses = state_->current.usesBeforeBypass[id];
    if (isToShow) return putIntoChain(edit, scene, *array, uses);
    uses = scene.usesOf(*array);
    bypass(edit, scene, *array);
  });
}

void Editor::remove(ObjectId id) {
  Document& document = *state_->document;
  SoFieldContainer& object = document.editable(id);
  state_->edit("Remove " + labelOf(object), Gesture::NONE, [&](Edit& edit) {
    removeObject(edit, document.scene(), object);
    if (document.selected() == &object) select(idOf(firstInputOf(object)));
  });
}

void Editor::undo() {
  state_->current.playedSimulation = ObjectId::NONE;
  state_->document->undo();
  state_->afterEdit();
}

void Editor::redo() {
  state_->current.playedSimulation = ObjectId::NONE;
  state_->document->redo();
  state_->afterEdit();
}

}  // namespace viewer
