#include <Inventor/SoInput.h>
#include <Inventor/lists/SbStringList.h>
#include <inventor_cuda/SoCudaFile.h>

#include <filesystem>

#include "inventor_cuda/formats/ArrayFile.h"

using namespace inventor_cuda;
namespace fs = std::filesystem;

namespace {

/// If the file is nowhere, this gives the first place that was tried, for the error to name.
fs::path locate(const fs::path& name, const fs::path& sceneFolder) {
  fs::path preferred = sceneFolder / name;
  std::error_code ignored;
  if (fs::exists(preferred, ignored)) return preferred;
  const SbStringList& folders = SoInput::getDirectories();
  for (int index = 0; index < folders.getLength(); ++index) {
    fs::path candidate = folders[index]->getString() / name;
    if (fs::exists(candidate, ignored)) return candidate;
  }
  return preferred;
}

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaFile, SoCudaNode)

SoCudaFile::SoCudaFile() {
  SO_NODE_CONSTRUCTOR(SoCudaFile);
  SO_NODE_ADD_FIELD(filename, (""));
}

void SoCudaFile::compute(Evaluation& run) const {
  if (filename.getValue().getLength() == 0) throw FieldError(filename, "no file is named");
  HostArray file =
      blaming(filename, [&] { return readArrayFile(locate(filename.getValue().getString(), sceneFolder_)); });
  if (!file.notice.empty()) run.notice(file.notice);
  if (run.stream().isHost()) {
    run.adopt(file.view());
    run.state<HostArray>() = std::move(file);
  } else {
    run.stream().upload(run.output(file.layout).data, file.memory.data(), file.layout.byteCount());
  }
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
