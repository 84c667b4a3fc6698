// Our side of each row goes through the nodes, as an application's would. The baselines call CUDA directly.
#include <cufft.h>
#include <fmt/format.h>
#include <inventor_cuda/SoCudaApi.h>
#include <inventor_cuda/SoCudaBufferObject.h>
#include <inventor_cuda/SoCudaFftFilter.h>
#include <inventor_cuda/SoCudaMatrixProduct.h>
#include <inventor_cuda/SoCudaMemset.h>

#include "algorithms/fill/Fill.h"
#include "algorithms/reduce/Reduce.h"
#include "interop/Buffer.h"
#include "interop/DeviceChoice.h"
#include "interop/cuda/Check.h"
#include "inventor_cuda/devices/DeviceFields.h"
#include "tests/benchmark/BaselineKernels.h"
#include "tests/benchmark/Report.h"

using namespace inventor_cuda;
using test::TestScene;

namespace benchmark {
namespace {

/// The CPU's baselines are NumPy's and SciPy's, which peers.py times.
void addRow(Report& report, const std::string& row, const Work& work, const std::function<Report::Baseline()>& baseline,
            double leastFasterThanPyTorch = 0) {
  if (!report.wants(row)) return;
  const double milliseconds = timeOf(work);
  if (stream().isHost()) return report.add(row, milliseconds);
  report.add(row, milliseconds, baseline());
  if (leastFasterThanPyTorch > 0) report.addBesidePeer(row, milliseconds, "PyTorch", leastFasterThanPyTorch);
}

void addFill(Report& report, int bits) {
  constexpr int bytes = 1 << 30;
  const TestScene scene(
      fmt::format("DEF fill SoCudaMemset {{ type UINT{} dimensions {} 1 1 }}", bits, bytes / (bits / 8)));
  auto& fill = scene.get<SoCudaMemset>("fill");
  const auto refill = [&] {
    // The cache would have the value before the last.
    fill.value = static_cast<int>(fill.value[0]) % 5 + 1;
    fill.getOutput();
  };
  addRow(report, fmt::format("Fill 1 GiB, {} bits", bits), refill, [&] {
    Buffer memory;
    memory.reserve(stream().context(), bytes);
    const auto memset = [&] { check(cudaMemsetAsync(memory.data(), 1, bytes, stream().handle()), "cudaMemsetAsync"); };
    return Report::Baseline{"`cudaMemsetAsync`", timeOf(memset), 1.05};
  });
}

void addPitchedFill(Report& report) {
  constexpr std::int64_t width = 16001;
  constexpr std::int64_t rows = 65536;
  constexpr std::int64_t pitch = 16384;  // What cudaMallocPitch gives.
  Buffer memory;
  auto* const start = memory.reserveFor<std::byte>(stream().context(), pitch * rows);
  const auto fill = [&] { algorithms::fill(stream(), {start, width, rows, pitch}, std::array{std::byte{1}}); };
  addRow(report, "Fill 16001 × 65536 bytes, pitched", fill, [&] {
    const auto memset = [&] {
      check(cudaMemset2DAsync(start, pitch, 1, width, rows, stream().handle()), "cudaMemset2DAsync");
    };
    return Report::Baseline{"`cudaMemset2DAsync`", timeOf(memset), 1.05};
  });
}

void addStatistics(Report& report) {
  constexpr int count = 1 << 28;
  const auto input = randomBuffer({count, 1, 1});
  const ConstArrayView values{input->getLocation(), {ElementType::FLOAT, {count, 1, 1}}};
  Buffer scratch;
  Buffer result;
  auto* const figures = result.reserveFor<Statistics>(stream().context(), 1);
  const auto cubBaseline = [&](std::size_t bytesToHost) {
    const auto* floats = static_cast<const float*>(values.data);
    auto* const sum = static_cast<float*>(result.data());
    const std::size_t bytes = cubSum(stream(), floats, count, sum, nullptr, 0);
    scratch.reserve(stream().context(), bytes);
    float onHost = 0;
    const auto work = [&] {
      cubSum(stream(), floats, count, sum, scratch.data(), bytes);
      if (bytesToHost > 0) stream().download(&onHost, sum, bytesToHost);
    };
    return Report::Baseline{"CUB's sum, likewise", timeOf(work), 1.10};
  };

  const auto onDevice = [&] { algorithms::summarize(stream(), values, figures, scratch); };
  const auto toHost = [&] {
    input->touch();
    input->getStatistics();
  };
  if (!stream().isHost())
    addRow(report, "Statistics of 2^28, left on the device", onDevice, [&] { return cubBaseline(0); });
  addRow(report, "Statistics of 2^28, on the host", toHost, [&] { return cubBaseline(sizeof(float)); });
}

double timeOfTwoTransforms(SoCudaBufferObject& input) {
  const auto require = [](cufftResult status) {
    if (status != CUFFT_SUCCESS) throw Error(fmt::format("cuFFT error {}", static_cast<int>(status)));
  };
  const SbVec3i32 size = input.dimensions.getValue();
  const auto plan = [&](cufftType type) {
    cufftHandle handle = 0;
    require(size[2] > 1 ? cufftPlan3d(&handle, size[2], size[1], size[0], type)
                        : cufftPlan2d(&handle, size[1], size[0], type));
    require(cufftSetStream(handle, stream().handle()));
    return handle;
  };
  const cufftHandle forward = plan(CUFFT_R2C);
  const cufftHandle inverse = plan(CUFFT_C2R);
  Buffer spectrum;
  Buffer result;
  auto* const bins =
      spectrum.reserveFor<cufftComplex>(stream().context(), std::int64_t{size[0] / 2 + 1} * size[1] * size[2]);
  auto* const output = static_cast<float*>(result.reserve(stream().context(), input.getSize()));
  auto* const values = static_cast<float*>(input.getLocation());
  const double milliseconds = timeOf([&] {
    require(cufftExecR2C(forward, values, bins));
    require(cufftExecC2R(inverse, bins, output));
  });
  cufftDestroy(forward);
  cufftDestroy(inverse);
  return milliseconds;
}

void addFilter(Report& report, const std::string& sizeName, const SbVec3i32& size, double mostForCutoff) {
  const auto input = randomBuffer(size);
  const test::Ref<SoCudaFftFilter> filter(new SoCudaFftFilter);
  filter->input = input.get();
  filter->boundary = SoCudaFftFilter::WRAP;
  const auto withNewInput = [&] {
    input->touch();
    filter->getOutput();
  };
  const auto withNewCutoff = [&](float usual) {
    // The cache would have the cutoff before the last.
    return [&filter, usual, turn = 0]() mutable {
      filter->cutoff = usual * (1 + 0.02F * static_cast<float>(++turn % 5));
      filter->getOutput();
    };
  };
  const auto baseline = [&](double most) {
    return [&input, most] { return Report::Baseline{"cuFFT's two transforms", timeOfTwoTransforms(*input), most}; };
  };
  addRow(report, "FFT filter " + sizeName + ", new input", withNewInput, baseline(1.15), 2);
  addRow(report, "FFT filter " + sizeName + ", new cutoff", withNewCutoff(0.1F), baseline(mostForCutoff), 2);
  addRow(report, "FFT filter " + sizeName + ", new cutoff near 0.02", withNewCutoff(0.02F), baseline(0));
}

/// Of the sizes that scans and photographs have. Mirrored edges are held against periodic ones.
void addFilterOfScan(Report& report, const std::string& sizeName, const SbVec3i32& size,
                     double leastFasterThanPyTorch) {
  const std::string row = "FFT filter " + sizeName;
  if (stream().isHost() || !report.wants(row + ", new input")) return;
  const auto input = randomBuffer(size);
  const auto timeAndBytesOf = [&](SoCudaFftFilter::Boundary boundary, SoCudaContext* context = nullptr) {
    const std::int64_t before = SoCuda::getCounters().bytesHeld;

    const test::Ref<SoCudaFftFilter> filter(new SoCudaFftFilter);
    filter->input = input.get();
    filter->boundary = boundary;
    filter->context = context;
    input->context = context;

    const double milliseconds = timeOf([&] {
      input->touch();
      if (!filter->getOutput()) throw Error(filter->getErrorMessage());
    });
    return std::pair(milliseconds, static_cast<double>(SoCuda::getCounters().bytesHeld - before));
  };
  const auto [periodic, periodicBytes] = timeAndBytesOf(SoCudaFftFilter::WRAP);
  const auto [mirrored, mirroredBytes] = timeAndBytesOf(SoCudaFftFilter::REFLECT);
  report.addBesidePeer(row + ", new input", periodic, "PyTorch", leastFasterThanPyTorch);
  report.add(row + ", mirrored", mirrored, {"`WRAP`", periodic, 1.3});
  report.addCount("", "times the memory", mirroredBytes / periodicBytes, 1.3);
  for (const std::size_t kibibytes : {99, 64}) {
    DeviceProperties card = stream().device();
    if (card.sharedMemoryPerBlock <= kibibytes << 10) continue;
    card.sharedMemoryPerBlock = kibibytes << 10;
    SoCudaContext& smaller = OpenContext::nodeForDefault(openCudaContext(card, {}));
    report.add(fmt::format("{}, mirrored, with {} KiB of shared memory", row, kibibytes),
               timeAndBytesOf(SoCudaFftFilter::REFLECT, &smaller).first, {"With all", mirrored});
  }
}

void addEmptyLaunch(Report& report) {
  const std::string row = "Empty launch through SoCudaApi, 1000 times";
  if (stream().isHost() || !report.wants(row)) return;
  const std::string ptx = ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry nothing() { ret; }\n";
  SoCuda::loadBinaryModule(ptx.data(), ptx.size(), "benchmark");
  SoCudaHandle* const handle = SoCuda::findFunction("benchmark", "nothing");
  const auto timeOfMany = [](const auto& launch) {
    return timeOf([&] {
      for (int count = 0; count < 1000; ++count) launch();
    });
  };
  const double ours = timeOfMany([&] { SoCudaApi::launch(handle, 1); });
  report.add(row, ours, {"`cudaLaunchKernel`", timeOfMany([queue = stream()] { launchNothing(queue); }), 1.5});
  SoCudaApi::freeHandle(handle);
}

void addMatrixProduct(Report& report) {
  const std::string row = "Matrix product 2048² × 2048²";
  if (!report.wants(row)) return;
  const auto input = randomBuffer({2048, 2048, 1});
  const test::Ref<SoCudaMatrixProduct> product(new SoCudaMatrixProduct);
  product->a = input.get();
  product->b = input.get();
  report.add(row, timeOf([&] {
               input->touch();
               product->getOutput();
             }));
}

}  // namespace

void addComputeRows(Report& report) {
  for (const int bits : {8, 16, 32}) addFill(report, bits);
  addPitchedFill(report);
  addStatistics(report);
  addFilter(report, "4096²", {4096, 4096, 1}, 0);
  addFilter(report, "512³", {512, 512, 512}, 0.70);
  addFilterOfScan(report, "360³", {360, 360, 360}, 2);
  addFilterOfScan(report, "500³", {500, 500, 500}, 2);
  addFilterOfScan(report, "1000³", {1000, 1000, 1000}, 2);
  addFilterOfScan(report, "4000²", {4000, 4000, 1}, 2);
  addFilterOfScan(report, "4092 × 5760", {4092, 5760, 1}, 2);
  addFilterOfScan(report, "512 × 512 × 373", {512, 512, 373}, 1.5);
  addFilterOfScan(report, "181 × 217 × 181", {181, 217, 181}, 1.5);
  addFilterOfScan(report, "3601²", {3601, 3601, 1}, 1.5);
  addMatrixProduct(report);
  addEmptyLaunch(report);
}

}  // namespace benchmark
