#include "editing/Saving.h"

#include <Inventor/fields/SoMFString.h>
#include <Inventor/fields/SoSFString.h>
#include <Inventor/nodes/SoFile.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaFile.h>
#include <inventor_cuda/SoCudaKernel.h>

#include <algorithm>
#include <functional>
#include <ranges>

#include "Failure.h"
#include "editing/FieldTypes.h"

namespace viewer {
namespace {

namespace fs = std::filesystem;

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

/// Empty if the text is no name of a file.
fs::path pathOf(const SoFieldContainer& object, const fs::path& folder, const std::string& name) {
  if (name.empty()) return {};
  if (const auto* file = dynamic_cast<const SoCudaFile*>(&object)) return file->getPath();
  if (const auto* kernel = dynamic_cast<const SoCudaKernel*>(&object)) return kernel->getPath();
  std::error_code ignored;
  return fs::exists(folder / name, ignored) ? folder / name : fs::path();
}

/// Relative if the file is likely to move with the scene.
std::string nameFrom(const fs::path& folder, const fs::path& file) {
  const fs::path absolute = fs::absolute(file);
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

void saveScene(const SceneIndex& scene, const SoGroup* view, const fs::path& folder, const fs::path& target) {
  Interim interim;
  for (const SoFieldContainer* object : scene.objects()) {
    if (scene.includedFrom(*object).empty()) moveNames(interim, *object, folder, fs::absolute(target).parent_path());
  }
  for (int index = view ? view->getNumChildren() : 0; index > 0; --index)
    interim.putFirst(scene.root(), *view->getChild(index - 1));
  if (!SoCuda::writeScene(target, scene.root())) throw ReportedFailure();
}

}  // namespace viewer
