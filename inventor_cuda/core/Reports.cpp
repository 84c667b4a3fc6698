#include "inventor_cuda/core/Reports.h"

#include <Inventor/errors/SoDebugError.h>
#include <Inventor/fields/SoFieldContainer.h>
#include <fmt/format.h>
#include <inventor_cuda/Fields.h>

#include <atomic>
#include <new>

#include "interop/Tally.h"

namespace inventor_cuda {

std::string describe(const SoFieldContainer& container) {
  const char* type = container.getTypeId().getName().getString();
  return !container.getName() ? type : fmt::format("{} \"{}\"", type, container.getName().getString());
}

NodeError errorOf(const std::exception& error, const SoFieldContainer* owner) {
  NodeError said{.origin = owner, .node = owner ? describe(*owner) : "", .cause = error.what()};
  if (dynamic_cast<const std::bad_alloc*>(&error)) said.cause = "out of memory on the CPU";
  const auto* fieldError = dynamic_cast<const FieldError*>(&error);
  const SoFieldContainer* holder = fieldError ? fieldError->field().getContainer() : nullptr;
  if (SbName field; holder && holder->getFieldName(&fieldError->field(), field)) {
    said.field = field.getString();
    if (holder != owner) said.holder = describe(*holder);
  }
  return said;
}

void postError(const std::string& source, const std::string& message) {
  tally(&Counters::failures);
  SoDebugError::post(source.c_str(), "%s", printable(message, true).c_str());
}

std::string explainLostDevice(const std::exception& error) {
  return fmt::format(
      "a kernel has faulted, perhaps another node's, and the GPU computes no more until the program restarts. The "
      "scene can still be saved. To find the fault, set `checked TRUE` in each SoCudaKernel, or run compute-sanitizer. "
      "Cause: {}",
      error.what());
}

void postLostDevice(const std::string& source, const std::string& message) {
  static std::atomic_flag isPosted;
  if (isPosted.test_and_set()) return tally(&Counters::failures);
  postError(source, message);
}

void postNotice(const std::string& source, const std::string& message) {
  SoDebugError::postWarning(source.c_str(), "%s", printable(message, true).c_str());
}

}  // namespace inventor_cuda
