#include <Inventor/SoInput.h>
#include <Inventor/misc/SoNotification.h>
#include <fmt/format.h>
#include <inventor_cuda/SoCudaFile.h>
#include <sys/stat.h>

#include <atomic>
#include <cmath>
#include <ctime>
#include <filesystem>
#include <future>
#include <iterator>
#include <mutex>
#include <set>
#include <utility>

#include "algorithms/reduce/Shrink.h"
#include "interop/Budget.h"
#include "inventor_cuda/core/FieldChecks.h"
#include "inventor_cuda/core/Memo.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/core/SceneFolder.h"
#include "inventor_cuda/dataflow/Staging.h"
#include "inventor_cuda/formats/Series.h"
#include "inventor_cuda/formats/Source.h"

using namespace inventor_cuda;
namespace fs = std::filesystem;

namespace {

/// What lasts from one read to the next.
struct Kept {
  KeptFrames allFrames;
  std::uint64_t changesBesideFrame = 0;
  std::set<std::string> notices;
  dataflow::Key identity = dataflow::Key::unique();
  std::mutex mutex;  ///< Held while any of the node's files is used.
};

SoCudaFile::ProgressHandler& progressHandler() {
  static SoCudaFile::ProgressHandler handler;
  return handler;
}

/// A line number takes four bytes, within a trace header of 240.
constexpr FieldRange lineNumberBytes{1, 237};

ReadOptions optionsOf(const SoCudaFile& node) {
  if (node.filename.getValue().getLength() == 0) throw FieldError(node.filename, "no file is named");
  const double offset = node.offset.getValue();
  const bool isCount = offset >= 0 && offset <= 0x1p53 && offset == std::floor(offset);
  if (!isCount) throw FieldError(node.offset, fmt::format("{:g} is no count of bytes", offset));
  ReadOptions options{.level = node.level.getValue(),
                      .array = node.array.getValue().getString(),
                      .components = node.components.getValue() == 0 ? 0 : readComponents(node.components),
                      .offset = static_cast<std::size_t>(offset),
                      .decimalMark = static_cast<inventor_cuda::DecimalMark>(node.decimalMark.getValue()),
                      .inlineByte = node.inlineByte.getValue(),
                      .crosslineByte = node.crosslineByte.getValue()};
  if (isSet(node.frame) || node.frame.getValue() != 0) options.frame = node.frame.getValue();
  if (node.channel.getValue() != -1) options.channel = node.channel.getValue();
  const auto type = static_cast<ElementType>(node.type.getValue());
  if (isSet(node.type) || type != ElementType::FLOAT) options.type = type;
  if (isSet(node.bigEndian) || node.bigEndian.getValue()) options.bigEndian = node.bigEndian.getValue() != FALSE;
  if (node.dimensions.getValue() != SbVec3i32(0, 0, 0))
    options.dimensions = readLayout(type, node.dimensions, std::max(options.components, 1)).dimensions;
  return options;
}

SoCudaFile::Contents contentsOf(const FileFacts& facts, const Layout& layout) {
  return {facts.format,
          facts.frameCount,
          facts.arrayNames,
          facts.channelCount,
          facts.channelNames,
          std::max<std::int64_t>(std::ssize(facts.levels), 1),
          layout};
}

/// Lets an OptionError blame the field that it names, and blames `filename` for any other Error.
template <class Action>
auto blamingFields(const Action& action) {
  try {
    return action();
  } catch (const OptionError&) {
    throw;
  } catch (const Error& error) {
    throw OptionError("filename", error.what(), error.code());
  }
}

auto contentsStamp(const struct stat& state) {
  return std::tuple(state.st_size, state.st_mtim.tv_sec, state.st_mtim.tv_nsec);
}

/// A file that has been described, and is ready for its samples to be read.
struct OpenFile {
  OpenFile(const fs::path& path, ReadOptions chosen, KeptFrames* allFrames, bool isQuiet = false)
      : options(std::move(chosen)),
        progress([name = path.string(), isQuiet](double fraction) {
          if (!isQuiet && progressHandler()) progressHandler()(name, fraction);
        }),
        reading{path, options, progress, allFrames} {
    // The state is noted before opening. Afterwards, a file that has just been replaced would give the old samples the
    // new file's stamp.
    noteState(path);
    try {
      source = blamingFields([&] { return openSource(reading); });
    } catch (...) {
      progress.finish();
      throw;
    }
    for (const fs::path& file : reading.facts.otherFiles) noteState(file);
  }
  OpenFile(const OpenFile&) = delete;
  ~OpenFile() {
    if (isReading || progress.hasReported()) progress.finish();
  }

