// A scene's own kernels, and iteration.
#include <fmt/format.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaIterate.h>
#include <inventor_cuda/SoCudaKernel.h>

#include <cstdlib>

#include "interop/Buffer.h"
#include "tests/benchmark/Report.h"
#include "tests/benchmark/SourceKernels.h"
#include "tests/support/TempFolder.h"

using namespace inventor_cuda;
using test::TestScene;

namespace benchmark {
namespace {

constexpr int side = 8192;
const std::string stencilBody = "out = 0.25f * (Heat(-1) + Heat(1) + Heat(0, -1) + Heat(0, 1));";

std::string kernelOf(const std::string& source, const std::string& input) {
  return "SoCudaKernel { fields [ SFNode Heat, SFInt32 Turn ]  clear FALSE  Heat " + input + " source \"" + source +
         "\" }";
}

void addKernelRow(Report& report, const std::string& row, const std::string& source,
                  const std::function<void(const float*, float*)>& byNvcc) {
  if (!report.wants(row)) return;
  const TestScene scene("DEF kernel " +
                        kernelOf(source, fmt::format("DEF heat SoCudaNoise {{ dimensions {} {} 1 }}", side, side)));
  auto& kernel = scene.get<SoCudaKernel>("kernel");
  auto& turn = *static_cast<SoSFInt32*>(kernel.getField("Turn"));
  const double ours = timeOf([&] {
    turn = turn.getValue() + 1;
    kernel.getOutput();
  });
  Buffer memory;
  auto* const out = memory.reserveFor<float>(stream().context(), std::int64_t{side} * side);
  const auto* const heat = static_cast<const float*>(scene.get("heat").getOutput().value_or(ConstArrayView{}).data);
  report.add(row, ours, {"the same by nvcc", timeOf([&] { byNvcc(heat, out); }), 1.05});
}

/// From reading the scene to the result, with the code on disk and not yet on the device.
double timeOfCachedLoad() {
  const auto load = [] {
    TestScene("DEF kernel " + kernelOf(stencilBody + " // cached", "SoCudaNoise { dimensions 64 64 1 }"))
        .get("kernel")
        .getOutput();
  };
  return medianMilliseconds(load, [] { stream().synchronize(); }, 1);
}

double timeOfStep(const std::string& size, int nodes, int stepsAtOnce) {
  std::string next = "USE before";
  for (int node = 0; node < nodes; ++node)
    next = node % 2 == 0 ? kernelOf(stencilBody, next)
                         : fmt::format("SoCudaCalculator {{ expression \"0.999 * a\"  a {} }}", next);
  const TestScene scene("DEF loop SoCudaIterate { state DEF before SoCudaState { }  initial SoCudaNoise { dimensions " +
                        size + " }  next " + next + " }");
  auto& loop = scene.get<SoCudaIterate>("loop");
  return timeOf([&] {
           loop.steps = loop.steps.getValue() + static_cast<float>(stepsAtOnce);
           loop.getOutput();
         }) /
         stepsAtOnce;
}

}  // namespace

void addSourceRows(Report& report) {
  const test::TempFolder cache;
  setenv("INVENTOR_CUDA_CACHE", cache.path().c_str(), 1);
  SoCudaKernel::setAllTrusted(true);
  const auto stencil = [](const float* heat, float* out) { launchStencil(stream(), heat, out, side); };
  addKernelRow(report, "Scene's kernel: a stencil of 8192² as a function", stencilSource, stencil);
  addKernelRow(report, "Scene's kernel: a stencil of 8192² as a body", stencilBody, stencil);
  addKernelRow(report, "Scene's kernel: a Mandelbrot set of 8192²", escapeSource,
               [](const float* /*heat*/, float* out) { launchEscape(stream(), out, side); });
  if (const std::string row = "Scene's kernel: loading it from the cache"; report.wants(row))
    report.addWithin(row, timeOfCachedLoad(), 20);
  if (const std::string row = "A step of ten nodes of 64², 100 at once"; report.wants(row))
    report.addWithin(row, timeOfStep("64 64 1", 10, 100), 0.05);
  if (const std::string row = "A step of ten nodes of 64², one at a time"; report.wants(row))
    report.addWithin(row, timeOfStep("64 64 1", 10, 1), 0.05);
  if (const std::string row = "A step of that stencil of 8192²"; report.wants(row))
    report.add(row, timeOfStep("8192 8192 1", 1, 10));
}

}  // namespace benchmark
