#pragma once

#include <Inventor/fields/SoSFNode.h>
#include <Inventor/nodes/SoNode.h>
#include <fmt/format.h>
#include <inventor_cuda/Fields.h>

#include <functional>

#include "inventor_cuda/core/Reports.h"

class SoField;
class SoFieldContainer;

/// Checks that apply to the fields of every node. The `require` functions throw a FieldError.
namespace inventor_cuda {

/// Each enum has one of its values, and each number is in its declared range.
void requireValidFields(const SoFieldContainer& owner);

/// No field may be driven, through engines, by its own node's result. This reads no driven field,
/// since that would run the cycle.
void requireNoFeedback(const SoFieldContainer& owner);

/// Whether `isSought` accepts `start`, or any field that feeds it through connections, engines and compute nodes.
bool dependsOn(const SoField& start, const std::function<bool(const SoField&)>& isSought);

/// A node that a field holds, or null. Throws a FieldError if the node is of another class.
template <class Node>
Node* settingsIn(SoNode* held, const SoField& field) {
  if (!held) return nullptr;
  auto* node = dynamic_cast<Node*>(held);
  if (!node) {
    Node::initClass();
    throw FieldError(field,
                     fmt::format("{} is not an {}", describe(*held), Node::getClassTypeId().getName().getString()));
  }
  requireValidFields(*node);
  return node;
}

template <class Node>
Node* settingsIn(const SoSFNode& field) {
  return settingsIn<Node>(field.getValue(), field);
}

}  // namespace inventor_cuda
