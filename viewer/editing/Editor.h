#pragma once

#include <Inventor/SbVec2s.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "editing/Snapshot.h"

namespace viewer {

struct Options;

/// All that the user can do with a scene, with no window. Only drawing needs an OpenGL context.
/// A call that fails throws, and changes nothing.
class Editor {
 public:
  /// Opens `options.file`, if there is one. `options.size` is the size of the picture.
  explicit Editor(const Options& options);
  Editor(const Editor&) = delete;
  Editor& operator=(const Editor&) = delete;
  ~Editor();

  /// Runs the command, and turns a failure into the snapshot's notice.
  void perform(const std::function<void(Editor&)>& command);
  Snapshot snapshot();

  // Files, in EditorFiles.cpp.
  void open(const std::string& path);
  void reload();
  /// Ignores a change of the file on disk, and keeps the user's edits.
  void keepEdits();
  void save(const std::string& path);
  /// Refuses if `path` is no longer the scene's file, or if another program has written it.
  void saveInPlace(const std::string& path);
  /// These take the format from the extension, and the array or the mesh from the selection.
  void exportArray(const std::string& path);
  void exportMesh(const std::string& path);
  void saveScreenshot(const std::string& path);
  void saveTransparent(const std::string& path);
  /// Movies of the camera going round once, and of the timeline from its start.
  void exportTurn(const std::string& path);
  void exportTime(const std::string& path);
  void exportTable(const std::string& path, std::size_t column, bool isDescending);
  void exportProfile(const std::string& path);
  /// Lets the kernel sources that the user has seen run. Refuses if they have changed since.
  void trust(const std::vector<SourceView>& shown);
  /// Reloads changed files, and returns whether there were any. Call it when fileDescriptor() is readable, and after
  /// secondsUntilDue().
  bool followFiles();
  void checkFilesNow();
  int fileDescriptor() const;

  // Edits, in EditorEdits.cpp.
  void select(ObjectId id);
  void showPage(const std::string& field, int first);
  void change(ObjectId id, const std::vector<FieldEdit>& changes, Gesture gesture = Gesture::NONE);
  void link(ObjectId id, const std::string& field, ObjectId node);
  void linkNewColorMap(ObjectId id, const std::string& field);
  void rename(ObjectId id, const std::string& name);
  /// These two take the name of an Offer, and apply to the selected array.
  void addFilter(const std::string& name);
  void addView(const std::string& name);
  void addFile(const std::string& path);
  void fitColors();
  void zoomHistogram(bool isZoomed);
  void setShown(ObjectId id, bool isToShow);
  void remove(ObjectId id);
  void undo();
  void redo();

  // The view, in EditorView.cpp. Camera drags are in the units of Cameras.h.
  void resize(const SbVec2s& size);
  void orbit(const SbVec2f& drag);
  void pan(const SbVec2f& drag);
  void zoom(float factor);
  void viewAll();
  void viewHome();
  void viewAlong(int axis);
  void setOrthographic(bool isOrthographic);
  /// While the user drags, a slow scene is drawn coarsely.
  void setInteractive(bool isInteractive);
  bool drawsCoarsely() const;
  /// Places and drags are in fractions of the scene's area, from its top left. A drag counts from where its gesture
  /// began.
  void probe(const SbVec2f& place);
  void dragPlane(ObjectId id, bool tilts, const SbVec2f& drag, Gesture gesture);
  /// Moves the selected plane, or else the first plane.
  void stepPlane(int steps);

  // The slice panes, in EditorPanes.cpp. Moving in them is not an undoable edit.
  void moveCrosshair(const Spot& spot);
  void pagePane(int pane, int steps);
  void panPane(const Spot& from, const SbVec2f& to);
  void zoomPanes(const Spot& spot, float factor);
  /// Enlarges one pane, or brings back all four if one is enlarged.
  void enlargePane(int pane);
  /// These set the contrast window of the panes' first layer, or of an image. A drag to the right widens the window,
  /// and a drag downwards raises its level.
  void dragWindow(const SbVec2f& drag, Gesture gesture);
  void setWindow(double level, double width);
  void fitWindow();

  // Figures and measures, in EditorMeasures.cpp.
  void showFigure(Figure figure, bool isToShow);
  /// Records where the pointer is. study() reads the values there.
  void hover(const std::optional<Spot>& spot);
  void dragRuler(const Spot& from, const SbVec2f& to, Gesture gesture);
  /// Makes a table of the objects in the selected array.
  void measure();
  void showObject(double label);

  // Time, in EditorTime.cpp. The first five control the timeline, and the next three the selected simulation.
  void seek(double position);
  void setFrameRate(float framesPerSecond);
  void togglePause();
  void stepTime(int steps = 1);
  void restartTime();
  void playSimulation(bool plays);
  void stepSimulation();
  void restartSimulation();
  /// Advances the time, and returns whether there is a new picture to draw.
  bool tick();

  /// Into the framebuffer that is bound.
  void draw();
  /// Once an edit has taken longer than this to show, the next one is drawn coarsely first, and tick() asks for another
  /// picture.
  void setPatience(double seconds);
  bool showsPreview() const;
  /// Whether the next picture only replaces a preview of the same edit.
  bool isRefining() const;
  const SbVec2s& size() const;
  /// The view of the last picture.
  CameraView outlook() const;
  void noteFrameTime(double milliseconds);
  /// Updates what is known of the selected array, the measures and what lies under the pointer, and returns whether
  /// that has changed.
  bool study();
  /// Turn this off while no panel is visible, to save the time that study() takes.
  void setStudying(bool isStudying);
  /// How long the caller may sleep. Nothing means until the next user input or file change.
  std::optional<double> secondsUntilDue(bool canDraw) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace viewer
