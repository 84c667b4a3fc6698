#include "algorithms/segment/Threshold.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "algorithms/fill/Fill.h"
#include "interop/Context.h"

// The methods work in units of bins. The first and the last bin are never empty.
namespace inventor_cuda::algorithms {
namespace {

constexpr int finestBins = 1 << 20;

/// The classes below and above a cut.
class Classes {
 public:
  explicit Classes(std::span<const double> counts) : counts_(counts.size()), sums_(counts.size()) {
    std::partial_sum(counts.begin(), counts.end(), counts_.begin());
    for (std::size_t bin = 1; bin < counts.size(); ++bin)
      sums_[bin] = sums_[bin - 1] + counts[bin] * static_cast<double>(bin);
  }

  double mean() const { return sums_.back() / counts_.back(); }
  double meanUpTo(std::size_t bin) const { return sums_[bin] / counts_[bin]; }
  double meanAbove(std::size_t bin) const { return (sums_.back() - sums_[bin]) / (counts_.back() - counts_[bin]); }
  double varianceBetween(std::size_t bin) const {
    return counts_[bin] * (counts_.back() - counts_[bin]) * std::pow(meanAbove(bin) - meanUpTo(bin), 2);
  }

 private:
  std::vector<double> counts_;
  std::vector<double> sums_;
};

template <class Score>
double firstBestOf(std::size_t count, const Score& scoreOf) {
  std::size_t best = 0;
  for (std::size_t index = 1; index < count; ++index) best = scoreOf(index) > scoreOf(best) ? index : best;
  return static_cast<double>(best);
}

double otsuBin(std::span<const double> counts) {
  const Classes classes(counts);
  return firstBestOf(counts.size() - 1, [&](std::size_t bin) { return classes.varianceBetween(bin); });
}

/// The bin that lies furthest below the line from the peak to the far end.
double triangleBin(std::span<const double> counts) {
  const std::size_t last = counts.size() - 1;
  const std::size_t peak = std::ranges::max_element(counts) - counts.begin();
  const bool isTailAbove = peak < last - peak;
  const std::size_t width = isTailAbove ? last - peak : peak;
  const double length = std::sqrt(counts[peak] * counts[peak] + static_cast<double>(width * width));
  const double fromEnd = firstBestOf(width, [&](std::size_t step) {
    return counts[peak] / length * static_cast<double>(step) -
           static_cast<double>(width) / length * counts[isTailAbove ? last - step : step];
  });
  return isTailAbove ? static_cast<double>(last) - fromEnd : fromEnd;
}

/// Iterates until the level moves by less than half of the least gap between two values.
double liBin(std::span<const double> counts, bool areWhole) {
  std::size_t gap = areWhole ? 1 : counts.size();
  for (std::size_t bin = 1, before = 0; bin < counts.size(); ++bin) {
    if (counts[bin] > 0) gap = std::min(gap, bin - std::exchange(before, bin));
  }
  const double tolerance = areWhole || gap > 1 ? static_cast<double>(gap) / 2 : 0;
  const Classes classes(counts);
  constexpr int mostRounds = 1000;
  double level = classes.mean();
  double before = -2 * tolerance;
  for (int round = 0; round < mostRounds && std::abs(level - before) > tolerance; ++round) {
    before = level;
    const std::size_t bin = std::min(static_cast<std::size_t>(level), counts.size() - 2);
    const double below = classes.meanUpTo(bin);
    const double above = classes.meanAbove(bin);
    if (below > 0) level = (below - above) / (std::log(below) - std::log(above));
  }
  return level;
}

}  // namespace

LevelSearch::LevelSearch(ThresholdMethod method, const Statistics& finite, ElementType type)
    : bins(method == ThresholdMethod::LI || isInteger(type) ? finestBins : 256),
      range(rangeOfData(finite, type)),
      method_(method),
      hasBinForEachValue_(isInteger(type) && finite.max - finite.min < finestBins) {
  if (!hasBinForEachValue_) return;
  bins = static_cast<int>(finite.max - finite.min) + 1;
  range = {finite.min - 0.5, finite.max + 0.5};
}

std::vector<double> LevelSearch::count(Stream stream, Work& work,
                                       const std::function<void(const Visitor&)>& forEachPart) const {
  const ArrayView onDevice{work.counts.reserveFor<double>(stream.context(), bins), {ElementType::DOUBLE, {bins, 1, 1}}};
  clear(stream, onDevice);
  forEachPart([&](const ConstArrayView& part) { addToHistogram(stream, part, range, onDevice, work.edges); });
  std::vector<double> counts(bins);
  stream.download(counts.data(), onDevice.data, onDevice.layout.byteCount());
  return counts;
}

double LevelSearch::levelFor(std::span<const double> counts) const {
  const double width = hasBinForEachValue_ ? 1 : range.high / bins - range.low / bins;
  if (method_ != ThresholdMethod::LI)
    return range.low + width * (0.5 + (method_ == ThresholdMethod::OTSU ? otsuBin(counts) : triangleBin(counts)));
  const double bin = liBin(counts, hasBinForEachValue_);
  return hasBinForEachValue_ ? range.low + 0.5 + bin : std::lerp(range.low, range.high, bin / (bins - 1));
}

}  // namespace inventor_cuda::algorithms
