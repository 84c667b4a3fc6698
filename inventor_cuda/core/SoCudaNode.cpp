#include <Inventor/misc/SoNotification.h>
#include <fmt/format.h>
#include <inventor_cuda/SoCudaNode.h>

#include <bit>
#include <cmath>

#include "algorithms/core/Matrices.h"
#include "interop/Boxes.h"
#include "interop/Text.h"
#include "inventor_cuda/core/CommonGrid.h"
#include "inventor_cuda/core/Memo.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/core/SceneThread.h"
#include "inventor_cuda/dataflow/Summaries.h"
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
    throw FieldError(field, fmt::format("{} needs one real component, and the array has {} {}", nameOf(meaning),
                                        layout.components, nameOf(layout.type)));
  if (meaning == Meaning::TABLE && layout.dimensions[2] > 1)
    throw FieldError(field,
                     fmt::format("a TABLE has columns and rows, and the array is {}", toText(layout.dimensions)));
  return meaning;
}

Unit readLengthUnit(const SoSFString& field) {
  const auto [unit, factor] = measureNamed(field.getValue().getString());
  if (metersIn(unit) == 0 || factor != 1)
    throw FieldError(field, fmt::format("\"{}\" is none of m, mm, um, nm and angstrom", field.getValue().getString()));
  return unit;
}

SoCudaNode::HostCopy hostCopyOf(const dataflow::Step& step) {
  const std::shared_ptr<Array> array = dataflow::Request().whole(step);
  std::vector<std::byte> bytes(step.layout.byteCount());
  step.context->stream().download(bytes.data(), array->view().data, bytes.size());
  return {step.layout, std::move(bytes)};
}

}  // namespace

SO_CUDA_NODE_ABSTRACT_SOURCE(SoCudaNode, SoNode)

SoCudaNode::SoCudaNode()
    : memo_(std::make_unique<Memo>(
          *this, &context, [this] { Evaluation::evaluate(*memo_, [this](Evaluation& run) { compute(run); }); },
          [this] { releaseMemory(); })) {
  SO_NODE_CONSTRUCTOR(SoCudaNode);
  SO_CUDA_ADD_FIELD(context, (nullptr), "An SoCudaContext; if empty, that of the first input, or else the default one");
  SO_CUDA_ADD_FIELD(matrix, (SbMatrix::identity()), "When set, replaces the output's matrix from indices to the world");
  SO_CUDA_ADD_FIELD(meaning, (AUTO), "Unless it is AUTO, replaces what the output's description says its numbers are");
  SO_CUDA_ADD_FIELD(lengthUnit, (""),
                    "Names the unit of the matrix's lengths: m, mm, um, nm or angstrom; no number changes");
  defineEnum(meaning, {"AUTO", "VALUES", "COLORS", "CHANNELS", "VECTORS", "LABELS", "TABLE"});
}

SoCudaNode::~SoCudaNode() = default;

Layout SoCudaNode::withOwnFields(Layout layout) const {
  layout = layout.consistent();
  World& world = layout.description.world;
  if (isSet(matrix)) {
    const Matrix before = std::exchange(layout.matrix, readMatrix(matrix));
    // Seismic traces find their headers by their line numbers, which a new matrix may change.
    if (before[1] != layout.matrix[1] || before[2] != layout.matrix[2]) world.traceSource.clear();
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
    said.isOfRegions = false;
  }
  if (lengthUnit.getValue() != "") world.setLengthUnit(readLengthUnit(lengthUnit));
  return layout;
}

bool SoCudaNode::use(const std::function<void(const dataflow::Step&)>& work) {
  runSceneTasks();
  return memo_->use([&] { work(*dataflow::StepPtr(memo_->step())); });
}

bool SoCudaNode::useOnHost(const std::function<void(const dataflow::Step&)>& work) {
  std::string mistake;
  const bool isDone = use([&](const dataflow::Step& step) {
    try {
      work(step);
    } catch (const Error& error) {
      mistake = error.what();
    }
  });
  if (!mistake.empty()) postError(describe(*this), mistake);
  return isDone && mistake.empty();
}

std::optional<Layout> SoCudaNode::getLayout() {
  std::optional<Layout> layout;
  use([&](const dataflow::Step& step) { layout = step.layout; });
  return layout;
}

