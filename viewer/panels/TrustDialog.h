#pragma once

#include <vector>

#include "panels/Dialog.h"

namespace viewer {

/// Shows the scene's source that may not run, and asks whether it should.
class TrustDialog final : public Dialog {
 public:
  explicit TrustDialog(const Snapshot& scene);

  bool draw(Channel& channel) override;

 private:
  struct Row {
    std::string text;
    bool isTitle = false;
  };

  void breakIntoRows(int columns);
  void drawSources();

  std::shared_ptr<const std::vector<SourceView>> shown_;
  std::vector<Row> rows_;
  int columns_ = 0;
};

}  // namespace viewer
