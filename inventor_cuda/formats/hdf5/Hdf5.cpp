#include "inventor_cuda/formats/hdf5/Hdf5.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "algorithms/core/Portable.h"
#include "interop/Boxes.h"
#include "inventor_cuda/formats/hdf5/Conventions.h"
#include "inventor_cuda/formats/io/ByteOrder.h"
#include "inventor_cuda/formats/io/ChildProcess.h"
#include "inventor_cuda/formats/io/Words.h"

namespace inventor_cuda {
namespace hdf5 {
namespace {

/// The error message for a file in one of HDF5's predecessor formats. Null for any other file.
const char* refusalOfForerunner(std::string_view start) {
  if (start.starts_with("CDF\1") || start.starts_with("CDF\2") || start.starts_with("CDF\5"))
    return "it is classic netCDF-3, which is not read; convert it with nccopy -k nc4";
  if (start.starts_with("\x0e\x03\x13\x01")) return "it is HDF4, which is not read; convert it with h4toh5";
  if (start.starts_with("MATLAB 5.0 MAT-file")) return "it is an older MAT-file, which is not read; save it with -v7.3";
  return nullptr;
}

DataSet describe(ChildProcess& child, const std::string& name) {
  auto set = child.ask(ChildMessage::of(Request::DESCRIBE, name)).take<DataSet>();
  const auto isSound = [](std::int64_t length) { return length > 0 && length <= UINT32_MAX; };
  if (!set.chunk.empty() && (set.chunk.size() != set.shape.size() || !std::ranges::all_of(set.chunk, isSound)))
    throw Error("the HDF5 data is damaged (its chunks do not suit their array)");
  return set;
}

DataSet chooseDataSet(ChildProcess& child, Reading& reading) {
  const auto entries = child.ask(ChildMessage::of(Request::LIST)).take<std::vector<Entry>>();
  std::vector<std::string>& names = reading.facts.arrayNames;
  for (const Entry& entry : entries) names.push_back(entry.name);
  if (entries.empty()) throw Error("it holds no data set");

  if (const std::string& wanted = reading.options.array; !wanted.empty()) {
    DataSet set = describe(child, wanted);
    if (set.refusal.empty()) return set;
    throw OptionError("array",
                      fmt::format("{} {}; the file has {}", inQuotes(wanted), printable(set.refusal), listed(names)));
  }
  const auto largest = std::ranges::max_element(entries, {}, [](const Entry& entry) {
    return std::tuple(entry.kind, entry.size, entry.namesCoordinates, entry.elementBytes);
  });
  const std::string name = inQuotes(largest->name);
  DataSet set = withPrefix(name + ": ", [&] { return describe(child, largest->name); });
  if (!set.refusal.empty()) {
    throw Error(fmt::format("{} {}{}", name, printable(set.refusal),
                            names.size() > 1 ? "; the field array picks among " + listed(names) : ""));
  }
  const auto unread = std::ranges::find_if(
      entries, [&](const Entry& entry) { return entry.kind == Entry::OTHER && entry.size > largest->size; });
  if (unread != entries.end()) {
    reading.facts.notices.push_back(fmt::format("this is {}, since {} {}", name, inQuotes(unread->name),
                                                std::isinf(unread->size)
                                                    ? "is an external link, or a link to nothing, and is not followed"
                                                    : "has a compound type, or holds no numbers"));
  }
  if (std::ranges::count(entries, largest->kind, &Entry::kind) > 1) {
    reading.facts.notices.push_back(fmt::format(
        "this is {}, the largest array of numbers among {}; the field array picks another", name, listed(names)));
  }
  return set;
}

std::vector<Dimension> dimensionsOf(ChildProcess& child, const DataSet& set) {
  // Coordinates are read whole, and a small file can promise any number.
  constexpr std::int64_t mostCoordinates = 1 << 24;
  std::vector<Dimension> dimensions(set.shape.size());
  for (std::size_t axis = 0; axis < dimensions.size(); ++axis) {
    Dimension& dimension = dimensions[axis];
    const std::string path = axis < set.scales.size() ? set.scales[axis] : "";
    dimension.name = set.labels.text(axis).empty() ? path.substr(path.rfind('/') + 1) : set.labels.text(axis);
    if (path.empty() || set.shape[axis] < 1 || set.shape[axis] > mostCoordinates) continue;
    if (DataSet scale = describe(child, path); scale.shape == Sizes{set.shape[axis]})
      dimension.scale = std::move(scale);
  }
  return dimensions;
}

/// Reads boxes of one frame through the child, in pieces that follow the chunks, so that none is decoded twice.
class Hyperslabs {
 public:
  Hyperslabs(std::shared_ptr<ChildProcess> child, const DataSet& set, StoredArray stored, std::int64_t frame,
             std::int64_t channel)
      : child_(std::move(child)), name_(set.name), stored_(std::move(stored)), layout_(stored_.layout()) {
    chunkBytes_ = static_cast<double>(stored_.type.bytes);
    for (const auto [role, length, holdsChannels] : stored_.axes) {
      const std::int64_t step = set.chunk.empty() ? 1 : set.chunk[set.chunk.size() - 1 - start_.size()];
      const bool isComponents = role == StoredAxis::COMPONENT;
      chunkBytes_ *= static_cast<double>(isComponents ? std::max(step, length) : step);
      if (role <= StoredAxis::Z) chunk_[role] = step;
      start_.push_back(role == StoredAxis::FRAME     ? std::exchange(frame, frame / length) % length
                       : role == StoredAxis::CHANNEL ? channel
                                                     : 0);
    }
    if (set.chunk.empty()) mostChunks_ = childMemoryBytes;
  }

