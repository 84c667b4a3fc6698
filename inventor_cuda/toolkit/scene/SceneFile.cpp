#include <Inventor/SoInteraction.h>
#include <Inventor/fields/SoMFString.h>
#include <Inventor/fields/SoSFString.h>
#include <Inventor/nodes/SoFile.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaFile.h>
#include <inventor_cuda/SoCudaKernel.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/scene/FieldEdits.h>
#include <inventor_cuda/toolkit/scene/ObjectGraph.h>
#include <inventor_cuda/toolkit/scene/SceneFile.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <functional>
#include <ranges>
#include <system_error>

namespace inventor_cuda::toolkit {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";

std::string startOf(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) throw Failure("cannot read \"" + printable(path) + "\": " + error.message());
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Failure("cannot read \"" + printable(path) + "\": " + std::generic_category().message(errno));
  std::string start(std::min<std::uintmax_t>(size, 256), '\0');
  file.read(start.data(), std::ssize(start));
  return start;
}

/// Editors put a byte-order mark before the header, and pasting puts blank lines there.
bool hasSceneHeader(std::string_view start) {
  if (start.starts_with(byteOrderMark)) start.remove_prefix(byteOrderMark.size());
  start.remove_prefix(std::min(start.find_first_not_of(" \t\r\n"), start.size()));
  return start.starts_with("#Inventor") || start.starts_with("#VRML");
}

bool hasEnding(const std::string& path, std::initializer_list<const char*> endings) {
  std::string name = path;
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  return std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); });
}

bool hasSceneName(const std::string& path) {
  return hasInventorName(path) || hasEnding(path, {".wrl", ".wrz", ".iv.bz2", ".wrl.bz2"});
}

}  // namespace

bool hasInventorName(const std::string& path) { return hasEnding(path, {".iv", ".ivz"}); }

bool isSceneFile(const std::string& path) {
  // A folder or a pattern names a series of images, or a Zarr store.
  std::error_code ignored;
  const bool isPattern = !fs::exists(path, ignored) && path.find_first_of("*?%") != std::string::npos;
  if (isPattern || fs::is_directory(path, ignored)) return hasSceneName(path);
  return hasSceneHeader(startOf(path)) || hasSceneName(path);
}

Ref<SoSeparator> readSceneFile(const std::string& path) {
  Ref<SoSeparator> root(SoCuda::readScene(path));
  if (!root) throw ReportedFailure();
  return root;
}

void initClasses() {
  SoCuda::init();
  SoInteraction::init();
}

namespace {

/// With no notification, which would have the file read again.
void setNameQuietly(SoField& field, int item, const std::string& name) {
  const SbBool notified = field.enableNotify(FALSE);
  auto* many = dynamic_cast<SoMFString*>(&field);
  many ? many->set1Value(item, name.c_str()) : static_cast<SoSFString&>(field).setValue(name.c_str());
  field.enableNotify(notified);
}

bool namesFiles(const SoFieldContainer& object, const NamedField& named) {
  if (!dynamic_cast<SoSFString*>(named.field) && !dynamic_cast<SoMFString*>(named.field)) return false;
  return named.name.starts_with("filename") || named.name == "url" || named.name == "sourceProgram" ||
         dynamic_cast<const SoFile*>(&object);
}

/// Empty if `name` is not the name of a file.
fs::path pathOf(const SoFieldContainer& object, const fs::path& folder, const std::string& name) {
  if (name.empty()) return {};
  if (const auto* file = dynamic_cast<const SoCudaFile*>(&object)) return file->getPath();
  if (const auto* kernel = dynamic_cast<const SoCudaKernel*>(&object)) return kernel->getPath();
  std::error_code ignored;
  return fs::exists(folder / name, ignored) ? folder / name : fs::path();
}

/// The file's name as seen from `folder`: relative if the file is likely to move with the scene, otherwise absolute.
std::string nameFrom(const fs::path& folder, const fs::path& file) {
  const fs::path absolute = fs::absolute(file);
  if (folder.empty()) return absolute.string();
  std::error_code ignored;
  const fs::path whole = fs::weakly_canonical(absolute.parent_path(), ignored) / absolute.filename();
  const fs::path relative = whole.lexically_relative(fs::weakly_canonical(folder, ignored));
  return relative.empty() || std::ranges::count(relative, "..") > 1 ? whole : relative;
}

/// Changes that last only while the scene is written.
class Interim {
 public:
  Interim() = default;
  Interim(const Interim&) = delete;
  Interim& operator=(const Interim&) = delete;
  ~Interim() {
    for (const std::function<void()>& undo : undoings_ | std::views::reverse) undo();
  }

  void setName(SoField& field, int item, const std::string& name) {
    undoings_.emplace_back([&field, item, old = textOf(field, item)] { setNameQuietly(field, item, old); });
    setNameQuietly(field, item, name);
  }

  void putFirst(SoGroup& group, SoNode& child) {
    group.insertChild(&child, 0);
    undoings_.emplace_back([&group] { group.removeChild(0); });
  }

 private:
  std::vector<std::function<void()>> undoings_;
};

void moveNames(Interim& interim, const SoFieldContainer& object, const fs::path& from, const fs::path& to) {
  for (const NamedField& named : fieldsOf(object)) {
    if (!namesFiles(object, named) || named.field->isConnected()) continue;
    const auto* many = dynamic_cast<const SoMField*>(named.field);
    for (int item = 0; item < (many ? many->getNum() : 1); ++item) {
      const std::string name = textOf(*named.field, item);
      const fs::path path = pathOf(object, from, name);
      std::error_code ignored;
      const bool stays = fs::equivalent(from, to, ignored) && fs::path(name).is_relative();
      const std::string moved = path.empty() || stays ? name : nameFrom(to, path);
      if (moved != name && (fs::path(name).is_relative() || !moved.starts_with("..")))
        interim.setName(*named.field, item, moved);
    }
  }
}

}  // namespace

void saveScene(SoGroup& root, const SoGroup* view, const fs::path& folder, const fs::path& target,
               bool withAbsoluteNames) {
  Interim interim;
  const std::vector<SoFieldContainer*> objects = objectsUnder(root);
  const std::map<const SoFieldContainer*, std::string> included = includedAmong(objects);
  for (const SoFieldContainer* object : objects) {
    if (!included.contains(object))
      moveNames(interim, *object, folder, withAbsoluteNames ? "" : fs::absolute(target).parent_path());
  }
  for (int index = view ? view->getNumChildren() : 0; index > 0; --index)
    interim.putFirst(root, *view->getChild(index - 1));
  if (!SoCuda::writeScene(target, root)) throw ReportedFailure();
}

}  // namespace inventor_cuda::toolkit
