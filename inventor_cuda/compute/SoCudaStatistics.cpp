#include <Inventor/fields/SoSFFloat.h>
#include <inventor_cuda/FieldInfo.h>
#include <inventor_cuda/SceneFileIo.h>
#include <inventor_cuda/SoCudaStatistics.h>
#include <inventor_cuda/Watch.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "inventor_cuda/core/HeldEngines.h"
#include "inventor_cuda/core/Memo.h"
#include "inventor_cuda/dataflow/Summaries.h"

using namespace inventor_cuda;

namespace {

void send(SoEngineOutput& output, double figure) {
  const float finite = std::isnan(figure) ? 0 : static_cast<float>(std::clamp<double>(figure, -FLT_MAX, FLT_MAX));
  // NOLINTNEXTLINE(modernize-use-auto): the macro is Coin's.
  SO_ENGINE_OUTPUT(output, SoSFFloat, setValue(finite));
}

}  // namespace

SO_ENGINE_SOURCE(SoCudaStatistics)
SO_CUDA_INIT_CLASS_SOURCE(SoCudaStatistics, SoEngine, SO_ENGINE_INIT_CLASS)

SoCudaStatistics::SoCudaStatistics()
    : memo_(std::make_unique<Memo>(*this, nullptr, [this] {
        const dataflow::StepPtr step = memo_->describe(input);
        statistics_ = dataflow::statisticsOf(*step);
      })) {
  SO_ENGINE_CONSTRUCTOR(SoCudaStatistics);
  SO_ENGINE_ADD_INPUT(input, (nullptr));
  SO_CUDA_DESCRIBE_FIELD(input, "The array to summarise");
  SO_ENGINE_ADD_OUTPUT(min, SoSFFloat);
  SO_ENGINE_ADD_OUTPUT(max, SoSFFloat);
  SO_ENGINE_ADD_OUTPUT(sum, SoSFFloat);
  SO_ENGINE_ADD_OUTPUT(mean, SoSFFloat);
  SO_ENGINE_ADD_OUTPUT(stddev, SoSFFloat);
  SO_ENGINE_ADD_OUTPUT(count, SoSFFloat);
  SO_ENGINE_ADD_OUTPUT(nanCount, SoSFFloat);
  SO_ENGINE_ADD_OUTPUT(integral, SoSFFloat);
}

SoCudaStatistics::~SoCudaStatistics() = default;

std::optional<Statistics> SoCudaStatistics::getStatistics() {
  return memo_->update() ? std::optional(statistics_) : std::nullopt;
}

void SoCudaStatistics::notify(SoNotList* list) {
  memo_->noticeTouch(*list);
  SoEngine::notify(list);
}

std::optional<NodeError> SoCudaStatistics::getError() { return memo_->error(); }

void SoCudaStatistics::evaluate() {
  // Coin evaluates an engine once more as it deletes it, when nothing is connected and nothing may hold it.
  if (getRefCount() == 0) return;
  const Statistics figures = putOffIfHeld(*this) ? Statistics{} : getStatistics().value_or(Statistics{});
  if (StopCheck()()) {
    // Coin now takes the outputs to be up to date, so the engine is touched again once the stop is over.
    ref();
    return Watch::current()->callAtEnd([this] {
      touch();
      unref();
    });
  }
  send(min, figures.min);
  send(max, figures.max);
  send(sum, figures.sum);
  send(mean, figures.mean);
  send(stddev, figures.stddev);
  send(count, static_cast<double>(figures.count));
  send(nanCount, static_cast<double>(figures.nanCount));
  send(integral, figures.integral);
}

SbBool SoCudaStatistics::readInstance(SoInput* in, unsigned short /*flags*/) { return readFields(*in, *this); }

void SoCudaStatistics::writeInstance(SoOutput* out) {
  if (writeHeader(out, FALSE, TRUE)) return;
  writeFields(*out, *this);
  writeFooter(out);
}