std::optional<ConstArrayView> SoCudaNode::getOutput() {
  std::optional<ConstArrayView> output;
  // A failure to hold the whole array stays until the node is touched, but smaller requests still work.
  use([&](const dataflow::Step& /*step*/) {
    if (memo_->failure()) return memo_->failure()->post();
    output = memo_->keptResult().view();
  });
  return output;
}

std::shared_ptr<const ConstArrayView> SoCudaNode::holdOutput() {
  std::shared_ptr<const ConstArrayView> held;
  if (getOutput()) succeeds(describe(*this), [&] { held = memo_->keptResult().hold(); });
  return held;
}

std::optional<Stream> SoCudaNode::getStream() {
  return !getError() && memo_->step() ? std::optional(memo_->step()->context->stream()) : std::nullopt;
}

std::optional<DeviceProperties> SoCudaNode::getDevice() {
  std::optional<DeviceProperties> device;
  use([&](const dataflow::Step& step) { device = step.context->device(); });
  return device;
}

std::size_t SoCudaNode::getFreeBudget() {
  std::size_t bytes = 0;
  use([&](const dataflow::Step& step) { bytes = dataflow::Request().roomBeside(step); });
  return bytes;
}

std::optional<Statistics> SoCudaNode::getStatistics() {
  std::optional<Statistics> statistics;
  useOnHost([&](const dataflow::Step& step) { statistics = dataflow::statisticsOf(step); });
  return statistics;
}

bool SoCudaNode::copyToHost(void* host, std::size_t capacity) {
  return useOnHost([&](const dataflow::Step& step) {
    const Layout& layout = step.layout;
    if (layout.byteCount() > capacity)
      throw Error(fmt::format("the output has {} bytes, and there is room for {}", layout.byteCount(), capacity));
    const auto download = [&](const dataflow::Part& run, std::int64_t /*index*/, std::int64_t /*count*/) {
      step.context->stream().download(
          static_cast<char*>(host) + offsetIn(layout.box(), run.box.origin) * layout.sampleBytes(), run.view.data,
          run.view.layout.byteCount());
    };
    dataflow::Request().forEachPart(step, layout.box(), download, true);
  });
}

std::optional<SoCudaNode::HostCopy> SoCudaNode::copyPreview() {
  std::optional<HostCopy> copy;
  useOnHost([&](const dataflow::Step& /*step*/) {
    if (const dataflow::StepPtr coarse = memo_->preview()) copy = hostCopyOf(*coarse);
  });
  return copy;
}

std::optional<SoCudaNode::HostCopy> SoCudaNode::copyOverview() {
  std::optional<HostCopy> copy;
  useOnHost([&](const dataflow::Step& step) {
    if (const dataflow::StepPtr survey = memo_->survey(); survey->key != step.key) copy = hostCopyOf(*survey);
  });
  return copy;
}

bool SoCudaNode::save(const std::string& filename) {
  std::optional<Sink> sink;
  if (!succeeds(describe(*this), [&] { sink.emplace(filename, filesReadBy(*this)); })) return false;

  return useOnHost([&](const dataflow::Step& step) {
    dataflow::Request request;
    SampleRuns array{step.layout};
    // The array is computed first, so that a failure shows before a file is opened.
    const auto whole = request.fitsWhole(step) ? request.whole(step) : nullptr;
    if (whole && step.context->stream().isHost()) array.whole = whole->view().data;
    array.forEachRunIn = [&](const Box& box, const SampleRuns::Visit& visit) {
      if (box != step.layout.box()) request.expectAllBoxesOf(step);
      request.forEachRunOnHost(step, box, [&](const dataflow::Part& run) { visit(run.view); });
    };
    array.forEachRun = [&](const SampleRuns::Visit& visit) { array.forEachRunIn(step.layout.box(), visit); };
    array.room = std::min(request.roomBeside(step), Budget::of(*hostContext()).bytes);
    sink->write(array);
  });
}

std::optional<NodeError> SoCudaNode::getError() {
  // Some failures show only when the work is done. Work that needs tiles is too long to do just for this check.
  use([&](const dataflow::Step& step) {
    if (memo_->failure()) return;
    dataflow::Request request;
    request.fitsWhole(step) ? static_cast<void>(request.whole(step)) : request.prepare(step);
  });
  return memo_->error();
}

void SoCudaNode::notify(SoNotList* list) {
  if (memo_->noticeTouch(*list) && readsOutsideData()) invalidate();
  SoNode::notify(list);
}

void SoCudaNode::invalidate() { memo_->invalidate(); }
