#include "scene/Series.h"

#include <inventor_cuda/toolkit/scene/ObjectGraph.h>

#include <algorithm>

#include "Toolkit.h"

namespace viewer {

Series::Series(const std::vector<SoFieldContainer*>& objects) {
  for (SoCudaFile* file : thoseOfType<SoCudaFile>(objects)) {
    const std::optional<SoCudaFile::Contents> contents = file->frame.isConnected() ? std::nullopt : file->getContents();
    if (contents && contents->frameCount > 1)
      files_.emplace_back(file, static_cast<int>(std::min<std::int64_t>(contents->frameCount, INT32_MAX)));
  }
  std::ranges::stable_sort(files_, std::greater(), [](const auto& entry) { return entry.second; });
}

bool Series::isStuckIn(const std::vector<SoFieldContainer*>& objects) const {
  return std::ranges::any_of(files_, [&](const auto& entry) {
    return std::ranges::count(objects, entry.first.get()) > 0 && !entry.first->getLayout();
  });
}

void Series::show(int frame) const {
  for (const auto& [file, count] : files_) {
    if (const int own = std::clamp(frame, 0, count - 1); own != file->frame.getValue()) file->frame = own;
  }
}

void Series::readAhead() const {
  const int next = (frame() + 1) % std::max(frameCount(), 1);
  for (const auto& [file, count] : files_) {
    const std::optional<inventor_cuda::Layout> layout = file->getLayout();
    // Do not read a large frame ahead, since the view needs only a part of it.
    if (layout && next < count && layout->byteCount() < file->getFreeBudget() / 4 && file->getOutput())
      file->readAhead(file->filename.getValue().getString(), next);
  }
}

}  // namespace viewer
