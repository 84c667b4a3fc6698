#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "panels/Dialog.h"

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

}  // namespace viewer
