#include "editing/ArrayStudy.h"

#include <inventor_cuda/SoCudaDenoise.h>
#include <inventor_cuda/SoCudaFile.h>
#include <inventor_cuda/SoCudaIterate.h>
#include <inventor_cuda/SoCudaThreshold.h>
#include <inventor_cuda/Watch.h>
#include <inventor_cuda/toolkit/views/Distribution.h>

#include <algorithm>
#include <cmath>

#include "Toolkit.h"

namespace viewer {
namespace {

constexpr int usualBins = 128;

/// For integers, each bin covers the same count of whole numbers. Otherwise the histogram would look like a comb.
void chooseBins(Histogram& histogram, bool areWhole) {
  int bins = usualBins;
  if (areWhole && !histogram.isLogarithmic) {
    histogram.low = std::floor(histogram.low) - 0.5;
    const double numbers = std::ceil(histogram.high + 0.5 - histogram.low);
    const double width = std::ceil(numbers / usualBins);
    bins = static_cast<int>(std::ceil(numbers / width));
    histogram.high = histogram.low + bins * width;
  }
  histogram.counts.assign(bins, 0);
}

void countSelection(const Distribution& values, Histogram& histogram) {
  const auto bins = static_cast<double>(histogram.counts.size());
  const auto shareBelow = [&](std::size_t edge) {
    const double value = histogram.valueAt(static_cast<double>(edge) / bins);
    return values.shareUpTo(edge == 0 ? std::nextafter(static_cast<float>(value), -INFINITY) : value);
  };
  for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin)
    histogram.counts[bin] = (shareBelow(bin + 1) - shareBelow(bin)) * static_cast<double>(values.count());
}

/// Finds the level or strength that a node derives from its input while the field is not set.
void studyInput(SoCudaNode& node, bool isLarge, ArrayFacts& facts) {
  if (auto* threshold = dynamic_cast<SoCudaThreshold*>(&node)) {
    // Finding an automatic level takes a pass over all samples.
    facts.level = isLarge && threshold->level.isDefault() ? NAN : threshold->getLevel().value_or(NAN);
  } else if (auto* denoise = dynamic_cast<SoCudaDenoise*>(&node)) {
    const std::vector<double> strengths = denoise->getStrengths();
    facts.level = strengths.empty() ? NAN : strengths[0];
  } else {
    return;
  }
  facts.inputUnit = firstInputOf(node)->getLayout().value_or(facts.layout).description.valueUnit;
  const Distribution values{Selection(*firstInputOf(node))};
  if (values.varies()) facts.inputRange = {values.quantile(0), values.quantile(1)};
}

}  // namespace

ArrayStudy::ArrayStudy() : counter_(new SoCudaHistogram) {}

bool ArrayStudy::update(const Subject& subject) {
  const bool isAnother = idOf(subject.array) != answered_.array;
  if (isAnother) window_.reset();
  const Question question{idOf(subject.array),
                          subject.array ? subject.array->getNodeId() : 0,
                          subject.coloredComponent,
                          subject.colors && subject.colors->scale.getValue() == SoCudaColorMap::LOG,
                          window_,
                          subject.isChannel};
  const Clock::time_point start = Clock::now();
  isPutOff_ = question != answered_ && !isAnother && start < notBefore_;
  if (question == answered_ || isPutOff_) return false;

  answered_ = question;
  facts_ = subject.array ? std::optional(study(*subject.array, question)) : std::nullopt;
  if (inventor_cuda::StopCheck()()) {
    answered_.nodeId = 0;
    facts_.reset();
  }
  constexpr int timesAsLong = 8;
  const Clock::duration rest = timesAsLong * (Clock::now() - start);
  notBefore_ =
      Clock::now() + std::clamp<Clock::duration>(rest, std::chrono::milliseconds(100), std::chrono::seconds(2));
  return true;
}

std::optional<double> ArrayStudy::secondsUntilDue() const {
  return isPutOff_ ? std::optional(std::chrono::duration<double>(notBefore_ - Clock::now()).count()) : std::nullopt;
}

