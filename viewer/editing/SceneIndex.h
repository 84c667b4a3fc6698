#pragma once

#include <Inventor/nodes/SoGroup.h>
#include <inventor_cuda/SoCudaNode.h>
#include <inventor_cuda/toolkit/Ref.h>
#include <inventor_cuda/toolkit/scene/ObjectGraph.h>

#include <unordered_map>
#include <vector>

#include "Toolkit.h"
#include "editing/Snapshot.h"

namespace viewer {

inline ObjectId idOf(const SoFieldContainer* object) { return ObjectId{reinterpret_cast<std::uintptr_t>(object)}; }

/// A child's place in a group.
struct Place {
  SoGroup* group;
  int index;
};

/// The objects of a scene at one moment, and the links to each. The index keeps the objects alive.
class SceneIndex {
 public:
  explicit SceneIndex(SoGroup& root);

  SoGroup& root() const { return *root_; }
  /// In the order of the file.
  const std::vector<SoFieldContainer*>& objects() const { return objects_; }
  template <class Object>
  std::vector<Object*> all() const {
    return thoseOfType<Object>(objects_);
  }

  /// Null if it is not in the scene.
  SoFieldContainer* find(ObjectId id) const;
  const std::vector<Link>& linksTo(const SoFieldContainer& object) const;
  std::vector<Place> placesOf(const SoFieldContainer& object) const;
  /// The node fields that hold it.
  std::vector<SoSFNode*> usesOf(const SoFieldContainer& object) const;
  /// The name of the included file that the object comes from, or an empty string.
  const std::string& includedFrom(const SoFieldContainer& object) const;

  /// `wish`, with a number after it if that is taken.
  std::string freeName(const std::string& wish) const;

 private:
  struct Entry {
    Ref<SoFieldContainer> object;
    std::vector<Link> links;
    std::string includedFrom;
  };

  const Entry& entryOf(const SoFieldContainer& object) const;

  SoGroup* root_;
  std::vector<SoFieldContainer*> objects_;
  std::unordered_map<ObjectId, Entry> entries_;
};

}  // namespace viewer
