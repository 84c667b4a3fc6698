#pragma once

#include <Inventor/fields/SoSFNode.h>
#include <inventor_cuda/Fields.h>

#include "interop/Text.h"
#include "inventor_cuda/core/FieldChecks.h"
#include "inventor_cuda/core/Reports.h"

namespace inventor_cuda {

/// The node in a field, or null if it is empty. Throws a FieldError if the node is of another class.
template <class Node>
Node* settingsIn(const SoSFNode& field) {
  if (!field.getValue()) return nullptr;
  auto* node = dynamic_cast<Node*>(field.getValue());
  if (!node) {
    Node::initClass();
    throw FieldError(field,
                     concat(describe(*field.getValue()), " is not an ", Node::getClassTypeId().getName().getString()));
  }
  requireKnownEnums(*node);
  return node;
}

}  // namespace inventor_cuda
