#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaMeshShape.h>
#include <inventor_cuda/Watch.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/rendering/Photo.h>
#include <inventor_cuda/toolkit/rendering/Renderer.h>
#include <inventor_cuda/toolkit/scene/SceneFile.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "Toolkit.h"
#include "editing/EditorState.h"
#include "editing/Tables.h"
#include "scene/Movie.h"
#include "scene/Scene.h"

namespace viewer {
namespace {

namespace fs = std::filesystem;

bool hasComments(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string header;
  while (header.find('#') == std::string::npos && std::getline(file, header)) {
  }
  if (header.find(" ascii") == std::string::npos && header.find(" utf8") == std::string::npos) return false;
  bool isInString = false;
  for (char letter = 0; file.get(letter);) {
    if (letter == '#' && !isInString) return true;
    if (letter == '"') isInString = !isInString;
    if (letter == '\\' && isInString) file.ignore();
  }
  return false;
}

/// Coin drops comments when it saves. If the file has any, this copies it to a free name that ends in ~, and returns
/// that name.
fs::path keepCommentedCopy(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error) || !hasComments(path)) return {};
  fs::path copy = path.string() + '~';
  for (int number = 2; fs::exists(copy, error); ++number) copy = path.string() + '.' + std::to_string(number) + '~';
  if (!fs::copy_file(path, copy, error))
    throw Failure("cannot keep the comments of \"" + path.string() + "\" in a copy: " + error.message());
  return copy;
}

namespace fs = std::filesystem;

std::string shortName(const fs::path& path) { return path.filename(); }

void checkOutput(Document& document, const std::string& path, bool isMesh = false) {
  if (!SoCuda::checkOutputs({{path, isMesh}}, &document.stage().root())) throw ReportedFailure();
}

/// Returns the message for the status line.
template <class Node>
std::string exportResult(Node& node, const std::string& path) {
  if (const std::string error = node.getErrorMessage(); !error.empty()) throw Failure(error);
  if (!node.save(path)) throw ReportedFailure();
  return "Wrote " + labelOf(node) + " to " + shortName(path);
}

std::string savePicture(Document& document, const std::string& path, bool isTransparent) {
  checkOutput(document, path);
  Stage& stage = document.stage();
  const Framebuffer target(stage.size(), document.options().samples);
  stage.setInteractive(false);
  stage.drawComplete(stage.size());
  const Photo photo(stage, target, isTransparent);
  if (inventor_cuda::StopCheck()()) return "The picture was stopped, and not written";
  photo.save(path);
  return "Wrote the picture to " + shortName(path);
}

/// `goTo` is called with each frame number, and finally with -1 to restore the scene.
std::string saveMovie(Document& document, const std::string& path, int frames, double rate,
                      const std::function<void(int)>& goTo) {
  if (!namesMovie(path)) throw Failure("a movie's name ends in .mp4 or .gif");
  Stage& stage = document.stage();
  if (!SoCuda::checkOutputs({{.filename = path, .isBytes = true}}, &stage.root())) throw ReportedFailure();
  const Framebuffer target(stage.size(), document.options().samples);
  Movie movie(path, stage.size(), rate);
  const std::shared_ptr<void> wayBack(nullptr, [&](void* /*nothing*/) { goTo(-1); });
  stage.setInteractive(false);
  for (int frame = 0; frame < frames; ++frame) {
    goTo(frame);
    stage.drawComplete(stage.size());
    if (inventor_cuda::StopCheck()()) return "The movie was stopped, and not written";
    movie.add(target.readRgb());
  }
  movie.finish();
  return "Wrote " + std::to_string(frames) + " frames to " + shortName(path);
}

}  // namespace

void Editor::State::load(const Options& options, bool isReload) {
  if (isReload) watch.accept(options.file);
  auto fresh = std::make_unique<Document>(options);
  if (isReload) fresh->takeOverFrom(*document);
  if (!options.file.empty() && fresh->untrustedSources()->empty() && !inventor_cuda::StopCheck()())
    warnIfEmpty(fresh->stage());
  current = {};
  document = std::move(fresh);
  document->checkFile();
  document->isBehindFile() ? watch.forget(options.file) : watch.accept(options.file);
  watch.watchOnly(document->files());
  clock.jumpTo(options.time);
  if (!isReload) clock.setPaused(false);
  ++opening;
}

void Editor::open(const std::string& path) {
  // The other command line options applied only to the file that was named there.
  const Options& before = state_->document->options();
  Options options{{size(), before.background, before.samples}};
  options.file = path;
  state_->load(options, false);
  state_->tell(Notice::Kind::NEWS, "Opened " + shortName(path));
}

void Editor::reload() {
  Options options = state_->document->options();
  if (options.file.empty()) return;
  options.size = size();
  state_->current.hasChangedOnDisk = false;
  state_->load(options, true);
  state_->tell(Notice::Kind::NEWS, "Reloaded " + shortName(options.file));
}

void Editor::keepEdits() {
  state_->current.hasChangedOnDisk = false;
  state_->document->disregardFile();
}

void Editor::State::checkFileOnNews() {
  if (watch.hasNews()) document->checkFile();
}

bool Editor::followFiles() {
  state_->checkFileOnNews();
  const std::vector<fs::path> changed = state_->watch.takeChanged();
  for (const fs::path& path : changed) {
    perform([&](Editor& /*editor*/) {
      Document& document = *state_->document;
      if (path == document.options().file && !document.history().isEdited()) return reload();
      if (path == document.options().file && document.isSceneFile()) {
        state_->current.hasChangedOnDisk = true;
        return;
      }
      document.reread(path);
      state_->current.probe.reset();
      state_->tell(Notice::Kind::NEWS, "Reloaded " + shortName(path));
    });
  }
  return !changed.empty();
}

