#pragma once

#include <Inventor/fields/SoFieldData.h>
#include <inventor_cuda/SoCudaKernel.h>

#include <memory>
#include <vector>

#include "algorithms/source/SourceKernel.h"
#include "inventor_cuda/core/FieldList.h"

namespace inventor_cuda {

/// The fields that one kernel node has beyond those of its class.
class DeclaredFields {
 public:
  DeclaredFields(SoFieldContainer& owner, const SoFieldData& ofClass) : owner_(&owner), all_(ofClass) {}

  /// Throws an Error for a name or a type that a kernel cannot have.
  SoField& declare(const SbName& name, SoType type);

  const SoFieldData& all() const { return all_; }

  struct Declared {
    SbName name;
    std::unique_ptr<SoField> field;
  };
  const std::vector<Declared>& own() const { return own_; }

  /// Adds the fields that do not hold nodes.
  void addNumbers(algorithms::source::Signature& signature, algorithms::source::Call& call) const;

 private:
  SoFieldContainer* owner_;
  SoFieldData all_;
  std::vector<Declared> own_;
};

/// What a kernel node's fields ask for, except the arrays' memory.
struct KernelCall {
  /// Describes the inputs. Throws a FieldError.
  KernelCall(const SoCudaKernel& node, const DeclaredFields& declared, const std::string& text, Evaluation& run);

  algorithms::source::Signature signature;
  algorithms::source::Call call;
  std::vector<Operand> operands;
};

/// For a __global__ function. Throws a FieldError for what the device does not allow.
LaunchShape launchShapeOf(const SoCudaKernel& node, const Dimensions& size);

}  // namespace inventor_cuda
