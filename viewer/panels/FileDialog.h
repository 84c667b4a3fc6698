#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "panels/Widgets.h"

namespace viewer {

/// Without an extension such as .iv or .nii.gz.
std::string withoutEnding(const std::filesystem::path& name);

class FileDialog final : public Dialog {
 public:
  /// With `endings` the dialog asks for a file to write, and a name with no extension gets the first of them.
  /// `suggestion` gives the folder to start in and, for writing, the file name.
  FileDialog(const std::string& title, const std::filesystem::path& suggestion, std::vector<std::string> endings,
             std::function<void(const std::string& path)> onChoice);

  bool draw(Channel& channel) override;

 private:
  struct Entry {
    std::string name;
    bool isFolder = false;
    std::uintmax_t size = 0;
  };

  bool writes() const { return !endings_.empty(); }
  void enter(const std::filesystem::path& folder);
  std::filesystem::path typedPath() const;
  /// Returns whether it has been double-clicked.
  bool drawEntry(const Entry& entry);
  /// These return whether a file has been chosen.
  bool accept();
  bool drawEntries();
  bool drawNameRow();
  bool drawReplaceQuestion();

  std::vector<std::string> endings_;
  std::function<void(const std::string&)> onChoice_;
  std::filesystem::path folder_;
  std::vector<Entry> entries_;
  std::string name_;
  std::string problem_;
  std::filesystem::path toReplace_;
  bool wantsFocus_ = true;
};

}  // namespace viewer