  void noteState(const fs::path& file) {
    if (struct stat state{}; stat(file.c_str(), &state) == 0 && !S_ISDIR(state.st_mode))
      states.emplace_back(fs::absolute(file), state);
  }

  /// The stamp changes when any of the files does.
  dataflow::Key stamp() const {
    dataflow::Key key;
    for (const auto& [file, state] : states)
      key.add(state.st_dev, state.st_ino, contentsStamp(state), state.st_ctim.tv_sec, state.st_ctim.tv_nsec);
    return key;
  }

  /// Whether a file may still change within the resolution of its time stamp, which stamp() would miss.
  bool isRecent() const {
    return std::ranges::any_of(states,
                               [](const auto& entry) { return entry.second.st_ctim.tv_sec + 2 >= std::time(nullptr); });
  }

  /// An open file can be deleted or replaced with no harm. But the files of a series are opened only as they are read.
  bool isRewritten() const {
    return std::ranges::any_of(states, [isSeries = namesSeries(reading.path)](const auto& entry) {
      struct stat now{};
      const bool isSameFile = stat(entry.first.c_str(), &now) == 0 && now.st_ino == entry.second.st_ino;
      return isSameFile ? contentsStamp(now) != contentsStamp(entry.second) : isSeries;
    });
  }

  bool isStillThere() const {
    return std::ranges::all_of(states, [](const auto& entry) {
      struct stat now{};
      return stat(entry.first.c_str(), &now) == 0 && now.st_ino == entry.second.st_ino &&
             contentsStamp(now) == contentsStamp(entry.second);
    });
  }

  ReadOptions options;
  Progress progress;
  Reading reading;
  Source source;
  std::vector<std::pair<fs::path, struct stat>> states;
  bool isReading = false;
};

struct ReadSettings {
  std::string node;
  std::string name;
  fs::path path;  ///< It is absolute.
  ReadOptions options;
  Layout stored;
  std::vector<Dimensions> coarserLevels;
  dataflow::Key stamp;
  dataflow::Key identity;
  bool isLasting = false;  ///< Whether the stamp will show any change.
  std::shared_ptr<Kept> kept;
};

/// The file is closed once all of it has been read, and opened again if the cache has given the result up.
struct Read final : dataflow::Reader, ReadSettings {
  auto values() const {
    return std::tuple(stamp, identity, options.frame, options.channel, options.level, options.array, options.components,
                      options.type, options.dimensions, options.offset, options.bigEndian, options.decimalMark,
                      options.inlineByte, options.crosslineByte);
  }
  std::size_t workBytes(const Layout& output) const override { return isPiecewise ? 0 : output.byteCount(); }

  void prepare() const override {
    // Another thread may be waiting for the disk.
    std::unique_lock lock(kept->mutex, std::try_to_lock);
    if (!lock && std::atomic_ref(isPrepared)) return;
    if (!lock) lock.lock();
    withFile([&](OpenFile& file) { isPiecewise = file.source.prepare(); });
    std::atomic_ref(isPrepared).store(true);
    if (std::exchange(hasUntoldNotices, false)) postNotices();
  }

