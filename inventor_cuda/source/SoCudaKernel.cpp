#include <Inventor/SoInput.h>
#include <Inventor/misc/SoNotification.h>
#include <fmt/format.h>
#include <inventor_cuda/SoCudaKernel.h>

#include <cstdlib>
#include <set>

#include "algorithms/fill/Fill.h"
#include "inventor_cuda/compute/FilterFields.h"
#include "inventor_cuda/core/FieldReading.h"
#include "inventor_cuda/core/Memo.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/source/KernelCall.h"
#include "inventor_cuda/source/SourceText.h"

using namespace inventor_cuda;
using namespace inventor_cuda::algorithms::source;

namespace {

bool& trustInAll() {
  static bool areTrusted = [] {
    const char* const value = std::getenv("INVENTOR_CUDA_TRUST");
    return value && std::string_view(value) == "1";
  }();
  return areTrusted;
}

std::set<SoCudaKernel*>& allKernels() {
  // Never destroyed, since a scene may outlive the program's statics.
  static auto* const all = new std::set<SoCudaKernel*>;
  return *all;
}

/// The outcome of the last compilation. A failure is kept too, or an animated parameter would repeat it in every frame.
class Build {
 public:
  const std::shared_ptr<SourceKernel>& kernelFor(const DeviceProperties& device, const Signature& signature) {
    if (signature != signature_ || device.cudaIndex != device_) {
      signature_ = signature;
      device_ = device.cudaIndex;
      kernel_.reset();
      try {
        kernel_ = std::make_shared<SourceKernel>(device, signature);
      } catch (...) {
        failure_ = std::current_exception();
      }
    }
    if (!kernel_) std::rethrow_exception(failure_);
    return kernel_;
  }

  void forgetFailure() {
    if (!kernel_) device_.reset();
  }

 private:
  Signature signature_;
  std::optional<int> device_;
  std::shared_ptr<SourceKernel> kernel_;
  std::exception_ptr failure_;
};

struct Launch final : dataflow::Operation {
  auto values() const { return std::tie(program, numbers, shape.grid, shape.block, shape.sharedBytes, clears); }
  void run(const dataflow::Tile& tile) const override {
    if (tile.output.layout.sampleCount() == 0) return;
    Call call{tile.output, {}, numbers};
    for (const dataflow::Part& input : tile.inputs) call.inputs.push_back(input.view);
    if (clears) algorithms::clear(tile.stream, tile.output);
    try {
      kernel->run(tile.stream, call, shape);
    } catch (const BoundsError& error) {
      throw DriftingError(*text, error.what());
    }
  }

  std::shared_ptr<SourceKernel> kernel;
  dataflow::Key program;
  std::vector<std::uint64_t> numbers;
  LaunchShape shape;
  bool clears = false;
  const SoField* text = nullptr;
};

dataflow::Key keyOf(const Signature& signature) {
  dataflow::Key key = dataflow::Key().add(signature.text, signature.entry, signature.boundary, signature.isChecked);
  for (const auto& input : signature.inputs) key.add(input.name);
  for (const auto& number : signature.numbers) key.add(number.name, number.type, number.parts);
  return key;
}

}  // namespace

struct SoCudaKernel::Parts final : FieldReader {
  Parts(SoCudaKernel& node, const SoFieldData& ofClass) : declared(node, ofClass), text(node) {}

  void declare(const SbName& name, SoType type) override { declared.declare(name, type); }
  void noticeField(const SoInput& in, const SoField& field) override { text.noticeField(in, field); }

  /// What the program itself assigns stays trusted.
  void keepTrustIn(const SoCudaKernel& node, const SoField* changed) {
    if (!trusted || !changed || changed->isConnected()) return;
    const std::array fields{&node.source, &node.filename};
    std::array<SbString, 2>& values = *trusted;
    for (std::size_t index = 0; index < fields.size(); ++index) {
      if (changed == fields[index]) values[index] = fields[index]->getValue();
    }
  }

  DeclaredFields declared;
  SourceText text;
  Build build;
  /// The trusted values of `source` and `filename`. Any file that the program reads can ROUTE other values to them by
  /// the node's name.
  std::optional<std::array<SbString, 2>> trusted;
};

// This is SO_NODE_SOURCE, except that getFieldData() has to return the instance's fields.
PRIVATE_NODE_TYPESYSTEM_SOURCE(SoCudaKernel);
unsigned int SoCudaKernel::classinstances = 0;
const SoFieldData** SoCudaKernel::parentFieldData = nullptr;
SoFieldData* SoCudaKernel::fieldData = nullptr;
const SoFieldData** SoCudaKernel::getFieldDataPtr() { return const_cast<const SoFieldData**>(&fieldData); }
const SoFieldData* SoCudaKernel::getFieldData() const { return parts_ ? &parts_->declared.all() : fieldData; }
void* SoCudaKernel::createInstance() { return new SoCudaKernel; }
void SoCudaKernel::atexit_cleanup() {
  delete std::exchange(fieldData, nullptr);
  SoType::removeType(std::exchange(classTypeId, SoType::badType()).getName());
  classinstances = 0;
}
SO_CUDA_INIT_CLASS_SOURCE(SoCudaKernel, SoCudaNode, SO_NODE_INIT_CLASS)

