#include "editing/Document.h"

#include <Inventor/SoInput.h>
#include <Inventor/nodes/SoClipPlane.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaFile.h>
#include <inventor_cuda/SoCudaKernel.h>
#include <inventor_cuda/SoCudaMonitor.h>
#include <inventor_cuda/SoCudaSlice.h>
#include <inventor_cuda/Watch.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/scene/Clock.h>
#include <inventor_cuda/toolkit/scene/SceneFile.h>

#include <algorithm>
#include <utility>

#include "Toolkit.h"
#include "editing/Arrays.h"
#include "editing/Figures.h"
#include "editing/Outlining.h"
#include "editing/Sources.h"

namespace viewer {

void History::add(Step step) {
  const Step* last = nextToRedo() ? nullptr : nextToUndo();
  if (last && isEdited() && step.gesture != Gesture::NONE && step.gesture == last->gesture && step.label == last->label)
    return steps_.back().edit.absorb(std::move(step.edit));

  while (steps_.size() > done_) steps_.pop_back();
  if (saved_ > done_) saved_.reset();
  steps_.push_back(std::move(step));
  ++done_;

  constexpr std::size_t mostSteps = 1000;
  if (steps_.size() <= mostSteps) return;
  steps_.pop_front();
  --done_;
  saved_ = saved_ && *saved_ > 0 ? std::optional(*saved_ - 1) : std::nullopt;
}

const History::Step* History::undo() {
  if (!nextToUndo()) return nullptr;
  steps_[--done_].edit.toggle();
  return nextToRedo();
}

const History::Step* History::redo() {
  if (!nextToRedo()) return nullptr;
  steps_[done_++].edit.toggle();
  return nextToUndo();
}

namespace {

namespace fs = std::filesystem;

/// SoFile and SoTexture2 read as soon as their file name changes, and search SoInput's list of directories.
class SearchFirstIn {
 public:
  explicit SearchFirstIn(const fs::path& folder) : folder_(&folder) { SoInput::addDirectoryFirst(folder.c_str()); }
  SearchFirstIn(const SearchFirstIn&) = delete;
  SearchFirstIn& operator=(const SearchFirstIn&) = delete;
  ~SearchFirstIn() { SoInput::removeDirectory(folder_->c_str()); }

