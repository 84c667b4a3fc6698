#include <inventor_cuda/Evaluation.h>

#include <algorithm>

#include "inventor_cuda/core/CommonGrid.h"
#include "inventor_cuda/core/Evaluator.h"
#include "inventor_cuda/core/Reports.h"

namespace inventor_cuda {

ConstArrayView Evaluation::input(const SoSFNode& field) { return evaluator_->input(field).view(); }

std::vector<ConstArrayView> Evaluation::inputsOnOneGrid(const std::vector<const SoSFNode*>& fields) {
  return ontoCommonGrid(*this, fields);
}

std::uint64_t Evaluation::versionOf(const SoSFNode& field) { return evaluator_->input(field).version(); }

ArrayView Evaluation::output(const Layout& layout, std::int64_t capacity) {
  return evaluator_->result().allocate(evaluator_->context(), layout, evaluator_->version(),
                                       std::max(capacity, evaluator_->capacityFor(layout)));
}

void Evaluation::adopt(const ConstArrayView& result, std::int64_t capacity) {
  evaluator_->result().adopt(evaluator_->context(), result, evaluator_->version(), capacity);
}

Stream Evaluation::stream() { return evaluator_->context().stream(); }

void* Evaluation::scratch(std::size_t bytes) { return state<Buffer>().reserve(evaluator_->context(), bytes); }

void Evaluation::notice(const std::string& message) { postNotice(describe(evaluator_->owner()), message); }

std::shared_ptr<void>& Evaluation::stateSlot(std::type_index type) { return evaluator_->stateSlot(type); }

}  // namespace inventor_cuda
