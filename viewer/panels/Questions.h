#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "panels/Widgets.h"

/// The dialogs other than those for files.
namespace viewer {

/// Asks before edits would be lost. Calls `leave` if the user discards them, or once they are saved.
std::unique_ptr<Dialog> askBeforeLeaving(std::function<void()> save, std::function<void()> leave);

/// A list of offers from the snapshot, which narrows as the user types. `add` is called with the chosen name.
std::unique_ptr<Dialog> askForOffer(const std::string& title, std::vector<Offer> Snapshot::* offers,
                                    void (Editor::*add)(const std::string&));

struct KeyHelp {
  std::string keys;
  std::string meaning;
};
std::unique_ptr<Dialog> showKeys(std::vector<KeyHelp> rows);

/// Shows the scene's untrusted kernel source, and asks whether it may run.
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