  void run(const dataflow::Tile& tile) const override {
    const bool isWhole = tile.box.size == tile.whole;
    const std::scoped_lock lock(kept->mutex);
    withFile([&](OpenFile& file) {
      isPiecewise = file.source.prepare();
      // Tiles have a progress of their own.
      if (isWhole) file.isReading = true;
      if (!isWhole) file.progress.finish();
      const auto read = [&](const Box& box, void* host) { file.source.read(box, static_cast<char*>(host)); };
      dataflow::Upload once;
      (isWhole ? once : tile.state<dataflow::Upload>()).fill(tile, read, isPiecewise);
    });
    postNotices();
    if (isWhole) close();
  }

  void read(const Box& box, void* host) const override {
    const std::scoped_lock lock(kept->mutex);
    if (!isPrepared) throw Error("the file is closed");
    withFile([&](OpenFile& file) { file.source.read(box, static_cast<char*>(host)); });
    hasUntoldNotices = true;
  }

  std::vector<Dimensions> levels() const override { return coarserLevels; }

  std::shared_ptr<const Reader> atLevel(std::size_t index) const override {
    const auto level = std::make_shared<Read>();
    static_cast<ReadSettings&>(*level) = *this;
    level->options.level += static_cast<std::int64_t>(index) + 1;
    level->stored.dimensions = coarserLevels.at(index);
    level->coarserLevels.clear();
    return level;
  }

  std::optional<dataflow::Key> lastingKey() const override {
    return isLasting ? std::optional(dataflow::Key().add(values())) : std::nullopt;
  }

  void close() const {
    std::atomic_ref(isPrepared).store(false);
    opened.reset();
  }

  void withFile(const std::function<void(OpenFile&)>& use) const {
    try {
      if (!opened) opened = std::make_shared<OpenFile>(path, options, &kept->allFrames);
      const auto requireSame = [&] {
        if (opened->stamp() == stamp && !opened->isRewritten()) return;
        throw OptionError("filename",
                          fmt::format("\"{}\" has changed since it was first read; touch the node to read it anew",
                                      printable(path.string())));
      };
      requireSame();
      const Layout& found = opened->source.layout;
      if (found.type != stored.type || found.components != stored.components || found.dimensions != stored.dimensions)
        throw OptionError("filename", fmt::format("level {} of \"{}\" has other samples than the rest", options.level,
                                                  printable(path.string())));
      blamingFields([&] { use(*opened); });
      requireSame();
    } catch (...) {
      // A stream cannot go on from where it has failed.
      if (opened) opened->isReading = true;
      close();
      throw;
    }
  }

  /// Posts each notice once. Playing a series would otherwise repeat them in every frame.
  void postNotices() const {
    for (const std::string& notice : opened->reading.facts.notices) {
      if (kept->notices.insert(notice).second) postNotice(node, fmt::format("\"{}\": {}", printable(name), notice));
    }
  }

  mutable std::shared_ptr<OpenFile> opened;
  mutable bool isPiecewise = true;
  mutable bool hasUntoldNotices = false;  ///< Only the scene's thread may post them.
  mutable bool isPrepared = false;        ///< It is also read without the lock.
};

}  // namespace

struct SoCudaFile::Ahead {
  Ahead() = default;
  Ahead(const Ahead&) = delete;
  Ahead& operator=(const Ahead&) = delete;
  ~Ahead() { drop(); }

  void drop() {
    isWanted = false;
    file = {};
  }

  /// Returns null unless the wanted file, with these options, has been read ahead.
  std::shared_ptr<OpenFile> take(const std::string& wanted, const ReadOptions& chosen) {
    if (path != wanted || options != chosen) drop();
    while (file.valid() && file.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready)
      StopCheck().throwIfStopped();
    const std::shared_ptr<OpenFile> read = file.valid() ? file.get() : nullptr;
    return read && read->isStillThere() ? read : nullptr;
  }

  std::weak_ptr<Kept> kept;  ///< The node's own.
  bool wasCached = false;    ///< Whether the last frame needed no reading.
  std::string path;
  ReadOptions options;
  std::atomic<bool> isWanted = false;
  std::future<std::shared_ptr<OpenFile>> file;
};

