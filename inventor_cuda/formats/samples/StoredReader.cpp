// Reads boxes of a StoredArray.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "interop/Boxes.h"
#include "interop/Budget.h"
#include "inventor_cuda/formats/io/FileInput.h"
#include "inventor_cuda/formats/io/Parallel.h"
#include "inventor_cuda/formats/samples/StoredArray.h"

namespace inventor_cuda {
namespace {

using Role = StoredAxis::Role;

/// In elements, along x, y, z and the components. An axis of length 1 has 0.
using Strides = std::array<std::int64_t, Role::FRAME>;

/// Where one frame's elements lie among the stored ones.
struct Placement {
  std::int64_t first = 0;
  std::int64_t span = 1;  ///< From the first to the last.
  Strides strides{};
  bool isInOrder = true;
};

Placement placementOf(const StoredArray& stored, std::int64_t frame, std::int64_t channel) {
  Placement placement;
  std::int64_t stride = 1;
  int lastRank = 0;
  for (const auto [role, length, holdsChannels] : stored.axes) {
    if (length == 1) continue;
    const int rank = role == Role::COMPONENT ? 0 : std::min(role, Role::FRAME) + 1;
    placement.isInOrder &= rank >= lastRank;
    lastRank = rank;
    if (role == Role::FRAME) {
      placement.first += frame % length * stride;
      frame /= length;
    } else if (role == Role::CHANNEL) {
      placement.first += channel * stride;
    } else {
      placement.strides[role] = stride;
      placement.span += (length - 1) * stride;
    }
    stride *= length;
  }
  return placement;
}

template <std::size_t elementBytes>
void gatherOfSize(const char* source, const Strides& strides, const Layout& layout, char* result,
                  const Dimensions& room) {
  // Copy in cubes that fit the cache, so that a transposition does not fetch a cache line for every element.
  constexpr std::int64_t edge = 16;
  const Dimensions size = layout.dimensions;
  const int components = layout.components;
  const auto copyCube = [=](std::int64_t x0, std::int64_t y0, std::int64_t z0) {
    for (std::int64_t z = z0; z < std::min(z0 + edge, size[2]); ++z) {
      for (std::int64_t y = y0; y < std::min(y0 + edge, size[1]); ++y) {
        char* out = result + ((z * room[1] + y) * room[0] + x0) * components * elementBytes;
        for (std::int64_t x = x0; x < std::min(x0 + edge, size[0]); ++x) {
          const std::int64_t sample = x * strides[0] + y * strides[1] + z * strides[2];
          for (int component = 0; component < components; ++component, out += elementBytes)
            std::memcpy(out, source + (sample + component * strides[3]) * elementBytes, elementBytes);
        }
      }
    }
  };
#pragma omp parallel for collapse(3) if (layout.sampleCount() > 1 << 16)
  for (std::int64_t z = 0; z < size[2]; z += edge) {
    for (std::int64_t y = 0; y < size[1]; y += edge) {
      for (std::int64_t x = 0; x < size[0]; x += edge) copyCube(x, y, z);
    }
  }
}

/// Puts the samples of a layout into a corner of memory that has the size `room`.
void gather(const char* source, std::size_t elementBytes, const Strides& strides, const Layout& layout, char* result,
            const Dimensions& room) {
  const auto gatherer = elementBytes == 1   ? gatherOfSize<1>
                        : elementBytes == 2 ? gatherOfSize<2>
                        : elementBytes == 3 ? gatherOfSize<3>
                        : elementBytes == 4 ? gatherOfSize<4>
                        : elementBytes == 8 ? gatherOfSize<8>
                                            : gatherOfSize<16>;
  gatherer(source, strides, layout, result, room);
}

/// The reads that fetch a box. Each takes a contiguous run of the file, including gaps too short to be worth skipping.
struct Runs {
  Runs(const Strides& stored, const Box& box, int components, std::size_t elementBytes) {
    const Strides lengths{box.size[0], box.size[1], box.size[2], components};
    std::array<int, 4> axes{0, 1, 2, 3};
    std::ranges::sort(axes, {}, [&](int axis) { return stored[axis]; });
    constexpr std::int64_t longestGap = 512;
    for (const int axis : axes) {
      first += axis < 3 ? box.origin[axis] * stored[axis] : 0;
      if (lengths[axis] == 1) continue;
      if (outer.empty() && (stored[axis] - length) * static_cast<std::int64_t>(elementBytes) <= longestGap) {
        strides[axis] = stored[axis];
        length += (lengths[axis] - 1) * stored[axis];
      } else {
        strides[axis] = length * count;
        count *= lengths[axis];
        outer.emplace_back(lengths[axis], stored[axis]);
      }
    }
  }

