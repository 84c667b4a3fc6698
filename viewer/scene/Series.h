#pragma once

#include <inventor_cuda/SoCudaFile.h>
#include <inventor_cuda/toolkit/Ref.h>

#include <vector>

#include "Toolkit.h"

namespace viewer {

/// The files of a scene that have several frames, which play together. A shorter file stays at its last frame.
class Series {
 public:
  Series() = default;
  /// Reads the files' headers. A file whose `frame` is connected is left out.
  explicit Series(const std::vector<SoFieldContainer*>& objects);

  /// 0 if there are none.
  int frameCount() const { return files_.empty() ? 0 : files_[0].second; }
  int frame() const { return files_.empty() ? 0 : files_[0].first->frame.getValue(); }
  /// Whether one of the files is still among `objects`, and cannot be read at its present frame.
  bool isStuckIn(const std::vector<SoFieldContainer*>& objects) const;
  void show(int frame) const;
  /// Reads the present frame, and starts on the next.
  void readAhead() const;

 private:
  std::vector<std::pair<Ref<SoCudaFile>, int>> files_;  ///< With their frame counts, the longest first.
};

}  // namespace viewer
