#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <algorithm>

#include "Examples.h"
#include "panels/FileDialog.h"
#include "panels/Workspace.h"

namespace viewer {
namespace {

constexpr int ctrl = GLFW_MOD_CONTROL;
constexpr int shift = GLFW_MOD_SHIFT;

std::string withDetail(const char* label, const std::string& detail) {
  return detail.empty() ? label : label + (": " + detail);
}

}  // namespace

void Workspace::leave(std::function<void()> action) {
  if (!channel_.mayBeEdited()) return action();
  dialogs_.push_back(askBeforeLeaving([this] { save(false); }, std::move(action)));
}

void Workspace::open(const std::string& path) {
  leave([this, path] { channel_.open(&Editor::open, path); });
}

std::filesystem::path Workspace::folder() const {
  const std::filesystem::path path = channel_.scene().path;
  return path.has_parent_path() ? path.parent_path() : ".";
}

void Workspace::askToWrite(const std::string& title, const std::string& name, std::vector<std::string> endings,
                           void (Editor::*write)(const std::string&)) {
  const std::filesystem::path suggestion = folder() / (name + endings.front());
  dialogs_.push_back(
      std::make_unique<FileDialog>(title, suggestion, std::move(endings),
                                   [this, write](const auto& path) { lastWrite_ = channel_.send(write, path); }));
}

void Workspace::save(bool asksForName) {
  const Snapshot& scene = channel_.scene();
  // If another program has written the file, the dialog below asks before replacing it.
  if (scene.canSaveInPlace && !asksForName) {
    lastWrite_ = channel_.send(&Editor::saveInPlace, scene.path);
    return;
  }
  const std::string name = withoutEnding(std::filesystem::path(scene.path).filename());
  askToWrite("Save the scene", name.empty() || name.find_first_of("*?%") != std::string::npos ? "scene" : name,
             {".iv", ".iv.gz"}, &Editor::save);
}

std::vector<Action> Workspace::fileActions() {
  const Snapshot& scene = channel_.scene();
  const auto askToRead = [this](const char* title, const std::filesystem::path& start,
                                std::function<void(const std::string&)> onChoice) {
    dialogs_.push_back(
        std::make_unique<FileDialog>(title, start / "", std::vector<std::string>(), std::move(onChoice)));
  };
  const auto opening = [this](const std::string& path) { open(path); };
  return {
      {"File", "Open…", {{'O', ctrl}}, [=, this] { askToRead("Open a scene or data", folder(), opening); }},
      {"File", "Open an example…", {}, [=] { askToRead("Open an example", examplesFolder(), opening); }},
      {"File",
       "Reload",
       {{GLFW_KEY_F5}},
       [this] { leave([this] { channel_.send(&Editor::reload); }); },
       !scene.path.empty()},
      {"File", "Save the scene", {{'S', ctrl}}, [this] { save(false); }},
      {"File", "Save the scene as…", {{'S', ctrl | shift}}, [this] { save(true); }},
      {"File", "Quit", {{'Q'}, {GLFW_KEY_ESCAPE}, {'Q', ctrl}}, [this] { leave([this] { hasQuit_ = true; }); }},
      {"Add",
       "Add a filter…",
       {{'A'}},
       [this] { dialogs_.push_back(askForOffer("Add a filter to the array", &Snapshot::filters, &Editor::addFilter)); },
       !scene.filters.empty()},
      {"Add",
       "Show as…",
       {{'S'}},
       [this] { dialogs_.push_back(askForOffer("Add a way to show the array", &Snapshot::views, &Editor::addView)); },
       !scene.views.empty()},
      {"Add",
       "Add a mask or other data…",
       {{'I', ctrl}},
       [=, this] {
         askToRead("Add data to the scene", folder(),
                   [this](const std::string& path) { channel_.edit(&Editor::addFile, path); });
       }},
  };
}

void Workspace::exportTable() {
  const auto write = [this](const std::string& path) {
    lastWrite_ = channel_.send(&Editor::exportTable, path, table_.column(), table_.isDescending());
  };
  dialogs_.push_back(std::make_unique<FileDialog>("Export the table", folder() / "table.csv",
                                                  std::vector<std::string>{".csv", ".npy"}, write));
}

void Workspace::exportProfile() {
  askToWrite("Export the profile", "profile", {".csv", ".npy"}, &Editor::exportProfile);
}

std::vector<Action> Workspace::exportActions() {
  const Snapshot& scene = channel_.scene();
  const std::string array = scene.array ? scene.array->name : "array";
  std::vector<std::string> arrayEndings{".nrrd", ".npy", ".nii", ".nii.gz", ".tif", ".zarr",
                                        ".mrc",  ".sgy", ".png", ".ply",    ".csv"};
  if (scene.array && scene.array->layout.description.meaning == inventor_cuda::Meaning::TABLE)
    arrayEndings = {".csv", ".npy"};
  return {
      {"Export",
       "The array…",
       {{'E', ctrl}},
       [=, this] { askToWrite("Export the array", array, arrayEndings, &Editor::exportArray); },
       scene.array.has_value()},
      {"Export",
       "The mesh…",
       {{'E', ctrl | shift}},
       [this] { askToWrite("Export the mesh", "mesh", {".ply", ".stl", ".obj"}, &Editor::exportMesh); },
       scene.selectsMesh},
      {"Export",
       "The picture…",
       {{GLFW_KEY_F12}},
       [this] { askToWrite("Save the picture", "picture", {".png", ".tif"}, &Editor::saveScreenshot); }},

      {"Export",
       "The picture with no background…",
       {{GLFW_KEY_F12, shift}},
       [this] { askToWrite("Save the picture", "picture", {".png", ".tif"}, &Editor::saveTransparent); }},
      {"Export",
       "A movie of one turn…",
       {},
       [this] { askToWrite("Export a movie", "turn", {".mp4", ".gif"}, &Editor::exportTurn); },
       !scene.isFlat},
      {"Export",
       "A movie of the time…",
       {},
       [this] { askToWrite("Export a movie", "movie", {".mp4", ".gif"}, &Editor::exportTime); },
       scene.timeline.has_value()},
      {"Export", "The table…", {}, [this] { exportTable(); }, scene.table != nullptr},
      {"Export", "The ruler's profile…", {}, [this] { exportProfile(); }, scene.profile != nullptr},
  };
}

std::vector<Action> Workspace::measureActions() {
  const Snapshot& scene = channel_.scene();
  const auto showing = [&](const char* label, int key, Figure figure, bool isEnabled) {
    const bool isShown = scene.figures.contains(figure);
    return Action{"View",
                  label,
                  {{key}},
                  [=, this] { channel_.edit(&Editor::showFigure, figure, !isShown); },
                  isEnabled || isShown,
                  isShown};
  };
  const auto preset = [&](const char* label, double level, double width) {
    return Action{
        "Contrast", label, {}, [=, this] { channel_.edit(&Editor::setWindow, level, width); }, scene.hasWindow};
  };
  const bool hasScene = !scene.outline->empty();
  return {
      showing("Three slices", 'L', Figure::PANES, scene.hasVolume),
      showing("Axes", 'G', Figure::AXES, hasScene),
      showing("Scale bar", 'B', Figure::SCALE_BAR, hasScene),
      {"View",
       "The table",
       {{'T'}},
       [this] { closedTable_ = showsTable() ? channel_.scene().table->id : ObjectId::NONE; },
       scene.table != nullptr,
       showsTable()},
      {"Add",
       "Draw a ruler",
       {{'D'}},
       [this] { picture_.drawsRuler = !picture_.drawsRuler; },
       hasScene,
       picture_.drawsRuler},
      {"Add", "Measure the objects", {{'M'}}, [this] { channel_.edit(&Editor::measure); }, !scene.filters.empty()},
      {"Contrast", "Fit to the values", {}, [this] { channel_.edit(&Editor::fitWindow); }, scene.hasWindow},
      preset("CT: brain, 80 wide at 40", 40, 80),
      preset("CT: soft tissue, 400 wide at 40", 40, 400),
      preset("CT: lung, 1500 wide at -600", -600, 1500),
      preset("CT: bone, 1800 wide at 400", 400, 1800),
  };
}

void Workspace::moveSelection(int rows) {
  showsTree() ? tree_.moveSelection(channel_, rows) : LayerPanel::moveSelection(channel_, rows);
}

std::vector<Action> Workspace::editActions() {
  const Snapshot& scene = channel_.scene();
  const ObjectId selected = channel_.selected();
  const auto row = std::ranges::find(*scene.outline, selected, &OutlineRow::id);
  const std::optional<bool> isShown = row == scene.outline->end() ? std::nullopt : row->isShown;
  const bool hasSelection = selected != ObjectId::NONE;
  const auto ifSelected = [=](const std::function<void()>& run) { return hasSelection ? run : [] {}; };
  return {
      {"Edit",
       withDetail("Undo", scene.undoLabel),
       {{'Z', ctrl}},
       [this] { channel_.edit(&Editor::undo); },
       !scene.undoLabel.empty(),
       false,
       true},
      {"Edit",
       withDetail("Redo", scene.redoLabel),
       {{'Y', ctrl}, {'Z', ctrl | shift}},
       [this] { channel_.edit(&Editor::redo); },
       !scene.redoLabel.empty(),
       false,
       true},
      {"Edit",
       "Hide or show",
       {{'H'}},
       ifSelected([=, this] { channel_.edit(&Editor::setShown, selected, isShown == false); }),
       isShown.has_value()},
      {"Edit",
       "Remove",
       {{GLFW_KEY_DELETE}},
       ifSelected([=, this] { channel_.edit(&Editor::remove, selected); }),
       hasSelection},
      {"Edit", "Rename", {{GLFW_KEY_F2}}, ifSelected([this] { inspector_.focusName(); }), hasSelection},
      {"Edit", "Type the first value", {{'E'}}, ifSelected([this] { inspector_.focusFirstValue(); }), hasSelection},
      {nullptr, "Select the node above", {{GLFW_KEY_UP}}, [this] { moveSelection(-1); }, true, false, true},
      {nullptr, "Select the node below", {{GLFW_KEY_DOWN}}, [this] { moveSelection(1); }, true, false, true},
      {nullptr,
       "Move the plane on",
       {{GLFW_KEY_PAGE_UP}},
       [this] { channel_.edit(&Editor::stepPlane, 1); },
       true,
       false,
       true},
      {nullptr,
       "Move the plane back",
       {{GLFW_KEY_PAGE_DOWN}},
       [this] { channel_.edit(&Editor::stepPlane, -1); },
       true,
       false,
       true},
  };
}

std::vector<Action> Workspace::viewActions() {
  const Snapshot& scene = channel_.scene();
  const auto sending = [this](auto... arguments) { return [=, this] { channel_.send(arguments...); }; };
  const bool hasTime = scene.timeline.has_value();
  const auto zooming = [this](float step) { return [=, this] { zoom_ = std::clamp(zoom_ + step, 0.75F, 3.0F); }; };
  return {
      {"View", "Show all", {{'V'}}, sending(&Editor::viewAll)},
      {"View", "Go back to the first view", {{GLFW_KEY_HOME}}, sending(&Editor::viewHome)},
      {"View", "Look along x", {{'X'}}, sending(&Editor::viewAlong, 0)},
      {"View", "Look along y", {{'Y'}}, sending(&Editor::viewAlong, 1)},
      {"View", "Look along z", {{'Z'}}, sending(&Editor::viewAlong, 2)},
      {"View", "Perspective camera", {{'P'}}, sending(&Editor::setOrthographic, false), true, !scene.isOrthographic},
      {"View", "Orthographic camera", {{'O'}}, sending(&Editor::setOrthographic, true), true, scene.isOrthographic},
      {"View", "Panels", {{GLFW_KEY_F9}}, [this] { wantsPanels_ = !showsPanels_; }, true, showsPanels_},
      {"View", "Larger text", {{'+', ctrl}, {'=', ctrl}}, zooming(0.25F)},
      {"View", "Smaller text", {{'-', ctrl}}, zooming(-0.25F)},
      {"Time", "Play or pause", {{GLFW_KEY_SPACE}}, sending(&Editor::togglePause), hasTime},
      {"Time", "Step on", {{'.'}}, sending(&Editor::stepTime, 1), hasTime, false, true},
      {"Time", "Step back", {{','}}, sending(&Editor::stepTime, -1), hasTime, false, true},
      {"Time", "Restart", {{'R'}}, sending(&Editor::restartTime), hasTime},
      {"Help", "Keys and the mouse", {{GLFW_KEY_F1}}, [this] { dialogs_.push_back(showKeys(helpFor(actions()))); }},
  };
}

std::vector<Action> Workspace::actions() {
  std::vector<Action> all;
  for (const std::vector<Action>& some :
       {fileActions(), exportActions(), editActions(), measureActions(), viewActions()})
    all.insert(all.end(), some.begin(), some.end());
  return all;
}

}  // namespace viewer