SO_CUDA_NODE_SOURCE(SoCudaFile, SoCudaNode)

SoCudaFile::~SoCudaFile() = default;

SoCudaFile::SoCudaFile() : ahead_(std::make_unique<Ahead>()) {
  SO_NODE_CONSTRUCTOR(SoCudaFile);
  SO_CUDA_ADD_FIELD(filename, (""), "A file, or a series of images as a folder or a name with *, ? or %d");
  SO_CUDA_ADD_FIELD(frame, (0), "Picks from a time series, counting from 0", .span = FieldInfo::Span::FRAMES);
  SO_CUDA_ADD_FIELD(channel, (-1), "Picks one channel, counting from 0; -1 keeps up to four as components");
  SO_CUDA_ADD_FIELD(level, (0), "Picks from a pyramid; 0 is the full size");
  SO_CUDA_ADD_FIELD(array, (""), "Picks from a file of several arrays, by name");
  SO_CUDA_ADD_FIELD(components, (0), "The values in a sample; 0 leaves that to the file");
  SO_CUDA_ADD_FIELD(type, (FLOAT), "The type of raw data");
  SO_CUDA_ADD_FIELD(dimensions, (0, 0, 0), "Any size but 0 0 0 makes the file raw data");
  SO_CUDA_ADD_FIELD(offset, (0), "The bytes before raw data");
  SO_CUDA_ADD_FIELD(bigEndian, (FALSE), "The byte order of raw data");
  SO_CUDA_ADD_FIELD(decimalMark, (AUTO), "For CSV, where no cell shows it");
  SO_CUDA_ADD_FIELD(inlineByte, (ReadOptions().inlineByte),
                    "For SEG-Y: where the inline number starts in a trace's header", .range = lineNumberBytes);
  SO_CUDA_ADD_FIELD(crosslineByte, (ReadOptions().crosslineByte), "For SEG-Y: where the crossline number starts",
                    .range = lineNumberBytes);
  defineTypeEnum(type);
  defineEnum(decimalMark, {"AUTO", "POINT", "COMMA"});
}

void SoCudaFile::compute(Evaluation& run) const {
  Read read;
  read.options = optionsOf(*this);
  auto& kept = run.state<std::shared_ptr<Kept>>();
  if (!kept || kept->changesBesideFrame != changesBesideFrame_)
    kept = std::make_shared<Kept>(KeptFrames(), changesBesideFrame_);
  read.kept = kept;
  read.node = describe(*this);
  read.name = getPath();
  read.path = lastRead_ = fs::absolute(read.name);
  ahead_->kept = kept;
  read.opened = ahead_->take(read.name, read.options);
  if (!read.opened) {
    const std::scoped_lock lock(kept->mutex);
    read.opened = std::make_shared<OpenFile>(read.name, read.options, &kept->allFrames);
  }
  read.stamp = read.opened->stamp();
  const FileFacts& facts = read.opened->reading.facts;
  if (read.opened->isRecent()) read.identity = kept->identity;
  read.isLasting = read.identity == dataflow::Key() && facts.listsAllFiles;
  read.stored = read.opened->source.layout;
  const Layout said = withOwnFields(read.stored);
  // If only the field `meaning` says that the samples are labels, the file's own levels are averages and of no use.
  const bool areLevelsOfUse = algorithms::shrinksByPicking(read.stored) || !algorithms::shrinksByPicking(said);
  if (areLevelsOfUse && read.options.level < std::ssize(facts.levels))
    read.coarserLevels.assign(facts.levels.begin() + read.options.level + 1, facts.levels.end());
  contents_ = contentsOf(facts, said);

  run.blameForSize(filename);
  const Layout layout = read.stored;
  run.apply(std::move(read), {}, layout);
  const dataflow::Step& step = Memo::of(*this).applied();
  ahead_->wasCached = dataflow::Request().isThere(step);
  if (ahead_->wasCached) {
    const auto& unneeded = static_cast<const Read&>(*step.operation);
    unneeded.postNotices();
    unneeded.close();
  }
}

