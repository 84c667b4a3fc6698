#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaMeshShape.h>
#include <inventor_cuda/Watch.h>

#include <algorithm>

#include "Failure.h"
#include "editing/CommentedCopy.h"
#include "editing/EditorState.h"
#include "graphics/EmptyScene.h"
#include "graphics/Framebuffer.h"
#include "scene/SceneFile.h"

namespace viewer {
namespace {

namespace fs = std::filesystem;

std::string shortName(const fs::path& path) { return path.filename(); }

void checkOutput(Document& document, const std::string& path, bool isMesh = false) {
  if (!SoCuda::checkOutputs({{path, isMesh}}, &document.stage().root())) throw ReportedFailure();
}

/// Returns the news.
template <class Node>
std::string exportResult(Node& node, const std::string& path) {
  if (const std::string error = node.getErrorMessage(); !error.empty()) throw Failure(error);
  if (!node.save(path)) throw ReportedFailure();
  return "Wrote " + labelOf(node) + " to " + shortName(path);
}

}  // namespace

void Editor::State::load(const Options& options, bool isReload) {
  if (isReload) watch.accept(options.file);
  auto fresh = std::make_unique<Document>(options);
  if (isReload) fresh->succeed(*document);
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
  // The rest of the command line was about its own file.
  const Options& before = state_->document->options();
  state_->load({.file = path, .size = size(), .background = before.background, .samples = before.samples}, false);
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
  checkOutput(*state_->document, path);
  const Framebuffer target(size(), state_->document->options().samples);
  Stage& stage = state_->document->stage();
  stage.setHurried(false);
  stage.drawComplete(size());
  target.save(path);
  state_->tell(Notice::Kind::NEWS, "Wrote the picture to " + shortName(path));
}

void Editor::trust(const std::vector<SourceView>& shown) {
  restartTime();
  state_->document->trust(shown);
}

}  // namespace viewer
