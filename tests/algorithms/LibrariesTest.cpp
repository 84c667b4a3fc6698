// Where our use of a numerical library meets one of its limits.

#include "algorithms/fft/FftPlan.h"
#include "interop/DeviceChoice.h"
#include "tests/support/Arrays.h"

using namespace test;
using namespace inventor_cuda;
using namespace inventor_cuda::algorithms;

namespace {

template <class Real>
void checkOddlyPlacedRoundTrip() {
  const Stream stream = defaultContext()->stream();
  const std::array<Real, 4> signal{1, 2, 0, -1};
  Buffer reals;
  Buffer spectrum;
  Buffer work;
  Real* const input = reals.reserveFor<Real>(stream.context(), 10) + 1;
  Real* const output = input + 4;
  stream.upload(input, signal.data(), sizeof(signal));
  const auto transform = [&](FftKind kind, const void* from, void* to) {
    FftPlanner planner;
    const std::size_t bytes = planner.prepare(stream.context(), {kind, sizeof(Real) == 8, 1, {4, 1, 1}});
    planner.execute(stream, from, to, work.reserve(stream.context(), bytes));
    stream.synchronize();
  };

  std::array<Real, 6> bins{};
  transform(FftKind::FROM_REAL, input, spectrum.reserve(stream.context(), sizeof(bins)));
  stream.download(bins.data(), spectrum.data(), sizeof(bins));
  CHECK(bins == std::array<Real, 6>{2, 0, 1, -3, 0, 0});
  std::array<Real, 4> again{};
  transform(FftKind::TO_REAL, spectrum.data(), output);
  stream.download(again.data(), output, sizeof(again));
  CHECK(again == std::array<Real, 4>{4, 8, 0, -4});
}

}  // namespace

TEST_CASE("a real FFT takes values that are aligned only as real ones", "[fft]") {
  checkOddlyPlacedRoundTrip<float>();
  checkOddlyPlacedRoundTrip<double>();
}
