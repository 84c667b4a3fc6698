#include <KernelTexts.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <complex>
#include <numbers>
#include <tuple>

#include "algorithms/core/Elements.h"
#include "algorithms/core/Pieces.h"
#include "algorithms/fft/LinePlan.h"
#include "algorithms/fft/LineTransform.h"
#include "interop/Kernel.h"
#include "interop/RuntimeCompiler.h"

namespace inventor_cuda::algorithms {
namespace {

using namespace fmt::literals;

std::string lineSourceOf(const LineTask& task, const LinePlan& plan) {
  const LineKind& kind = task.kind;
  return fmt::format(R"({kernel}using namespace inventor_cuda::algorithms;
struct Plan {{
  using Real = {real};
  using Source = {source};
  static constexpr LineKind kind{{LineStep({step}), {kind}}};
  static constexpr auto mode = FilterMode({mode});
  static constexpr auto profile = FilterProfile({profile});
  static constexpr bool mayHaveHoles = {mayHaveHoles};
  static constexpr int parts = {parts}, size = {size}, threads = {threads}, lines = {lines}, values = {values};
  static constexpr int slots = {slots}, stages = {stages};
  static constexpr int radices[stages]{{{radices}}}, gaps[2][stages]{{{{{gaps}}}, {{{gapsBack}}}}};
}};
extern "C" __global__ void __launch_bounds__({threads} * {lines}, {blocks})
lines(const LinePass<Plan::Real> pass, const void* tables, unsigned firstBlock) {{
  transformLines<Plan>(pass, tables, firstBlock);
}}
)",
                     "kernel"_a = kernel_texts::lines, "real"_a = plan.valueBytes == 16 ? "double" : "float",
                     "source"_a = typeNameOf(task.source), "step"_a = static_cast<int>(kind.step),
                     "kind"_a = fmt::join(std::tie(kind.isCosine, kind.isAlongRows, kind.isOutermost, kind.isPadded,
                                                   kind.isPaired, kind.length, kind.deconvolves),
                                          ", "),
                     "mode"_a = static_cast<int>(task.mode), "profile"_a = static_cast<int>(task.profile),
                     "mayHaveHoles"_a = !isInteger(task.source), "parts"_a = task.parts, "size"_a = plan.size,
                     "threads"_a = plan.threads, "lines"_a = plan.lines, "values"_a = plan.values(),
                     "slots"_a = plan.slots(), "stages"_a = plan.radices.size(),
                     "radices"_a = fmt::join(plan.radices, ", "), "gaps"_a = fmt::join(plan.gaps(false), ", "),
                     "gapsBack"_a = fmt::join(plan.gaps(true), ", "), "blocks"_a = plan.residentBlocks);
}

/// The twiddles, phases, chirp and chirp spectrum, in the order that LineBlock expects.
template <class Real>
std::vector<Complex<Real>> lineTablesOf(const LineKind& kind, const LinePlan& plan) {
  const auto root = [](std::int64_t k, std::int64_t count) {
    return std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(k % count) / static_cast<double>(count));
  };
  std::vector<Complex<Real>> tables;
  const auto add = [&](std::complex<double> value) {
    tables.push_back({static_cast<Real>(value.real()), static_cast<Real>(value.imag())});
  };
  for (const std::vector<int>& radices : {plan.radices, {plan.radices.rbegin(), plan.radices.rend()}}) {
    add(1);
    int done = 1;
    for (const int radix : radices) {
      for (int place = done; place < done * radix; ++place) add(root(place / done * (place % done), done * radix));
      done *= radix;
    }
  }
  std::ranges::copy(phasesOf<Real>(kind), std::back_inserter(tables));
  if (plan.size == kind.length) return tables;

  tables.resize(2 * plan.size + kind.length);
  std::vector<std::complex<double>> taps(kind.length);
  for (std::int64_t n = 0; n < kind.length; ++n) {
    add(root(n * n, 2 * kind.length));
    // A tap counts twice, for its mirror image too, unless it is its own mirror image.
    taps[n] = std::conj(root(n * n, 2 * kind.length)) * ((n == 0 || 2 * n == plan.size ? 1.0 : 2.0) / plan.size);
  }
  std::vector<double> cosines(plan.size);
  for (int k = 0; k < plan.size; ++k) cosines[k] = root(k, plan.size).real();
  const std::size_t first = tables.size();
  for (int k = 0; 2 * k <= plan.size; ++k) {
    std::complex<double> sum;
    for (int n = 0, turn = 0; n < kind.length; ++n, turn += turn + k < plan.size ? k : k - plan.size)
      sum += taps[n] * cosines[turn];
    add(sum);
  }
  for (int k = plan.size / 2 + 1; k < plan.size; ++k) tables.push_back(tables[first + plan.size - k]);
  return tables;
}

template <class Real>
class CompiledLines final : public LineTransform<Real> {
 public:
  CompiledLines(const DeviceProperties& device, const LineTask& task, const LinePlan& plan)
      : plan_(plan),
        image_(compileOnce(device, lineSourceOf(task, plan), "FFT filter")),
        unsent_(lineTablesOf<Real>(task.kind, plan)) {}

  void run(Stream stream, const LinePass<Real>& given) override {
    if (!kernel_) {
      const auto count = std::ssize(unsent_);
      stream.upload(tables_.reserveFor<Complex<Real>>(stream.context(), count), unsent_.data(),
                    count * sizeof(Complex<Real>));
      kernel_ = Module::load(stream.device().cudaIndex, image_)->kernel("lines");
    }
    LinePass<Real> pass = given;
    void* tables = tables_.data();
    const double instructions =
        2 * plan_.instructions * plan_.lines * arithmeticCost(stream.device(), sizeof(Real) == 8);
    const Pieces pieces(stream.device(), {divideRoundingUp<std::int64_t>(pass.pairCount(), plan_.lines), 1, 1},
                        instructions);
    for (std::int64_t index = 0; index < pieces.count(); ++index) {
      auto firstBlock = static_cast<unsigned>(pieces[index].first[0]);
      std::array<void*, 3> parameters{&pass, static_cast<void*>(&tables), &firstBlock};
      kernel_->launch(
          stream,
          {{static_cast<int>(pieces[index].size[0]), 1, 1}, {plan_.threads * plan_.lines, 1, 1}, plan_.sharedBytes()},
          parameters.data());
    }
  }

 private:
  LinePlan plan_;
  std::string image_;
  std::vector<Complex<Real>> unsent_;
  Buffer tables_;
  std::shared_ptr<Kernel> kernel_;
};

}  // namespace

template <class Real>
std::unique_ptr<LineTransform<Real>> compileLines(const DeviceProperties& device, const LineTask& task) {
  const std::optional<LinePlan> plan = planLines(task.kind, sizeof(Real) == 8, device.sharedMemoryPerBlock);
  return plan && !task.isHuge ? std::make_unique<CompiledLines<Real>>(device, task, *plan) : nullptr;
}

template std::unique_ptr<LineTransform<float>> compileLines(const DeviceProperties&, const LineTask&);
template std::unique_ptr<LineTransform<double>> compileLines(const DeviceProperties&, const LineTask&);

}  // namespace inventor_cuda::algorithms