void SoCudaFile::readAhead(const std::string& name, int wantedFrame) {
  if (!getLayout()) return;
  const std::string path = findFileOfScene(sceneFolder_, name);
  ReadOptions options = optionsOf(*this);
  if (wantedFrame != frame.getValue()) options.frame = wantedFrame;
  const std::shared_ptr<Kept> kept = path == getPath() ? ahead_->kept.lock() : nullptr;
  // The cache has the other frames of a short series too.
  if (kept && ahead_->wasCached) return;
  const std::size_t most = std::min(getFreeBudget(), Budget::of(*hostContext()).bytes) / 4;
  const auto read = [=, ahead = ahead_.get()]() -> std::shared_ptr<OpenFile> {
    const Watch watch([&](double /*fraction*/) { return ahead->isWanted.load(); });
    try {
      const auto lock = kept ? std::unique_lock(kept->mutex) : std::unique_lock<std::mutex>();
      auto file = std::make_shared<OpenFile>(path, options, kept ? &kept->allFrames : nullptr, true);
      if (file->source.layout.byteCount() > most) return nullptr;
      file->source = Source::of(file->source.readAll());
      return file;
    } catch (const std::exception&) {
      return nullptr;
    }
  };
  ahead_->drop();
  ahead_->path = path;
  ahead_->options = options;
  ahead_->isWanted = true;
  ahead_->file = std::async(std::launch::async, read);
}

std::optional<SoCudaFile::Contents> SoCudaFile::getContents() {
  return getLayout() ? std::optional(contents_) : std::nullopt;
}

std::optional<SoCudaFile::Contents> SoCudaFile::readHeader() const {
  try {
    requireValidFields(*this);
    const ReadOptions options = optionsOf(*this);
    Progress unseen;
    Reading reading{getPath(), options, unseen};
    const Layout layout = blamingFields([&] { return openSource(reading).layout; });
    return contentsOf(reading.facts, withOwnFields(layout));
  } catch (const OptionError& error) {
    postError(describe(*this), fmt::format("{}: {}", error.option(), error.what()));
    return std::nullopt;
  } catch (const std::exception& error) {
    postError(describe(*this), errorOf(error, this).detail());
    return std::nullopt;
  }
}

std::string SoCudaFile::getPath() const { return findFileOfScene(sceneFolder_, filename.getValue().getString()); }

std::vector<std::string> SoCudaFile::getFiles() const {
  std::vector<std::string> files;
  for (const std::string& path :
       std::set{lastRead_, filename.getValue() == "" ? "" : fs::absolute(getPath()).string()}) {
    if (!path.empty()) std::ranges::copy(filesOf(path), std::back_inserter(files));
  }
  return files;
}

SoCudaFile::ProgressHandler SoCudaFile::setProgressHandler(ProgressHandler handler) {
  return std::exchange(progressHandler(), std::move(handler));
}

void SoCudaFile::notify(SoNotList* list) {
  if (list->getLastField() != &frame && list->getLastField() != &channel) ++changesBesideFrame_;
  if (!list->getLastField()) ahead_->drop();
  if (list->getLastField() == &filename) lastRead_.clear();
  SoCudaNode::notify(list);
}

SbBool SoCudaFile::readInstance(SoInput* in, unsigned short flags) {
  if (const char* scene = in->getCurFileName()) {
    std::error_code ignored;
    sceneFolder_ = fs::absolute(scene, ignored).lexically_normal().parent_path();
  }
  return SoCudaNode::readInstance(in, flags);
}

void SoCudaFile::copyContents(const SoFieldContainer* from, SbBool copyConnections) {
  sceneFolder_ = static_cast<const SoCudaFile*>(from)->sceneFolder_;
  SoCudaNode::copyContents(from, copyConnections);
}
