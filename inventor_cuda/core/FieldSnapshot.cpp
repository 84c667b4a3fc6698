#include "inventor_cuda/core/FieldSnapshot.h"

#include <Inventor/fields/SoMFNode.h>
#include <inventor_cuda/SoCudaNode.h>

#include <algorithm>
#include <typeinfo>

#include "inventor_cuda/core/FieldList.h"

namespace inventor_cuda {
namespace {

using Readings = std::vector<FieldSnapshot::Reading>;

/// Reaches a node's context and that context's device. The limit also ends a cycle of contexts.
constexpr int deepestSettings = 2;

/// Any plain node of ours that has no array, such as a colour map or a context.
bool holdsSettings(const SoNode* node) {
  return dynamic_cast<const SceneFileIo<SoNode>*>(node) && !dynamic_cast<const SoCudaNode*>(node);
}

void readInto(Readings& readings, const SoFieldContainer& owner, int depth) {
  const auto readNode = [&](const SoNode* node) {
    const bool isOpened = depth < deepestSettings && holdsSettings(node);
    // The memo follows compute nodes by their versions. Of any other node we know only its id.
    const bool goesById = node && !isOpened && !dynamic_cast<const SoCudaNode*>(node);
    readings.push_back({.node = node, .nodeId = goesById ? node->getNodeId() : 0});
    if (isOpened) readInto(readings, *node, depth + 1);
  };
  for (const auto& [name, field] : fieldsOf(owner)) {
    if (const auto* single = dynamic_cast<const SoSFNode*>(field)) {
      readNode(single->getValue());
    } else if (const auto* many = dynamic_cast<const SoMFNode*>(field)) {
      for (int index = 0; index < many->getNum(); ++index) readNode((*many)[index]);
    } else {
      readings.push_back({.value = field, .isSet = field && isSet(*field)});
    }
  }
}

Readings readingsOf(const SoFieldContainer& owner) {
  Readings readings;
  readInto(readings, owner, 0);
  return readings;
}

}  // namespace

void FieldSnapshot::capture(const SoFieldContainer& owner) {
  const Readings readings = readingsOf(owner);
  entries_.resize(readings.size());
  for (std::size_t index = 0; index < readings.size(); ++index) {
    auto& [reading, copy] = entries_[index];
    reading = readings[index];
    if (!reading.value) continue;
    if (copy && copy->getTypeId() == reading.value->getTypeId()) {
      copy->copyFrom(*reading.value);
    } else {
      copy = copyOf(*reading.value);
    }
  }
}

bool FieldSnapshot::matches(const SoFieldContainer& owner) const {
  return std::ranges::equal(readingsOf(owner), entries_, [](const Reading& now, const Entry& then) {
    return now.value == then.reading.value && now.isSet == then.reading.isSet && now.node == then.reading.node &&
           now.nodeId == then.reading.nodeId && (!now.value || now.value->isSame(*then.copy));
  });
}

}  // namespace inventor_cuda
