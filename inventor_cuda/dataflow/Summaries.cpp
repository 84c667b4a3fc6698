#include "inventor_cuda/dataflow/Summaries.h"

#include <algorithm>
#include <cmath>

#include "algorithms/reduce/Reduce.h"

namespace inventor_cuda::dataflow {
namespace {

std::vector<Statistics> foldWhole(Request& request, const Step& step, int count,
                                  void (*summarize)(Stream, const ConstArrayView&, Statistics*, Buffer&)) {
  const Stream stream = step.context->stream();
  return foldSummaries(
      stream, count, [&](const PartVisitor& visit) { request.forEachPart(step, step.layout.box(), visit); },
      std::bind_front(summarize, stream));
}

}  // namespace

Statistics merged(const Statistics& a, const Statistics& b) {
  Statistics both = a.count == 0 ? b : a;
  both.nanCount = a.nanCount + b.nanCount;
  if (a.count == 0 || b.count == 0) return both;
  both.count += b.count;
  both.min = std::min(a.min, b.min);
  both.max = std::max(a.max, b.max);
  both.sum += b.sum;
  both.imaginarySum += b.imaginarySum;
  both.integral += b.integral;
  const auto count = static_cast<double>(both.count);
  both.mean = both.sum / count;
  both.imaginaryMean = both.imaginarySum / count;
  // Chan's formula for merging variances, which is free of cancellation.
  const double share = static_cast<double>(b.count) / count;
  const double apart = std::hypot(a.mean - b.mean, a.imaginaryMean - b.imaginaryMean);
  both.stddev = std::sqrt((1 - share) * (a.stddev * a.stddev + share * apart * apart) + share * b.stddev * b.stddev);
  return both;
}

std::vector<Statistics> foldSummaries(
    Stream stream, int count, const std::function<void(const PartVisitor&)>& forEachPart,
    const std::function<void(const ConstArrayView&, Statistics*, Buffer&)>& summarize) {
  // Summaries are downloaded in batches, since waiting for each would leave the device idle while a file is read.
  constexpr std::int64_t batch = 64;
  Buffer memory;
  Buffer scratch;
  auto* const onDevice = memory.reserveFor<Statistics>(stream.context(), batch * count);
  std::vector<Statistics> totals(count);
  forEachPart([&](const Part& part, std::int64_t index, std::int64_t parts) {
    summarize(part.view, onDevice + index % batch * count, scratch);
    if ((index + 1) % batch != 0 && index + 1 < parts) return;
    std::vector<Statistics> found((index % batch + 1) * count);
    stream.download(found.data(), onDevice, found.size() * sizeof(Statistics));
    for (std::size_t place = 0; place < found.size(); ++place)
      totals[place % count] = merged(totals[place % count], found[place]);
  });
  return totals;
}

Statistics statisticsOf(const Step& step) {
  if (step.statistics) return *step.statistics;
  Request request;
  if (request.fitsWhole(step)) return request.whole(step)->statistics();
  return step.statistics.emplace(foldWhole(request, step, 1, algorithms::summarize)[0]);
}

Array::Bounds boundsOf(const Step& step) {
  if (step.bounds) return *step.bounds;
  Request request;
  if (request.fitsWhole(step)) return request.whole(step)->bounds();
  Array::Bounds bounds{};
  std::ranges::copy(foldWhole(request, step, step.layout.components, algorithms::summarizeFinite), bounds.begin());
  return step.bounds.emplace(bounds);
}

}  // namespace inventor_cuda::dataflow