  /// Slabs cost no more than the whole if the cache holds a layer of chunks.
  bool isPiecewise() const {
    const Dimensions chunks = chunksIn(layout_.dimensions);
    return chunkBytes_ * static_cast<double>(chunks[0] * (chunk_[2] > 1 ? chunks[1] : 1)) <= cacheBytes;
  }

  /// Calls `advance` after each piece, with that piece's share of the frame.
  void read(const Box& box, char* destination, FileFacts& facts, const std::function<void(double)>& advance) const {
    if (box.sampleCount() == 0) return;
    Box aligned;
    for (int axis = 0; axis < 3; ++axis) {
      aligned.origin[axis] = box.origin[axis] / chunk_[axis] * chunk_[axis];
      aligned.size[axis] = box.end(axis) - aligned.origin[axis];
    }
    Dimensions size = runSizeFor(chunksIn(aligned.size),
                                 std::min(static_cast<std::int64_t>(childMemoryBytes / chunkBytes_), mostChunks_));
    for (int axis = 0; axis < 3; ++axis) size[axis] *= chunk_[axis];

    const std::size_t sampleBytes = stored_.type.bytes * layout_.components;
    forEachPart(aligned, size, [&](const Box& chunks) {
      const Box part = overlapOf(chunks, box);
      forEachPart(part, runSizeFor(part.size, static_cast<std::int64_t>(childMemoryBytes / sampleBytes)),
                  [&](const Box& piece) {
                    fetch(piece);
                    copyBox(hostContext()->stream(), piece, sampleBytes, child_->memory(), piece, destination, box);
                    advance(static_cast<double>(piece.sampleCount()) / static_cast<double>(layout_.sampleCount()));
                  });
    });
    decodeElements({destination, layout_.sized(box.size)}, stored_.type, facts);
  }

 private:
  Dimensions chunksIn(Dimensions size) const {
    for (int axis = 0; axis < 3; ++axis) size[axis] = algorithms::divideRoundingUp(size[axis], chunk_[axis]);
    return size;
  }

  void fetch(const Box& piece) const {
    Sizes start;
    Sizes count;
    for (std::size_t axis = start_.size(); axis-- > 0;) {
      const StoredAxis::Role role = stored_.axes[axis].role;
      start.push_back(role <= StoredAxis::Z ? piece.origin[role] : start_[axis]);
      count.push_back(role <= StoredAxis::Z           ? piece.size[role]
                      : role == StoredAxis::COMPONENT ? layout_.components
                                                      : 1);
    }
    withPrefix(inQuotes(name_) + ": ", [&] { child_->ask(ChildMessage::of(Request::READ, name_, start, count)); });
  }

  std::shared_ptr<ChildProcess> child_;
  std::string name_;
  StoredArray stored_;
  Layout layout_;
  Sizes start_;  ///< Where the frame starts, along each stored axis.
  Dimensions chunk_{1, 1, 1};
  double chunkBytes_ = 0;
  /// The most chunks in one request. libhdf5 takes some kilobytes for each.
  std::int64_t mostChunks_ = 1024;
};

HostArray readScale(const std::shared_ptr<ChildProcess>& child, const DataSet& scale) {
  const StoredArray stored{storedTypeOf(scale), {{StoredAxis::X, scale.shape[0]}}};
  const auto read = [slabs = Hyperslabs(child, scale, stored, 0, 0)](const Box& box, char* destination) {
    FileFacts ignored;
    slabs.read(box, destination, ignored, [](double /*share*/) {});
  };
  return quantitiesOf({stored.layout(), [] { return true; }, read}, scale).readAll();
}

Source openDataSet(Reading& reading) {
  const std::shared_ptr<FileInput> file = asFile(reading.input, reading.progress);
  const auto child = std::make_shared<ChildProcess>("read-hdf5", file);
  const DataSet set = chooseDataSet(*child, reading);
  const std::vector<Dimension> dimensions = dimensionsOf(*child, set);
  StoredArray stored{storedTypeOf(set), axesFor(set, dimensions, reading.options.components)};
  locate(stored, set, dimensions, [&](const DataSet& scale) { return readScale(child, scale); }, reading.facts);

  // Plain bytes need no library, and all cores can read them.
  if (set.offset > 0) {
    stored.endsFile = false;
    const auto openData = [file, offset = set.offset] {
      file->skip(offset);
      return std::shared_ptr<Input>(file);
    };
    return quantitiesOf(sourceOf(reading, stored, openData), set);
  }
  stored.chooseChannel(reading);
  const std::int64_t frame = reading.chooseFrame(stored.frameCount());
  const Hyperslabs slabs(child, set, stored, frame, reading.options.channel.value_or(0));
  const auto read = [slabs, &reading, bytes = static_cast<double>(file->size())](const Box& box, char* destination) {
    slabs.read(box, destination, reading.facts,
               [&](double share) { reading.progress.advance(static_cast<std::size_t>(share * bytes)); });
  };
  return quantitiesOf({stored.layout(), [isPiecewise = slabs.isPiecewise()] { return isPiecewise; }, read}, set);
}

}  // namespace
}  // namespace hdf5

bool startsAsHdf5(std::string_view start) {
  // A user block of 512 bytes, or twice that and so on, may come first.
  for (std::size_t offset = 0; offset < start.size(); offset = std::max<std::size_t>(2 * offset, 512)) {
    if (holdsAt(start, offset, "\x89HDF\r\n\x1a\n")) return true;
  }
  return hdf5::refusalOfForerunner(start) != nullptr;
}

Source openHdf5(Reading& reading) {
  if (const char* refusal = hdf5::refusalOfForerunner(reading.input->peek(32))) throw Error(refusal);
  return hdf5::openDataSet(reading);
}

}  // namespace inventor_cuda
