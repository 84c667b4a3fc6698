#include "editing/SceneIndex.h"

#include <algorithm>

namespace viewer {
SceneIndex::SceneIndex(SoGroup& root) : root_(&root), objects_(objectsUnder(root)) {
  for (SoFieldContainer* object : objects_) {
    entries_[idOf(object)].object = Ref(object);
    for (const Link& link : linksFrom(*object)) entries_[idOf(link.to)].links.push_back(link);
  }
  for (const auto& [part, file] : includedAmong(objects_)) entries_[idOf(part)].includedFrom = file;
}

SoFieldContainer* SceneIndex::find(ObjectId id) const {
  const auto found = entries_.find(id);
  return found == entries_.end() ? nullptr : found->second.object.get();
}

const SceneIndex::Entry& SceneIndex::entryOf(const SoFieldContainer& object) const {
  static const Entry absent;
  const auto found = entries_.find(idOf(&object));
  return found == entries_.end() ? absent : found->second;
}

const std::vector<Link>& SceneIndex::linksTo(const SoFieldContainer& object) const { return entryOf(object).links; }

const std::string& SceneIndex::includedFrom(const SoFieldContainer& object) const {
  return entryOf(object).includedFrom;
}

std::vector<Place> SceneIndex::placesOf(const SoFieldContainer& object) const {
  std::vector<Place> places;
  for (const Link& link : linksTo(object)) {
    auto* group = dynamic_cast<SoGroup*>(link.from);
    if (group && link.kind == Link::Kind::CHILD) places.push_back({group, link.index});
  }
  return places;
}

std::vector<SoSFNode*> SceneIndex::usesOf(const SoFieldContainer& object) const {
  std::vector<SoSFNode*> uses;
  for (const Link& link : linksTo(object)) {
    auto* field = dynamic_cast<SoSFNode*>(link.field);
    if (field && link.kind == Link::Kind::VALUE) uses.push_back(field);
  }
  return uses;
}

std::string SceneIndex::freeName(const std::string& wish) const {
  for (int number = 1;; ++number) {
    std::string name = number == 1 ? wish : wish + std::to_string(number);
    if (std::ranges::count(objects_, SbName(name.c_str()), &SoBase::getName) == 0) return name;
  }
}

}  // namespace viewer