 private:
  const fs::path* folder_;
};

}  // namespace

Document::Document(const Options& options)
    : options_(options),
      stamp_(stampOf(options.file)),
      scene_(options.file.empty() ? Scene() : Scene(options, addFigures)),
      isSceneFile_(!options.file.empty() && !scene_.isData()),
      folder_(isSceneFile_ ? fs::absolute(options.file).parent_path() : fs::current_path()),
      stage_(scene_.root(), options, scene_.framing()) {
  watcher_.setPriority(0);
  watcher_.attach(&stage_.root());
  afterChange(true);
  selectFirstShape();
  for (const SoFieldContainer* object : isSceneFile_ ? index_->objects() : std::vector<SoFieldContainer*>()) {
    for (const NamedField& named : fieldsOf(*object)) usersValues_.note(*named.field);
  }
  for (const Assignment& assignment : options.assignments) usersValues_.note(scene_.field(assignment));
}

void Document::selectFirstShape() {
  const std::vector<SoFieldContainer*>& objects = index_->objects();
  auto found = std::ranges::find_if(
      objects, [&](const SoFieldContainer* object) { return drawsArray(*object) && !liesInPanes(*index_, *object); });
  if (found == objects.end()) found = std::ranges::find_first_of(objects, computing_);
  selected_ = found == objects.end() ? ObjectId::NONE : idOf(*found);
}

void Document::takeOverFrom(const Document& earlier) {
  stage_.keepViewOf(earlier.stage_);
  reindex();
  const auto old = std::ranges::find(*earlier.outline_, earlier.selected_, &OutlineRow::id);
  if (old == earlier.outline_->end()) return;
  std::ptrdiff_t nearest = PTRDIFF_MAX;
  for (auto row = outline_->begin(); row != outline_->end(); ++row) {
    const std::ptrdiff_t distance = std::abs((row - outline_->begin()) - (old - earlier.outline_->begin()));
    if (row->type != old->type || row->name != old->name || distance >= nearest) continue;
    nearest = distance;
    selected_ = row->id;
  }
}

SoFieldContainer& Document::editable(ObjectId id) const {
  SoFieldContainer* const object = index_->find(id);
  if (!object) throw Failure("that node is no longer in the scene");
  if (const std::string& file = index_->includedFrom(*object); !file.empty())
    throw Failure(labelOf(*object) + " comes from \"" + file + "\"; open that file to change it");
  return *object;
}

void Document::edit(const std::string& label, Gesture gesture, const std::function<void(Edit&)>& change) {
  const SearchFirstIn here(folder_);
  const ObjectId selectedBefore = selected_;
  const auto start = std::chrono::steady_clock::now();
  Edit edit;
  try {
    const SbUniqueId since = SoNode::getNextNodeId();
    change(edit);
    try {
      if (!edit.isEmpty()) followValues(edit, scene_.root(), since, usersValues_, isSlow_);
    } catch (const ReportedFailure&) {
      // Keep the edit if only the refitting of colours was stopped.
      if (!inventor_cuda::StopCheck()()) throw;
    }
  } catch (...) {
    edit.toggle();
    selected_ = selectedBefore;
    afterChange(edit.changesStructure());
    throw;
  }
  if (edit.isEmpty()) return;
  afterChange(edit.changesStructure());
  workOfEdit_ = std::chrono::steady_clock::now() - start;
  history_.add({label, gesture, std::move(edit), selectedBefore, selected_});
}

void Document::undo() {
  const SearchFirstIn here(folder_);
  const History::Step* step = history_.undo();
  if (!step) return;
  selected_ = step->selectedBefore;
  afterChange(step->edit.changesStructure());
}

void Document::redo() {
  const SearchFirstIn here(folder_);
  const History::Step* step = history_.redo();
  if (!step) return;
  selected_ = step->selectedAfter;
  afterChange(step->edit.changesStructure());
}

void Document::afterChange(bool changesStructure) {
  if (changesStructure) reindex();
  workOfEdit_.emplace(0);
  owesPreview_ = isSlow_;
  untrustedSources_ = std::make_shared<std::vector<SourceView>>(untrustedSourcesAmong(computing_));
}

void Document::reindex() {
  stage_.adaptToScene();
  const std::unique_ptr<SceneIndex> earlier = std::exchange(index_, std::make_unique<SceneIndex>(scene_.root()));
  std::erase_if(departed_, [&](ObjectId id) { return index_->find(id); });
  for (SoFieldContainer* object : earlier ? earlier->objects() : std::vector<SoFieldContainer*>()) {
    if (index_->find(idOf(object))) continue;
    departed_.insert(idOf(object));
    SoCudaMonitor::releaseMemory(*object);
  }
  computing_ = index_->objects();
  std::erase_if(computing_,
                [](SoFieldContainer* object) { return !dynamic_cast<inventor_cuda::ErrorSource*>(object); });
  hasPlanes_ = !index_->all<SoCudaSlice>().empty() || !index_->all<SoClipPlane>().empty();
  outline_ = std::make_shared<Outline>(outlineOf(*index_));
}

void Document::save(const fs::path& target) {
  saveScene(index_->root(), &stage_.ownView(), folder_, target);
  history_.markSaved();
  isSceneFile_ = true;
  options_.file = target;
  disregardFile();
  // The saved file now contains the effect of these options.
  options_.assignments.clear();
  options_.viewAxis.reset();
  options_.hasPanes = options_.hasAxes = options_.hasScaleBar = false;
}

void Document::checkFile() {
  const FileStamp now = stampOf(options_.file);
  isBehindFile_ = now.size > 0 && now != stamp_;
}

void Document::disregardFile() {
  stamp_ = stampOf(options_.file);
  isBehindFile_ = false;
}

std::set<fs::path> Document::files() const {
  std::set<fs::path> files{options_.file};
  for (const SoCudaFile* file : thoseOfType<SoCudaFile>(computing_)) files.insert(file->getPath());
  for (const SoCudaKernel* kernel : thoseOfType<SoCudaKernel>(computing_)) {
    if (kernel->filename.getValue() != "") files.insert(kernel->getPath());
  }
  files.erase("");
  return files;
}

void Document::reread(const fs::path& file) {
  std::vector<SoCudaFile*> readers = thoseOfType<SoCudaFile>(computing_);
  std::erase_if(readers, [&](const SoCudaFile* reader) { return reader->getPath() != file; });
  for (const SoCudaFile* reader : readers) {
    const Ref trial(static_cast<SoCudaFile*>(reader->copy()));
    if (const std::optional<inventor_cuda::NodeError> error = trial->getError()) throw ReportedFailure(error->text());
  }
  for (SoCudaFile* reader : readers) reader->touch();
  afterChange(false);
}

void Document::trust(const std::vector<SourceView>& shown) {
  afterChange(false);
  if (*untrustedSources_ != shown) throw Failure("the source has changed since it was shown, so it was not run");
  options_.trustsSource = true;
  trustAllUnder(scene_.root());
  afterChange(false);
  stage_.reframe();
}

bool Document::followsTime() const {
  return std::ranges::any_of(followersOfTime(), [&](const auto* object) { return !departed_.contains(idOf(object)); });
}

void Document::draw() {
  needsDrawing_ = false;
  std::optional<SoCuda::Preview> preview;
  if (std::exchange(owesPreview_, false)) preview.emplace();
  const auto start = std::chrono::steady_clock::now();
  const std::int64_t evaluations = SoCuda::getCounters().evaluations;
  std::optional<SoCuda::Streaming> streaming;
  if (patience_) streaming.emplace();
  stage_.draw(stage_.size());
  isSharpening_ = streaming && SoCuda::Streaming::isUnfinished();
  lacksRoom_ = streaming && SoCuda::Streaming::lacksRoom();
  showsCoarseFilters_ = streaming && SoCuda::Streaming::showsPreview();
  const bool isPreview = preview && preview->wasUsed();
  if (!inventor_cuda::StopCheck()()) showsPreview_ = isPreview;
  needsDrawing_ |= isPreview || isSharpening_;
  if (isPreview || !workOfEdit_ || !patience_) return;

  const bool isLate = *workOfEdit_ + (std::chrono::steady_clock::now() - start) > *patience_;
  // A new colour says nothing of how long a filter takes.
  const bool hasComputed = SoCuda::getCounters().evaluations > evaluations;
  isSlow_ = isLate || inventor_cuda::StopCheck()() || (isSlow_ && !hasComputed);
  workOfEdit_.reset();
}

}  // namespace viewer
