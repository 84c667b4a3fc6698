#pragma once

#include <inventor_cuda/SoCudaKernel.h>

#include "inventor_cuda/source/DeclaredFields.h"

namespace inventor_cuda {

/// What a kernel node's fields ask for, but for the arrays' memory.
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
