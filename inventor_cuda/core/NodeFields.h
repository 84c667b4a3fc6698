#pragma once

#include <Inventor/fields/SoSFNode.h>
#include <fmt/format.h>
#include <inventor_cuda/Fields.h>

#include "inventor_cuda/core/FieldChecks.h"
#include "inventor_cuda/core/Reports.h"

namespace inventor_cuda {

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