void ArrayStudy::zoom(const Subject& subject, bool isZoomed) {
  window_.reset();
  notBefore_ = {};
  if (!isZoomed || !subject.colors) return;
  const SbVec2f range = subject.colors->range.getValue();
  const float margin = (range[1] - range[0]) / 3;
  const bool isLogarithmic = subject.colors->scale.getValue() == SoCudaColorMap::LOG;
  if (margin > 0) window_ = isLogarithmic ? SbVec2f(range[0] / 3, range[1] * 3) : range + SbVec2f(-margin, margin);
}

const ArrayFacts* ArrayStudy::factsOf(const SoCudaNode* array) const {
  return facts_ && facts_->id == idOf(array) ? &*facts_ : nullptr;
}

std::string ArrayStudy::remarkOn(const inventor_cuda::Layout& layout, bool isCoarse, const Question& question) {
  if (isCoarse) return "The statistics and the histogram are of a coarse level.";
  if (isComplex(layout.type)) return "The mean is of real parts; min, max and the histogram are of magnitudes.";
  if (!question.component) return "";
  return question.isChannel ? "The histogram is of this channel." : "The histogram is of z.";
}

ArrayFacts ArrayStudy::study(SoCudaNode& array, const Question& question) {
  ArrayFacts facts{idOf(&array), labelOf(array)};
  const std::optional<inventor_cuda::Layout> layout = layoutOf(array);
  const Overview overview(array, layout ? array.copyOverview() : std::nullopt);
  const std::optional<inventor_cuda::Statistics> statistics = layout ? overview.node().getStatistics() : std::nullopt;
  if (!layout || !statistics) {
    facts.problem =
        needsIteration(array) ? "It has an array only while its iteration takes a step." : "It has no array.";
    return facts;
  }
  facts.layout = *layout;
  facts.isOfChannel = question.isChannel;
  facts.statistics = *statistics;
  facts.remark = remarkOn(*layout, overview.isCoarse(), question);
  if (auto* iteration = dynamic_cast<SoCudaIterate*>(&array)) facts.stepCount = iteration->getStepCount();
  studyInput(array, overview.isCoarse(), facts);
  auto* file = dynamic_cast<SoCudaFile*>(&array);
  if (const auto contents = file ? file->getContents() : std::nullopt) {
    facts.frameCount = contents->frameCount;
    facts.channelCount = contents->channelCount;
    facts.levelCount = contents->levelCount;
    facts.arrayNames = contents->arrayNames;
  }

  // The device counts all elements in linear bins. Other histograms are estimated from a subsample.
  std::optional<Distribution> selected;
  facts.coloredRange.setValue(static_cast<float>(statistics->min), static_cast<float>(statistics->max));
  if (question.isLogarithmic || question.component || isComplex(layout->type) ||
      !std::isfinite(facts.coloredRange[1] - facts.coloredRange[0])) {
    selected.emplace(Selection(overview.node()), std::min(question.component.value_or(0), layout->components - 1));
    if (!selected->varies()) return facts;
    if (question.component || !std::isfinite(facts.coloredRange[1] - facts.coloredRange[0]))
      facts.coloredRange.setValue(static_cast<float>(selected->quantile(0)), static_cast<float>(selected->quantile(1)));
  }
  constexpr float widestRatio = 1e6F;
  if (question.isLogarithmic)
    facts.coloredRange[0] = std::max(facts.coloredRange[0], facts.coloredRange[1] / widestRatio);
  const SbVec2f window = question.window.value_or(facts.coloredRange);
  facts.isZoomed = question.window.has_value();
  if (!(window[0] < window[1]) || !std::isfinite(window[1] - window[0]) || (question.isLogarithmic && window[0] <= 0))
    return facts;
  facts.histogram = {window[0], window[1], question.isLogarithmic};
  chooseBins(facts.histogram, isInteger(layout->type));
  selected ? countSelection(*selected, facts.histogram) : countOnDevice(overview.node(), facts);
  return facts;
}

void ArrayStudy::countOnDevice(SoCudaNode& array, ArrayFacts& facts) {
  Histogram& histogram = facts.histogram;
  counter_->input = &array;
  counter_->bins = static_cast<int>(histogram.counts.size());
  counter_->range.setValue(static_cast<float>(histogram.low), static_cast<float>(histogram.high));
  if (!counter_->copyToHost(histogram.counts.data(), histogram.counts.size() * sizeof(double))) histogram = {};
  // Otherwise the counter would keep the array's memory after the scene is closed.
  counter_->input = nullptr;
}

}  // namespace viewer
