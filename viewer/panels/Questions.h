#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "panels/Widgets.h"

/// The dialogs other than those for files and for trust.
namespace viewer {

/// Before edits would be lost. It calls `leave` if the user gives them up, or once they are saved.
std::unique_ptr<Dialog> askBeforeLeaving(std::function<void()> save, std::function<void()> leave);

/// A list of the snapshot's that narrows as the user types. The editor's method gets the name that is chosen.
std::unique_ptr<Dialog> askForOffer(const std::string& title, std::vector<Offer> Snapshot::* offers,
                                    void (Editor::*add)(const std::string&));

struct KeyHelp {
  std::string keys;
  std::string meaning;
};
std::unique_ptr<Dialog> showKeys(std::vector<KeyHelp> rows);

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