  std::int64_t startOf(std::int64_t run) const {
    std::int64_t start = first;
    for (const auto& [steps, stride] : outer) start += std::exchange(run, run / steps) % steps * stride;
    return start;
  }

  // In elements.
  std::int64_t first = 0;
  std::int64_t length = 1;
  std::int64_t count = 1;
  Strides strides{};  ///< The strides in memory, where the runs lie side by side.
  std::vector<std::pair<std::int64_t, std::int64_t>> outer;
};

class StoredReader {
 public:
  StoredReader(Reading& reading, StoredArray stored, std::int64_t frame,
               std::function<std::shared_ptr<Input>()> openData)
      : reading_(&reading),
        stored_(std::move(stored)),
        layout_(stored_.layout()),
        placement_(layout_.sampleCount() > 0 ? placementOf(stored_, frame, reading.options.channel.value_or(0))
                                             : Placement()),
        openData_(std::move(openData)) {}

  bool prepare() {
    if (!source_) open();
    return file_ && placement_.isInOrder;
  }

  void read(const Box& box, char* destination) {
    if (stored_.byteCount() == 0 || box.sampleCount() == 0) return;
    const Layout layout = layout_.sized(box.size);
    if (!file_ && isWorthKeeping()) {
      gather(allFrames() + bytesOf(placement_.first + Runs(placement_.strides, box, 1, 1).first), stored_.type.bytes,
             placement_.strides, layout, destination, box.size);
    } else if (!file_ && placement_.isInOrder && box == layout_.box()) {
      withFrame([&] { source_->read(destination, bytesOf(placement_.span)); });
    } else {
      // A stream is decoded once, since going back in it would mean starting again.
      if (!file_) withFrame([&] { file_ = std::make_shared<FileInput>(*source_, unseen_, bytesOf(placement_.span)); });
      readFromFile(box, destination);
    }
    decodeElements({destination, layout}, stored_.type, reading_->facts);
  }

 private:
  std::size_t bytesOf(std::int64_t elements) const { return elements * stored_.type.bytes; }

  void open() {
    const std::shared_ptr<Input> source = openData_ ? openData_() : reading_->input;
    const std::size_t allBytes = stored_.byteCount();
    origin_ =
        fmt::format("{}{} {} {}", reading_->openedFiles, allBytes, reading_->options.offset, reading_->options.array);
    KeptFrames* const kept = reading_->allFrames;
    if (kept && kept->source != origin_) *kept = KeptFrames();
    if (!kept || !kept->bytes.data()) source->probe(allBytes);
    source_ = source;
    if (isWorthKeeping()) return;
    file_ = std::dynamic_pointer_cast<FileInput>(source);
    if (!file_) return;
    start_ = file_->size() - file_->mostLeft() + bytesOf(placement_.first);
    if (stored_.endsFile && allBytes > 0) reading_->noteBytesLeft(file_->mostLeft() - allBytes);
  }

  bool isWorthKeeping() const {
    if (!reading_->allFrames || !reading_->options.frame || stored_.frameCount() == 1) return false;
    if (reading_->allFrames->bytes.data()) return reading_->allFrames->source == origin_;
    return (source_->isCompressed() || !placement_.isInOrder) &&
           stored_.byteCount() < Budget::of(*hostContext()).bytes / 4;
  }

