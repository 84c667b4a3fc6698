#include "inventor_cuda/files/ReadFiles.h"

#include <Inventor/fields/SoMFString.h>
#include <Inventor/nodes/SoFile.h>
#include <Inventor/sensors/SoNodeSensor.h>
#include <inventor_cuda/SoCudaFile.h>
#include <inventor_cuda/SoCudaKernel.h>

#include <algorithm>
#include <climits>
#include <iterator>
#include <list>
#include <set>
#include <string>
#include <utility>

#include "inventor_cuda/core/FieldList.h"
#include "inventor_cuda/scenes/GraphFold.h"
#include "inventor_cuda/scenes/IncludedFiles.h"

namespace inventor_cuda {
namespace {

namespace fs = std::filesystem;
using Containers = std::set<SoFieldContainer*>;

struct Scene {
  SoNodeSensor root;  ///< Coin detaches it when the node goes.
  std::vector<fs::path> files;
};

std::list<Scene>& scenes() {
  // Never destroyed, since a scene may outlive the program's statics.
  static auto* const all = new std::list<Scene>;
  all->remove_if([](const Scene& scene) { return !scene.root.getAttachedNode(); });
  return *all;
}

Containers objectsUnder(SoFieldContainer& root) {
  Containers objects;
  GraphFold({allLinksFrom,
             [&](SoFieldContainer& object, GraphFold::Below /*links*/) {
               objects.insert(&object);
               return 0.0;
             }})
      .add(root);
  return objects;
}

/// The file names in the fields of a stock node, such as a texture.
std::vector<std::string> namesIn(const SoFieldContainer& object) {
  std::vector<std::string> names;
  if (const auto* included = dynamic_cast<const SoFile*>(&object))
    names = {included->name.getValue().getString(), included->getFullName().getString()};
  for (const auto& [name, field] : fieldsOf(object)) {
    if (!std::string_view(name.getString()).starts_with("filename") && name != "url" && name != "sourceProgram")
      continue;
    if (const auto* one = dynamic_cast<const SoSFString*>(field)) names.emplace_back(one->getValue().getString());
    const auto* many = dynamic_cast<const SoMFString*>(field);
    for (int index = 0; many && index < many->getNum(); ++index) names.emplace_back((*many)[index].getString());
  }
  std::erase_if(names, [](const std::string& name) { return name.empty() || name.size() > PATH_MAX; });
  return names;
}

}  // namespace

void rememberScene(SoNode& root, std::vector<fs::path> files) {
  Scene& scene = scenes().emplace_back();
  scene.files = std::move(files);
  // At any other priority each change would leave work in Coin's queue.
  scene.root.setPriority(0);
  scene.root.attach(&root);
}

std::vector<fs::path> filesReadBy(SoNode& node, bool replacesScene) {
  const Containers own = objectsUnder(node);
  Containers all = own;
  std::vector<fs::path> files;
  std::set<fs::path> folders;
  for (const Scene& scene : scenes()) {
    Containers members = objectsUnder(*scene.root.getAttachedNode());
    // Scenes that share only global fields, such as the time, count as separate.
    const auto isShared = [&](SoFieldContainer* object) {
      return dynamic_cast<SoNode*>(object) && members.contains(object);
    };
    if (std::ranges::none_of(own, isShared)) continue;
    const bool isWhole = replacesScene && own.contains(scene.root.getAttachedNode());
    files.insert(files.end(), scene.files.begin() + (isWhole ? 1 : 0), scene.files.end());
    for (const fs::path& file : scene.files) folders.insert(file.parent_path());
    all.merge(members);
  }

  for (const SoFieldContainer* object : all) {
    if (const auto* reader = dynamic_cast<const SoCudaFile*>(object)) {
      std::ranges::copy(reader->getFiles(), std::back_inserter(files));
    } else if (const auto* kernel = dynamic_cast<const SoCudaKernel*>(object)) {
      if (kernel->filename.getValue() != "") files.emplace_back(kernel->getPath());
    } else {
      for (const std::string& name : namesIn(*object)) {
        files.push_back(findAsCoinDoes(name));
        for (const fs::path& folder : folders) files.push_back(findTextureAsCoinDoes(name, folder));
      }
    }
  }
  return files;
}

}  // namespace inventor_cuda
