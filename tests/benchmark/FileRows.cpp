// The file has just been written, so both sides read it from the page cache.
#include <fcntl.h>
#include <inventor_cuda/SoCudaFile.h>

#include <cmath>
#include <thread>

#include "interop/Buffer.h"
#include "interop/HostContext.h"
#include "inventor_cuda/formats/io/Descriptor.h"
#include "tests/benchmark/Report.h"
#include "tests/support/TempFolder.h"
#include "tests/support/TestScene.h"

using namespace inventor_cuda;

namespace benchmark {
namespace {

constexpr std::size_t fileBytes = std::size_t{1} << 30;

/// Into fresh huge pages, as NumPy's load does.
void readPlainly(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  Buffer memory;
  auto* const bytes = static_cast<char*>(memory.reserve(*hostContext(), fileBytes));
  for (std::size_t done = 0; done < fileBytes;) {
    const ssize_t count = read(file.number(), bytes + done, fileBytes - done);
    if (count <= 0) throwSystemError();
    done += static_cast<std::size_t>(count);
  }
}

double bytesInStatus(const std::string& key) {
  const std::string status = test::readFile("/proc/self/status");
  const std::size_t place = status.find(key);
  return place == std::string::npos ? 0 : 1024 * std::stod(status.substr(place + key.size()));
}

}  // namespace

void addFileRows(Report& report) {
  const std::string row = "Load a 1 GiB npy file";
  if (!report.wants(row)) return;
  const test::TempFolder folder;
  const std::string path = folder / "large.npy";
  test::TestScene("DEF noise SoCudaNoise { dimensions 1024 1024 256 }").get("noise").save(path);
  const auto load = [&] {
    const test::Ref<SoCudaFile> file(new SoCudaFile);
    file->filename = path.c_str();
    file->touch();  // So that the cache cannot have it.
    const std::optional<Stream> stream = file->getStream();
    if (!stream) throw Error(file->getErrorMessage());
    stream->synchronize();
  };
  const double ours = medianMilliseconds(load, [] {}, 1);
  report.add(row, ours, {"`read` into fresh memory", medianMilliseconds([&] { readPlainly(path); }, [] {}, 1), 1.5});

  // Sampled, since the kernel's own peak cannot be reset everywhere.
  const double before = bytesInStatus("VmRSS:");
  double peak = before;
  {
    const std::jthread watcher([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::microseconds(200)))
        peak = std::max(peak, bytesInStatus("VmRSS:"));
    });
    load();
  }
  report.addCount(row + ", peak of host memory", "times its size", std::round((peak - before) / fileBytes * 100) / 100,
                  1.2);
}

}  // namespace benchmark