  const char* allFrames() {
    KeptFrames& kept = *reading_->allFrames;
    if (!kept.bytes.data()) {
      Buffer all;
      source_->read(all.reserve(*hostContext(), stored_.byteCount()), stored_.byteCount());
      if (stored_.endsFile) reading_->finish(*source_);
      kept = {std::move(all), origin_};
    }
    return static_cast<const char*>(kept.bytes.data());
  }

  /// Goes through the stream, whose end holds its checksum, and lets `take` read the frame.
  void withFrame(const std::function<void()>& take) {
    source_->skip(bytesOf(placement_.first));
    take();
    source_->skip(stored_.byteCount() - bytesOf(placement_.first + placement_.span));
    if (stored_.endsFile) reading_->finish(*source_);
  }

  void readRuns(const Runs& runs, char* destination) const {
    // One core can neither fill fresh pages as fast as the page cache delivers, nor keep a solid-state disk busy.
    constexpr std::size_t taskBytes = 2 << 20;
    const std::size_t runBytes = bytesOf(runs.length);
    const std::size_t allBytes = runBytes * runs.count;
    forEachTask(static_cast<std::int64_t>((allBytes + taskBytes - 1) / taskBytes), [&](std::size_t task) {
      for (std::size_t done = task * taskBytes, end = std::min(done + taskBytes, allBytes); done < end;) {
        const std::size_t bytes = std::min(runBytes - done % runBytes, end - done);
        const std::size_t offset =
            start_ + bytesOf(runs.startOf(static_cast<std::int64_t>(done / runBytes))) + done % runBytes;
        file_->readAt(offset, destination + done, bytes);
        done += bytes;
      }
    });
  }

  void readFromFile(const Box& box, char* destination) const {
    const auto runsOf = [&](const Box& part) {
      return Runs(placement_.strides, part, layout_.components, stored_.type.bytes);
    };
    const Runs all = runsOf(box);
    if (placement_.isInOrder && all.length * all.count == box.sampleCount() * layout_.components)
      return readRuns(all, destination);
    constexpr std::size_t mostBytes = 16 << 20;
    const auto slowest =
        std::max_element(placement_.strides.begin(), placement_.strides.begin() + 3) - placement_.strides.begin();
    Dimensions size = box.size;
    size.at(slowest) = std::max<std::int64_t>(
        size.at(slowest) / static_cast<std::int64_t>(bytesOf(all.length * all.count) / mostBytes + 1), 1);
    Buffer unordered;
    forEachPart(box, size, [&](const Box& part) {
      const Runs runs = runsOf(part);
      char* const bytes =
          unordered.reserveFor<char>(*hostContext(), static_cast<std::int64_t>(bytesOf(runs.length * runs.count)));
      readRuns(runs, bytes);
      gather(bytes, stored_.type.bytes, runs.strides, layout_.sized(part.size),
             destination + bytesOf(offsetIn(box, part.origin) * layout_.components), box.size);
    });
  }

  Reading* reading_;
  StoredArray stored_;
  Layout layout_;
  Placement placement_;
  std::function<std::shared_ptr<Input>()> openData_;
  std::string origin_;  ///< As KeptFrames::source.
  std::shared_ptr<Input> source_;
  Progress unseen_;
  std::shared_ptr<FileInput> file_;  ///< Set if the frame allows random access.
  std::size_t start_ = 0;            ///< The frame's offset in `file_`.
};

}  // namespace

Source sourceOf(Reading& reading, StoredArray stored, std::function<std::shared_ptr<Input>()> openData) {
  stored.chooseChannel(reading);
  const Layout layout = stored.layout();
  const std::int64_t frame = reading.chooseFrame(stored.frameCount());
  const auto reader = std::make_shared<StoredReader>(reading, std::move(stored), frame, std::move(openData));
  return {layout, std::bind_front(&StoredReader::prepare, reader), std::bind_front(&StoredReader::read, reader)};
}

}  // namespace inventor_cuda
