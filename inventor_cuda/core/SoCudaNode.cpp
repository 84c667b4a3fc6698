#include <Inventor/misc/SoNotification.h>
#include <inventor_cuda/SoCudaNode.h>

#include <bit>
#include <cmath>

#include "algorithms/core/Matrices.h"
#include "interop/HostContext.h"
#include "interop/Tally.h"
#include "interop/Text.h"
#include "inventor_cuda/core/CommonGrid.h"
#include "inventor_cuda/core/Evaluator.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/core/SceneThread.h"
#include "inventor_cuda/files/ReadFiles.h"
#include "inventor_cuda/formats/Sink.h"

using namespace inventor_cuda;

namespace {

static_assert(SoCudaNode::COMPLEX_DOUBLE == static_cast<int>(ElementType::COMPLEX_DOUBLE));

static_assert(SoCudaNode::TABLE - 1 == static_cast<int>(Meaning::TABLE));

Matrix readMatrix(const ExactMatrix& field) {
  const Matrix matrix = algorithms::transposed(std::bit_cast<Matrix>(field.getExact()));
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

Meaning readMeaning(const SoSFEnum& field, const Layout& layout) {
  const auto meaning = static_cast<Meaning>(field.getValue() - 1);
  if ((meaning == Meaning::LABELS || meaning == Meaning::TABLE) && (layout.components > 1 || isComplex(layout.type)))
    throw FieldError(field, concat(nameOf(meaning), " needs one real component, and the array has ", layout.components,
                                   ' ', nameOf(layout.type)));
  if (meaning == Meaning::TABLE && layout.dimensions[2] > 1)
    throw FieldError(field, concat("a TABLE has columns and rows, and the array is ", toText(layout.dimensions)));
  return meaning;
}

Unit readLengthUnit(const SoSFString& field) {
  const auto [unit, factor] = measureNamed(field.getValue().getString());
  if (metersIn(unit) == 0 || factor != 1)
    throw FieldError(field, concat('"', field.getValue().getString(), "\" is none of m, mm, um, nm and angstrom"));
  return unit;
}

}  // namespace

SO_CUDA_NODE_ABSTRACT_SOURCE(SoCudaNode, SoNode)

SoCudaNode::SoCudaNode() : evaluator_(std::make_unique<Evaluator>(*this, &context, [this] { evaluate(); })) {
  SO_NODE_CONSTRUCTOR(SoCudaNode);
  SO_NODE_ADD_FIELD(context, (nullptr));
  SO_NODE_ADD_FIELD(matrix, (SbMatrix::identity()));
  SO_NODE_ADD_FIELD(meaning, (AUTO));
  SO_NODE_ADD_FIELD(lengthUnit, (""));
  defineEnum(meaning, {"AUTO", "VALUES", "COLORS", "CHANNELS", "VECTORS", "LABELS", "TABLE"});
}

SoCudaNode::~SoCudaNode() = default;

void SoCudaNode::evaluate() {
  Evaluation run(*evaluator_);
  compute(run);
  tally(&Counters::evaluations);
  Array& result = evaluator_->result();
  if (result.version() != evaluator_->version()) throw Error("compute() asked for no output");
  result.relabel(withOwnFields(result.layout()));
}

Layout SoCudaNode::withOwnFields(Layout layout) const {
  layout = layout.consistent();
  World& world = layout.description.world;
  if (isSet(matrix)) {
    layout.matrix = readMatrix(matrix);
    world.isGiven = true;
    world.isPicture = false;
    if (world.space.empty()) world.definition = std::string(World::aligned);
    world.lineage = lineageAfterMoving(layout);
  }
  if (meaning.getValue() != AUTO) {
    Description& said = layout.description;
    const Meaning wanted = readMeaning(meaning, layout);
    // A table's names are those of its columns, and any other array's those of its components.
    if ((wanted == Meaning::TABLE) != (said.meaning == Meaning::TABLE)) said.names.clear();
    said.meaning = wanted;
  }
  if (lengthUnit.getValue() != "") world.setLengthUnit(readLengthUnit(lengthUnit));
  return layout;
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
  std::optional<Sink> sink;
  if (!succeeds(describe(*this), [&] { sink.emplace(filename, filesReadBy(*this)); })) return false;
  std::optional<ConstArrayView> output = getOutput();
  return output && succeeds(describe(*this), [&] {
           Buffer copy;
           if (Context& source = evaluator_->context(); !source.isHost()) {
             const std::size_t bytes = output->layout.byteCount();
             source.stream().download(copy.reserve(*hostContext(), bytes), output->data, bytes);
             output->data = copy.data();
           }
           sink->write(*output);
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
