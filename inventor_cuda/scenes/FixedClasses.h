#pragma once

#include <Inventor/SbName.h>

#include <unordered_map>

class SoFieldData;

namespace inventor_cuda {

/// Knows the classes whose objects all share one table of fields. Given a `fields` line with a name that such a table
/// lacks, Coin adds it to the table, and every object of the class is then corrupt.
class FixedClasses {
 public:
  /// The field table of the class with this name in a scene, or null.
  const SoFieldData* tableOf(const SbName& className);

  bool isFieldType(const SbName& name);

 private:
  // The text of an SbName has one address.
  std::unordered_map<const char*, const SoFieldData*> tables_;
  std::unordered_map<const char*, bool> fieldTypes_;
};

bool hasField(const SoFieldData& table, const SbName& name);

}  // namespace inventor_cuda