SoCudaKernel::SoCudaKernel() {
  SO_NODE_CONSTRUCTOR(SoCudaKernel);
  SO_CUDA_ADD_FIELD(source, (""), "CUDA C++: a body for each sample, or a __global__ function");
  SO_CUDA_ADD_FIELD(filename, (""), "A file in place of source, which is read again when it changes");
  SO_CUDA_ADD_FIELD(type, (FLOAT),
                    "The result's type; until it is set, the first input's, or a floating one for integers");
  SO_CUDA_ADD_FIELD(dimensions, (0, 0, 0), "The result's size; 0 0 0 takes the first input's");
  SO_CUDA_ADD_FIELD(components, (0), "The values in a sample; 0 takes the first input's");
  SO_CUDA_ADD_FIELD(boundary, (NEAREST), "What a body finds beyond an input's edge");
  SO_CUDA_ADD_FIELD(checked, (FALSE), "Fails at an index that is out of bounds, and names it; that is slow");
  SO_CUDA_ADD_FIELD(entry, (""), "The __global__ function, if there are several");
  SO_CUDA_ADD_FIELD(grid, (0, 0, 0), "The blocks of its launch; 0 0 0 gives a thread for each sample");
  SO_CUDA_ADD_FIELD(block, (0, 0, 0), "The threads of a block; 0 0 0 chooses them");
  SO_CUDA_ADD_FIELD(sharedMemory, (0), "The bytes of its extern __shared__ array");
  SO_CUDA_ADD_FIELD(clear, (TRUE), "Fills the result with zeros before it runs");
  defineTypeEnum(type);
  defineBoundaryEnum(*this);
  parts_ = std::make_unique<Parts>(*this, *fieldData);
  allKernels().insert(this);
}

SoCudaKernel::~SoCudaKernel() {
  allKernels().erase(this);
  // A field that is being destroyed may ask for the other fields.
  parts_.reset();
}

SoField* SoCudaKernel::declareField(const SbName& name, SoType fieldType) {
  SoField* field = nullptr;
  if (succeeds(describe(*this), [&] { field = &parts_->declared.declare(name, fieldType); })) touch();
  return field;
}

std::string SoCudaKernel::getPath() const { return parts_->text.findFile(); }

bool SoCudaKernel::areAllTrusted() { return trustInAll(); }

bool SoCudaKernel::isTrusted() const {
  return areAllTrusted() || parts_->trusted == std::array{source.getValue(), filename.getValue()};
}

void SoCudaKernel::setTrusted(bool isTrusted) {
  const bool wasTrusted = this->isTrusted();
  parts_->trusted = isTrusted ? std::optional(std::array{source.getValue(), filename.getValue()}) : std::nullopt;
  if (this->isTrusted() != wasTrusted) retry();
}

void SoCudaKernel::setAllTrusted(bool areTrusted) {
  if (std::exchange(trustInAll(), areTrusted) == areTrusted) return;
  // A sensor that a notification triggers may delete nodes.
  for (SoCudaKernel* kernel : std::set(allKernels())) {
    if (allKernels().contains(kernel)) kernel->retry();
  }
}

void SoCudaKernel::retry() {
  invalidate();
  touch();
}

void SoCudaKernel::compute(Evaluation& run) const {
  if (!isTrusted()) {
    throw Error(
        "its source is native code, and was not run. If you trust the scene, pass --trust to ivcuda, set "
        "INVENTOR_CUDA_TRUST=1, or call SoCudaKernel::setTrusted(), in Python trust()");
  }
  auto [signature, call, operands] = KernelCall(*this, parts_->declared, parts_->text.read(), run);
  const Stream stream = run.stream();
  Launch launch;
  try {
    launch.kernel = parts_->build.kernelFor(stream.device(), signature);
  } catch (const SourceError& error) {
    throw FieldError(parts_->text.field(), fmt::format("{}: {}", parts_->text.placeOf(error.line()), error.what()),
                     error.code());
  } catch (const EntryError& error) {
    throw FieldError(entry, error.what(), error.code());
  }

  const Layout& layout = call.result.layout;
  const bool isFunction = !launch.kernel->isBody() && layout.sampleCount() > 0;
  launch.program = keyOf(signature);
  launch.numbers = std::move(call.numbers);
  if (isFunction) launch.shape = launchShapeOf(*this, layout.dimensions);
  launch.clears = isFunction && clear.getValue();
  launch.text = &parts_->text.field();
  run.blameForSize(dimensions);
  run.apply(std::move(launch), operands, layout);
}

void SoCudaKernel::notify(SoNotList* list) {
  if (parts_ && list->getFirstRec()->getBase() == this && !list->getLastField()) {
    parts_->text.forgetFile();
    parts_->build.forgetFailure();
  }
  if (parts_ && list->getFirstRec()->getBase() == this) parts_->keepTrustIn(*this, list->getLastField());
  SoCudaNode::notify(list);
}

SbBool SoCudaKernel::readInstance(SoInput* in, unsigned short /*flags*/) {
  parts_->text.startReading(*in);
  const bool isRead = readFields(*in, *this, parts_.get());
  parts_->text.endReading();
  return isRead;
}

void SoCudaKernel::copyContents(const SoFieldContainer* from, SbBool copyConnections) {
  if (from == this) return;
  const Parts& other = *static_cast<const SoCudaKernel*>(from)->parts_;
  // Coin copies field by field, so both nodes must have the same fields.
  std::unique_ptr<Parts> fresh = std::make_unique<Parts>(*this, *fieldData);
  parts_.swap(fresh);
  for (const auto& [name, field] : other.declared.own()) parts_->declared.declare(name, field->getTypeId());
  parts_->text.copyOrigin(other.text);
  invalidate();
  SoCudaNode::copyContents(from, copyConnections);
}
