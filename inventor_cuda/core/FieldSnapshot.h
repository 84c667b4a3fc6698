#pragma once

#include <Inventor/fields/SoField.h>

#include <cstdint>
#include <memory>
#include <vector>

class SoNode;

namespace inventor_cuda {

/// The values that a node's fields had, with those of its colour map, context and device. A node id cannot
/// serve, since it changes whenever an engine sets a field to the value that it had.
class FieldSnapshot {
 public:
  void capture(const SoFieldContainer& owner);
  bool matches(const SoFieldContainer& owner) const;
  void clear() { entries_.clear(); }

  /// One field, or one node in a field.
  struct Reading {
    const SoField* value = nullptr;
    bool isSet = false;
    const SoNode* node = nullptr;
    std::uint64_t nodeId = 0;
  };

 private:
  struct Entry {
    Reading reading;
    std::unique_ptr<SoField> copy;
  };

  std::vector<Entry> entries_;
};

}  // namespace inventor_cuda
