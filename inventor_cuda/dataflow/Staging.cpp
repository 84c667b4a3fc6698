#include "inventor_cuda/dataflow/Staging.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <span>
#include <system_error>

#include "interop/Boxes.h"
#include "interop/Error.h"
#include "interop/HostContext.h"
#include "interop/TempFile.h"
#include "interop/Watch.h"

namespace inventor_cuda::dataflow {
namespace {

/// A reader may allocate a few times this much on top, which no budget counts.
constexpr std::size_t hostRunBytes = 16 << 20;
/// Enough for all cores to read at once.
constexpr std::size_t stageBytes = 64 << 20;

void forEachRunOf(const Box& box, std::size_t sampleBytes, std::size_t mostBytes,
                  const std::function<void(const Box& run, std::size_t offset, std::size_t bytes)>& visit) {
  forEachPart(box, runSizeFor(box.size, static_cast<std::int64_t>(mostBytes / sampleBytes)), [&](const Box& run) {
    StopCheck().throwIfStopped();
    visit(run, offsetIn(box, run.origin) * sampleBytes, run.sampleCount() * sampleBytes);
  });
}

}  // namespace

Upload::~Upload() {
  // Pinned memory is not freed in the order of a stream.
  for (const Stage& stage : stages_) {
    if (stage.arrival) stage.memory.context()->waitForDevice();
  }
}

void Upload::fill(const Tile& tile, const Read& read, bool isPiecewise) {
  const Stream stream = tile.stream;
  auto* const output = static_cast<char*>(tile.output.data);
  const std::size_t sampleBytes = tile.output.layout.sampleBytes();
  if (stream.isHost() && !isPiecewise) return read(tile.box, output);
  if (stream.isHost()) {
    return forEachRunOf(tile.box, sampleBytes, hostRunBytes,
                        [&](const Box& run, std::size_t offset, std::size_t /*bytes*/) { read(run, output + offset); });
  }
  // Pinning would take longer than a small copy.
  if (const std::size_t bytes = tile.output.layout.byteCount();
      !isPiecewise || bytes < (tile.box.size == tile.whole ? 4 * stageBytes : hostRunBytes)) {
    Buffer host;
    read(tile.box, host.reserve(*hostContext(), bytes));
    return stream.upload(output, host.data(), bytes);
  }
  forEachRunOf(tile.box, sampleBytes, stageBytes, [&](const Box& run, std::size_t offset, std::size_t bytes) {
    Stage& stage = stages_[next_++ % stages_.size()];
    if (stage.arrival) stage.arrival->makeWait(hostContext()->stream());
    read(run, stage.memory.reserve(stream.context(), stageBytes));
    stream.upload(output + offset, stage.memory.data(), bytes);
    if (!stage.arrival) stage.arrival = stream.context().makeEvent(false);
    stage.arrival->record(stream);
  });
}

void Download::forEachRun(Stream stream, const Part& part, const std::function<void(const Part&)>& visit) {
  const Layout& layout = part.view.layout;
  forEachRunOf(
      part.box, layout.sampleBytes(), hostRunBytes, [&](const Box& run, std::size_t offset, std::size_t bytes) {
        const void* samples = static_cast<const char*>(part.view.data) + offset;
        if (!stream.isHost()) {
          stream.download(memory_.reserve(stream.context(), std::max(bytes, memory_.capacity())), samples, bytes);
          samples = memory_.data();
        }
        visit({{samples, layout.sized(run.size)}, run, part.version});
      });
}

Spill::Spill(const Layout& layout) : layout_(layout), file_(openTempFile(layout.byteCount())) {
  // If this call fails, so does the first access, which reports the error.
  [[maybe_unused]] const int status = ftruncate(file_, static_cast<off_t>(layout.byteCount()));
}

Spill::~Spill() { close(file_); }

template <class Move, class Byte>
void Spill::moveBox(const Box& box, Byte* memory, const Move& move) const {
  const Dimensions& whole = layout_.dimensions;
  const bool hasWholeRows = box.size[0] == whole[0];
  const Dimensions size{box.size[0], hasWholeRows ? box.size[1] : 1,
                        hasWholeRows && box.size[1] == whole[1] ? box.size[2] : 1};
  const std::size_t sampleBytes = layout_.sampleBytes();
  forEachPart(box, size, [&](const Box& run) {
    for (std::size_t done = 0; done < run.sampleCount() * sampleBytes;) {
      const ssize_t count =
          move(file_, memory + offsetIn(box, run.origin) * sampleBytes + done, run.sampleCount() * sampleBytes - done,
               static_cast<off_t>(offsetIn(layout_.box(), run.origin) * sampleBytes + done));
      if (count == 0 || (count < 0 && errno != EINTR))
        throw Error("its temporary file has failed: " + std::generic_category().message(count < 0 ? errno : EIO));
      done += std::max<ssize_t>(count, 0);
    }
  });
}

void Spill::write(Stream stream, const Part& part) {
  download_.forEachRun(stream, part,
                       [&](const Part& run) { moveBox(run.box, static_cast<const char*>(run.view.data), pwrite); });
}

void Spill::overlay(Stream stream, const Part& part) {
  std::vector<std::uint32_t> both;
  download_.forEachRun(stream, part, [&](const Part& run) {
    both.resize(run.box.sampleCount());
    moveBox(run.box, reinterpret_cast<char*>(both.data()), pread);
    std::ranges::transform(both, std::span(static_cast<const std::uint32_t*>(run.view.data), both.size()), both.begin(),
                           [](std::uint32_t below, std::uint32_t above) { return above != 0 ? above : below; });
    moveBox(run.box, reinterpret_cast<const char*>(both.data()), pwrite);
  });
}

void Spill::read(const Box& box, void* host) const {
  const std::size_t sampleBytes = layout_.sampleBytes();
  // One system call costs as much as copying this many unwanted bytes.
  constexpr std::size_t bytesPerCall = 4096;
  const std::int64_t width = layout_.dimensions[0];
  if (box.size[0] == width || (width - box.size[0]) * sampleBytes > bytesPerCall)
    return moveBox(box, static_cast<char*>(host), pread);
  const Box rows{{0, box.origin[1], box.origin[2]}, {width, box.size[1], box.size[2]}};
  std::vector<char> memory;
  forEachRunOf(rows, sampleBytes, std::max<std::size_t>(1 << 19, width * sampleBytes),
               [&](const Box& run, std::size_t /*offset*/, std::size_t bytes) {
                 memory.resize(bytes);
                 moveBox(run, memory.data(), pread);
                 copyBox(hostContext()->stream(), overlapOf(run, box), sampleBytes, memory.data(), run, host, box);
               });
}

void Spill::run(const Tile& tile) const { tile.state<Upload>().fill(tile, std::bind_front(&Spill::read, this)); }

}  // namespace inventor_cuda::dataflow