void Editor::checkFilesNow() { state_->watch.checkNow(); }

int Editor::fileDescriptor() const { return state_->watch.descriptor(); }

void Editor::save(const std::string& path) {
  if (!hasInventorName(path)) throw Failure("a scene's name ends in .iv, or for a gzipped one in .iv.gz or .ivz");
  const fs::path copy = keepCommentedCopy(path);
  try {
    state_->document->save(path);
  } catch (...) {
    std::error_code ignored;
    fs::remove(copy, ignored);
    throw;
  }
  state_->current.hasChangedOnDisk = false;
  state_->watch.accept(path);
  state_->watch.watchOnly(state_->document->files());
  if (copy.empty()) return state_->tell(Notice::Kind::NEWS, "Saved " + shortName(path));
  state_->tell(Notice::Kind::WARNING, "Saved " + shortName(path) + " without its comments. The file as it was is " +
                                          shortName(copy) + " now.");
}

void Editor::saveInPlace(const std::string& path) {
  if (path != state_->document->options().file)
    throw Failure("the scene of " + shortName(path) + " has been closed meanwhile, so nothing was saved");
  state_->document->checkFile();
  if (state_->document->isBehindFile())
    throw Failure(shortName(path) + " has changed on disk, so it was not saved over. Save again to choose a name.");
  save(path);
}

void Editor::exportArray(const std::string& path) {
  checkOutput(*state_->document, path);
  SoCudaNode& array = state_->selectedArray();
  if (needsIteration(array)) throw Failure(labelOf(array) + " has an array only while its iteration takes a step");
  state_->tell(Notice::Kind::NEWS, exportResult(array, path));
}

void Editor::exportMesh(const std::string& path) {
  checkOutput(*state_->document, path, true);
  auto* shape = dynamic_cast<SoCudaMeshShape*>(state_->subject().shape);
  if (!shape) throw Failure("select a shape that has a mesh first, such as an isosurface");
  state_->tell(Notice::Kind::NEWS, exportResult(*shape, path));
}

void Editor::saveScreenshot(const std::string& path) {
  state_->tell(Notice::Kind::NEWS, savePicture(*state_->document, path, false));
}

void Editor::saveTransparent(const std::string& path) {
  state_->tell(Notice::Kind::NEWS, savePicture(*state_->document, path, true));
}

void Editor::exportTurn(const std::string& path) {
  constexpr int frames = 120;
  Stage& stage = state_->document->stage();
  const Ref before(static_cast<SoCamera*>(stage.camera().copy()));
  const auto goTo = [&](int frame) {
    stage.camera().position = before->position.getValue();
    stage.camera().orientation = before->orientation.getValue();
    if (frame > 0) stage.turn(360.0 * frame / frames);
  };
  state_->tell(Notice::Kind::NEWS, saveMovie(*state_->document, path, frames, 30, goTo));
}

void Editor::exportTime(const std::string& path) {
  state_->survey();
  const std::optional<Timeline> timeline = state_->timeline();
  if (!timeline) throw Failure("the scene has no time");
  const bool isSeries = timeline->kind == Timeline::Kind::FRAMES;
  const double perFrame = timeline->kind == Timeline::Kind::SECONDS ? 1.0 / 30 : 1;
  // A clock and a simulation have no end, so the movie runs up to the current time, and for at least four seconds.
  const double last = isSeries ? timeline->end : std::max(timeline->position / perFrame, 119.0);
  const int frames = static_cast<int>(std::min(last, 1e6)) + 1;
  SoCudaIterate* const simulation = timeline->kind == Timeline::Kind::STEPS ? state_->freeSimulation() : nullptr;
  const auto goTo = [&](int frame) {
    const double position = frame < 0 ? timeline->position : frame * perFrame;
    simulation ? simulation->steps.setValue(static_cast<float>(position)) : seek(position);
    if (isSeries && frame >= 0) state_->current.series.readAhead();
  };
  state_->tell(Notice::Kind::NEWS,
               saveMovie(*state_->document, path, frames, isSeries ? timeline->framesPerSecond : 30, goTo));
}

void Editor::exportTable(const std::string& path, std::size_t column, bool isDescending) {
  checkOutput(*state_->document, path);
  state_->updateMeasures();
  const std::shared_ptr<const Table> table = inventor_cuda::StopCheck()() ? nullptr : state_->current.table;
  if (!table) throw Failure("there is no table");
  saveTable(*table, table->order(std::min(column, table->names.size() - 1), isDescending), path);
  state_->tell(Notice::Kind::NEWS, "Wrote " + table->title + " to " + shortName(path));
}

void Editor::exportProfile(const std::string& path) {
  checkOutput(*state_->document, path);
  const auto* ruler = dynamic_cast<SoCudaRuler*>(state_->document->selected());
  const std::shared_ptr<const Table> profile = ruler ? profileAlong(*ruler) : nullptr;
  if (!profile) throw Failure("select a ruler on an image or a volume first");
  saveTable(*profile, profile->order(0, false), path);
  state_->tell(Notice::Kind::NEWS, "Wrote the profile to " + shortName(path));
}

void Editor::trust(const std::vector<SourceView>& shown) {
  state_->clock.jumpTo(state_->document->options().time);
  state_->clock.tick();
  state_->document->trust(shown);
}

}  // namespace viewer
