#include "panels/FileDialog.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "panels/Widgets.h"

namespace viewer {

namespace fs = std::filesystem;

namespace {

/// Such a folder is opened and replaced as a file is.
bool hasZarrName(const fs::path& path) { return path.extension() == ".zarr"; }

}  // namespace

FileDialog::FileDialog(const std::string& title, const fs::path& suggestion, std::vector<std::string> endings,
                       std::function<void(const std::string&)> onChoice)
    : Dialog(title, 42), endings_(std::move(endings)), onChoice_(std::move(onChoice)), name_(suggestion.filename()) {
  enter(suggestion.has_parent_path() ? suggestion.parent_path() : ".");
}

void FileDialog::enter(const fs::path& folder) {
  std::error_code error;
  folder_ = fs::weakly_canonical(fs::absolute(folder, error), error);
  entries_.clear();
  for (fs::directory_iterator entry(folder_, error), end; !error && entry != end; entry.increment(error)) {
    std::error_code ignored;
    const std::string name = entry->path().filename();
    const bool isFile = entry->is_regular_file(ignored);
    if (!name.starts_with('.'))
      entries_.push_back(
          {name, entry->is_directory(ignored) && !hasZarrName(name), isFile ? entry->file_size(ignored) : 0});
  }
  problem_ = error ? "This folder cannot be listed: " + error.message() : "";
  std::ranges::sort(entries_, [](const Entry& a, const Entry& b) {
    return a.isFolder != b.isFolder ? a.isFolder : strverscmp(a.name.c_str(), b.name.c_str()) < 0;
  });
  if (folder_.has_relative_path()) entries_.insert(entries_.begin(), {"..", true});
}

fs::path FileDialog::typedPath() const {
  const char* home = std::getenv("HOME");
  return home && (name_ == "~" || name_.starts_with("~/")) ? fs::path(home + name_.substr(1)) : folder_ / name_;
}

bool FileDialog::accept() {
  wantsFocus_ = true;
  fs::path path = typedPath();
  std::error_code ignored;
  if (name_.empty() || (fs::is_directory(path, ignored) && !hasZarrName(path))) {
    name_.clear();
    enter(path);
    return false;
  }
  if (writes() && !path.has_extension()) path += endings_.front();
  if (writes() && fs::exists(path, ignored)) {
    toReplace_ = path;
    return false;
  }
  onChoice_(path);
  return true;
}

bool FileDialog::drawEntry(const Entry& entry) {
  ImGui::PushStyleColor(ImGuiCol_Text, entry.isFolder ? accentColor : ImGui::GetColorU32(ImGuiCol_Text));
  const bool isClicked = selectableText(entry.name + (entry.isFolder ? "/" : ""), entry.name == name_);
  ImGui::PopStyleColor();
  if (isClicked && (!entry.isFolder || !writes())) name_ = entry.name;
  const std::string size =
      entry.isFolder || hasZarrName(entry.name) ? "" : bytesText(static_cast<std::int64_t>(entry.size));
  ImGui::SameLine(ImGui::GetContentRegionMax().x - ImGui::CalcTextSize(size.c_str()).x);
  text(size, dimColor());
  return isClicked && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
}

bool FileDialog::drawEntries() {
  const float height = std::clamp(ImGui::GetIO().DisplaySize.y - ems(11), ems(2), ems(20));
  ImGui::BeginChild(ImGui::GetID(folder_.c_str()), {0, height}, true);
  std::optional<Entry> opened;
  ImGuiListClipper clipper;
  for (clipper.Begin(static_cast<int>(entries_.size())); clipper.Step();) {
    for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index) {
      ImGui::PushID(index);
      if (drawEntry(entries_[index])) opened = entries_[index];
      ImGui::PopID();
    }
  }
  ImGui::EndChild();
  if (!opened || !opened->isFolder || !writes()) return opened && accept();
  enter(folder_ / opened->name);
  return false;
}

bool FileDialog::drawNameRow() {
  if (std::exchange(wantsFocus_, false)) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(-1);
  const bool isEntered = ImGui::InputTextWithHint(
      "##name", writes() ? "A name or a path" : "A name, a path, or a series such as slice*.png", &name_,
      ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
  if (ImGui::Button(writes() ? "Save" : "Open", {ems(5), 0}) || isEntered) return accept();
  return false;
}

bool FileDialog::drawReplaceQuestion() {
  wrappedText(toReplace_.string() + " is there already. Replace it?");
  if (ImGui::Button("Replace (Enter)") || wasEnterPressed()) {
    onChoice_(toReplace_);
    return true;
  }
  ImGui::SameLine();
  if (ImGui::Button("Choose another name") || wasPressed(ImGuiKey_Escape)) toReplace_.clear();
  return false;
}

bool FileDialog::draw(Channel& /*channel*/) {
  if (!toReplace_.empty()) return !drawReplaceQuestion();
  wrappedText(problem_.empty() ? folder_.string() : problem_, problem_.empty() ? 0 : failureColor);
  if (drawEntries() || drawNameRow()) return false;
  ImGui::SameLine();
  if (ImGui::Button("Cancel", {ems(5), 0}) || wasPressed(ImGuiKey_Escape)) return false;
  if (!writes()) {
    ImGui::SameLine();
    if (!ImGui::Button("Open this folder, as a series or as Zarr")) return true;
    onChoice_(folder_);
    return false;
  }
  for (const std::string& ending : endings_) {
    ImGui::SameLine();
    if (ImGui::Button(ending.c_str())) name_ = withoutEnding(name_) + ending;
  }
  return true;
}

std::string withoutEnding(const fs::path& name) {
  fs::path bare = name;
  if (bare.extension() == ".gz") bare.replace_extension();
  return bare.replace_extension();
}

}  // namespace viewer
