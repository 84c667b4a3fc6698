#include <Inventor/misc/SoNotification.h>
#include <inventor_cuda/SoCudaNode.h>

#include <cmath>

#include "interop/HostContext.h"
#include "interop/Tally.h"
#include "interop/Text.h"
#include "inventor_cuda/core/CoinMatrix.h"
#include "inventor_cuda/core/Evaluator.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/core/SceneThread.h"
#include "inventor_cuda/formats/ArrayFile.h"

using namespace inventor_cuda;

namespace {

static_assert(SoCudaNode::COMPLEX_DOUBLE == static_cast<int>(ElementType::COMPLEX_DOUBLE));

Matrix readMatrix(const SoSFMatrix& field) {
  const Matrix matrix = toMatrix(field.getValue());
  for (const auto& row : matrix) {
    for (const double number : row) {
      if (!std::isfinite(number)) throw FieldError(field, "its numbers must be finite");
    }
  }
  if (matrix[3] != identityMatrix[3]) {
    throw FieldError(field, "its last column must be 0 0 0 1; as in all of Coin, the translation is in the last row");
  }
  return matrix;
}

}  // namespace

SO_CUDA_NODE_ABSTRACT_SOURCE(SoCudaNode, SoNode)

SoCudaNode::SoCudaNode() : evaluator_(std::make_unique<Evaluator>(*this, &context, [this] { evaluate(); })) {
  SO_NODE_CONSTRUCTOR(SoCudaNode);
  SO_NODE_ADD_FIELD(context, (nullptr));
  SO_NODE_ADD_FIELD(matrix, (SbMatrix::identity()));
}

SoCudaNode::~SoCudaNode() = default;

void SoCudaNode::evaluate() {
  Evaluation run(*evaluator_);
  compute(run);
  tally(&Counters::evaluations);
  Array& result = evaluator_->result();
  if (result.version() != evaluator_->version()) throw Error("compute() asked for no output");
  if (isSet(matrix)) result.setMatrix(readMatrix(matrix));
}

bool SoCudaNode::update() {
  runSceneTasks();
  return evaluator_->update();
}

std::optional<ConstArrayView> SoCudaNode::getOutput() {
  return update() ? std::optional(evaluator_->result().view()) : std::nullopt;
}

std::shared_ptr<const ConstArrayView> SoCudaNode::holdOutput() {
  std::shared_ptr<const ConstArrayView> held;
  if (update()) succeeds(describe(*this), [&] { held = evaluator_->result().hold(); });
  return held;
}

std::optional<Stream> SoCudaNode::getStream() {
  return update() ? std::optional(evaluator_->context().stream()) : std::nullopt;
}

std::optional<DeviceProperties> SoCudaNode::getDevice() {
  return update() ? std::optional(evaluator_->context().device()) : std::nullopt;
}

std::optional<Statistics> SoCudaNode::getStatistics() {
  std::optional<Statistics> statistics;
  if (getOutput()) succeeds(describe(*this), [&] { statistics = evaluator_->result().statistics(); });
  return statistics;
}

bool SoCudaNode::copyToHost(void* host, std::size_t capacity) {
  const std::optional<ConstArrayView> output = getOutput();
  return output && succeeds(describe(*this), [&] {
           const std::size_t bytes = output->layout.byteCount();
           if (bytes > capacity)
             throw Error(concat("the output has ", bytes, " bytes, and there is room for ", capacity));
           evaluator_->context().stream().download(host, output->data, bytes);
         });
}

bool SoCudaNode::save(const std::string& filename) {
  std::optional<ConstArrayView> output = getOutput();
  return output && succeeds(describe(*this), [&] {
           Buffer copy;
           if (Context& source = evaluator_->context(); !source.isHost()) {
             const std::size_t bytes = output->layout.byteCount();
             source.stream().download(copy.reserve(*hostContext(), bytes), output->data, bytes);
             output->data = copy.data();
           }
           writeArrayFile(filename, *output);
         });
}

std::string SoCudaNode::getErrorMessage() {
  update();
  return evaluator_->error();
}

void SoCudaNode::notify(SoNotList* list) {
  if (evaluator_->noticeTouch(*list) && readsOutsideData()) invalidate();
  SoNode::notify(list);
}

void SoCudaNode::invalidate() { evaluator_->invalidate(); }
