#include <functional>
#include <vector>

#include "algorithms/convert/Convert.h"
#include "algorithms/convolution/Correlate.h"

#ifdef __CUDACC__
#include "algorithms/convolution/BoxKernel.cuh"
#include "algorithms/convolution/PlaneKernel.cuh"
#endif

namespace inventor_cuda::algorithms {
namespace {

using Pass = std::function<void(const ConstArrayView&, const ArrayView&)>;

/// The passes of one filter, which go back and forth between the result and a scratch array.
class Passes {
 public:
  Passes(Stream stream, ConstArrayView source, ArrayView result, Boundary boundary)
      : stream_(stream), source_(std::move(source)), result_(std::move(result)), boundary_(boundary) {}

  void addBox(const Taps& taps) {
#ifdef __CUDACC__
    if (!stream_.isHost()) {
      auto run = isDoublePrecision(result_.layout.type) ? correlateBoxOnCuda<double, double>
                                                        : correlateBoxOnCuda<float, float>;
      visitRealType(passes_.empty() ? source_.layout.type : result_.layout.type, [&](auto tag) {
        using From = typename decltype(tag)::Type;
        if constexpr (sizeof(From) <= 2) {
          run = correlateBoxOnCuda<float, From>;
        } else if constexpr (std::is_integral_v<From>) {
          addConversion();
        }
      });
      passes_.emplace_back(
          [=, this](const ConstArrayView& from, const ArrayView& to) { run(stream_, from, to, taps, boundary_); });
      return;
    }
#endif
    passes_.emplace_back(
        [=, this](const ConstArrayView& from, const ArrayView& to) { correlateOnHost(from, to, taps, boundary_); });
  }

  /// Adds one GPU pass along both x and y, which must be the first pass. Returns false if that is not possible.
  bool addPlanes([[maybe_unused]] const Taps& alongX, [[maybe_unused]] const Taps& alongY) {
#ifdef __CUDACC__
    if (stream_.isHost()) return false;
    visitPrecision(result_.layout.type, [&](auto tag) {
      if (const auto plane = planeCorrelationFor<typename decltype(tag)::Type>(source_, alongX, alongY, boundary_))
        passes_.emplace_back([=, this](const ConstArrayView& /*from*/, const ArrayView& to) {
          correlatePlanesOnCuda(stream_, *plane, to);
        });
    });
#endif
    return !passes_.empty();
  }

  void run(Buffer& scratch) {
    if (source_.layout.sampleCount() == 0) return;
    if (passes_.empty()) addConversion();
    const ArrayView other{passes_.size() > 1 ? scratch.reserve(stream_.context(), result_.layout.byteCount()) : nullptr,
                          result_.layout};
    ConstArrayView from = source_;
    for (std::size_t index = 0; index < passes_.size(); ++index) {
      const ArrayView& to = (passes_.size() - index) % 2 == 1 ? result_ : other;
      passes_[index](from, to);
      from = to;
    }
  }

 private:
  void addConversion() {
    passes_.emplace_back(
        [this](const ConstArrayView& from, const ArrayView& to) { convertToFloating(stream_, from, to); });
  }

  Stream stream_;
  ConstArrayView source_;
  ArrayView result_;
  Boundary boundary_;
  std::vector<Pass> passes_;
};

}  // namespace

void correlate(Stream stream, const ConstArrayView& source, const ArrayView& result, const Taps& taps,
               Boundary boundary, Buffer& scratch) {
  Passes passes(stream, source, result, boundary);
  if (taps.count() != taps.size[0] || !passes.addPlanes(taps, {})) passes.addBox(taps);
  passes.run(scratch);
}

void correlateAxes(Stream stream, const ConstArrayView& source, const ArrayView& result,
                   const std::array<Taps, 3>& lines, Boundary boundary, Buffer& scratch) {
  Passes passes(stream, source, result, boundary);
  const int done = passes.addPlanes(lines[0], lines[1]) ? 2 : passes.addPlanes(lines[0], {}) ? 1 : 0;
  for (int axis = done; axis < 3; ++axis) {
    if (lines[axis].weights) passes.addBox(lines[axis]);
  }
  passes.run(scratch);
}

}  // namespace inventor_cuda::algorithms
