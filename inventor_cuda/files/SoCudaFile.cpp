#include <Inventor/SoInput.h>
#include <Inventor/misc/SoNotification.h>
#include <inventor_cuda/SoCudaFile.h>

#include <cmath>
#include <filesystem>
#include <iterator>
#include <set>
#include <utility>

#include "interop/Text.h"
#include "inventor_cuda/core/Evaluator.h"
#include "inventor_cuda/core/FieldChecks.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/core/SceneFolder.h"
#include "inventor_cuda/formats/Source.h"

using namespace inventor_cuda;
namespace fs = std::filesystem;

namespace {

/// What lasts from one read to the next.
struct Kept {
  HostArray output;  ///< On the CPU, where the output needs no copy.
  KeptFrames allFrames;
  std::uint64_t changesBesideFrame = 0;
  std::vector<std::string> notices;
};

SoCudaFile::ProgressHandler& progressHandler() {
  static SoCudaFile::ProgressHandler handler;
  return handler;
}

int readHeaderByte(const SoSFInt32& field) {
  constexpr int last = 237;
  if (field.getValue() < 1 || field.getValue() > last)
    throw FieldError(field,
                     concat(field.getValue(), " is out of range: a line number starts at a byte from 1 to ", last));
  return field.getValue();
}

ReadOptions optionsOf(const SoCudaFile& node) {
  if (node.filename.getValue().getLength() == 0) throw FieldError(node.filename, "no file is named");
  const double offset = node.offset.getValue();
  const bool isCount = offset >= 0 && offset <= 0x1p53 && offset == std::floor(offset);
  if (!isCount) throw FieldError(node.offset, concat(offset, " is no count of bytes"));
  ReadOptions options{.array = node.array.getValue().getString(),
                      .components = node.components.getValue() == 0 ? 0 : readComponents(node.components),
                      .offset = static_cast<std::size_t>(offset),
                      .decimalMark = static_cast<inventor_cuda::DecimalMark>(node.decimalMark.getValue()),
                      .inlineByte = readHeaderByte(node.inlineByte),
                      .crosslineByte = readHeaderByte(node.crosslineByte)};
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
  return {facts.format, facts.frameCount, facts.arrayNames, facts.channelCount, facts.channelNames, 1, layout};
}

/// Gives what `use` makes of the file's Source.
template <class Use>
auto openBlamingFields(const SoCudaFile& node, Reading& reading, const Use& use) {
  try {
    auto result = use(openSource(reading));
    reading.progress.finish();
    return result;
  } catch (const Error& error) {
    reading.progress.finish();
    const auto* mismatch = dynamic_cast<const OptionError*>(&error);
    throw FieldError(*node.getField(mismatch ? mismatch->option() : "filename"), error.what(), error.code());
  }
}

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaFile, SoCudaNode)

SoCudaFile::SoCudaFile() {
  SO_NODE_CONSTRUCTOR(SoCudaFile);
  SO_NODE_ADD_FIELD(filename, (""));
  SO_NODE_ADD_FIELD(frame, (0));
  SO_NODE_ADD_FIELD(channel, (-1));
  SO_NODE_ADD_FIELD(array, (""));
  SO_NODE_ADD_FIELD(components, (0));
  SO_NODE_ADD_FIELD(type, (FLOAT));
  SO_NODE_ADD_FIELD(dimensions, (0, 0, 0));
  SO_NODE_ADD_FIELD(offset, (0));
  SO_NODE_ADD_FIELD(bigEndian, (FALSE));
  SO_NODE_ADD_FIELD(decimalMark, (AUTO));
  SO_NODE_ADD_FIELD(inlineByte, (ReadOptions().inlineByte));
  SO_NODE_ADD_FIELD(crosslineByte, (ReadOptions().crosslineByte));
  defineTypeEnum(type);
  defineEnum(decimalMark, {"AUTO", "POINT", "COMMA"});
}

void SoCudaFile::compute(Evaluation& run) const {
  const ReadOptions options = optionsOf(*this);
  Kept& kept = run.state<Kept>();
  kept.output = {};
  if (kept.changesBesideFrame != changesBesideFrame_) kept = Kept();
  kept.changesBesideFrame = changesBesideFrame_;

  const fs::path path = getPath();
  lastRead_ = fs::absolute(path);
  Progress progress([&](double fraction) {
    if (progressHandler()) progressHandler()(path.string(), fraction);
  });
  Reading reading{path, options, progress, &kept.allFrames};
  HostArray file = openBlamingFields(*this, reading, [](const Source& source) { return source.read(); });
  contents_ = contentsOf(reading.facts, withOwnFields(file.layout));
  // Playing a series would otherwise repeat them in every frame.
  for (const std::string& notice : reading.facts.notices) {
    if (std::ranges::find(kept.notices, notice) == kept.notices.end())
      run.notice(concat('"', printable(path.string()), "\": ", notice));
  }
  kept.notices = reading.facts.notices;

  if (run.stream().isHost()) {
    run.adopt(file.view());
    kept.output = std::move(file);
    Evaluator::of(*this).result().lendBy([&kept] { return kept.output.memory.lend(); });
  } else {
    run.stream().upload(run.output(file.layout).data, file.memory.data(), file.layout.byteCount());
  }
}

std::optional<SoCudaFile::Contents> SoCudaFile::getContents() {
  return getOutput() ? std::optional(contents_) : std::nullopt;
}

std::optional<SoCudaFile::Contents> SoCudaFile::readHeader() const {
  try {
    requireKnownEnums(*this);
    const ReadOptions options = optionsOf(*this);
    Progress unseen;
    Reading reading{getPath(), options, unseen};
    const Layout layout = openBlamingFields(*this, reading, [](const Source& source) { return source.layout; });
    return contentsOf(reading.facts, withOwnFields(layout));
  } catch (const std::exception& error) {
    postError(describe(*this), explain(error, this));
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
