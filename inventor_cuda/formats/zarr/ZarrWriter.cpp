#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>

#include "algorithms/core/Elements.h"
#include "algorithms/reduce/Shrink.h"
#include "inventor_cuda/formats/io/OutputFile.h"
#include "inventor_cuda/formats/io/Parallel.h"
#include "inventor_cuda/formats/zarr/Chunks.h"
#include "inventor_cuda/formats/zarr/Multiscales.h"
#include "inventor_cuda/formats/zarr/Zarr.h"

namespace inventor_cuda {
namespace zarr {
namespace {

/// 64 x 64 x 64, or 512 x 512.
constexpr std::int64_t chunkSamples = 1 << 18;
/// A block up to this size is not counted against the budget.
constexpr std::size_t smallBlockBytes = 32 << 20;

/// One level of the pyramid.
struct Tier {
  Tier(const Dimensions& ownSize, const Dimensions& ownStride) : size(ownSize), stride(ownStride) {
    // Powers of two, so that each chunk of the next level covers whole chunks of this one.
    for (int turn = 0; turn < 64 && Box{{}, chunk}.sampleCount() < chunkSamples; ++turn) {
      if (chunk[turn % 3] < size[turn % 3]) chunk[turn % 3] *= 2;
    }
    for (int axis = 0; axis < 3; ++axis) chunk[axis] = std::min(chunk[axis], size[axis]);
  }

  Box box() const { return {{}, size}; }

  Dimensions size;
  Dimensions stride;  ///< The downsampling factor from the full size.
  Dimensions chunk{1, 1, 1};
};

/// Adds levels until one is as small as a chunk.
std::vector<Tier> pyramidOf(const Layout& layout) {
  std::vector<Tier> tiers;
  for (const Dimensions& stride : algorithms::pyramidStridesFor(layout)) {
    Dimensions size = layout.dimensions;
    for (int axis = 0; axis < 3; ++axis) size[axis] = (size[axis] + stride[axis] - 1) / stride[axis];
    if (tiers.emplace_back(size, stride).box().sampleCount() <= chunkSamples ||
        layout.description.meaning == Meaning::TABLE)
      break;
  }
  return tiers;
}

/// A box of one level in dense memory.
struct Block {
  /// The rows of a chunk lie too far apart for the hardware prefetcher, so this also prefetches a later row.
  const char* rowAt(const Dimensions& start, std::int64_t length, std::size_t sampleBytes) const {
    const char* const row = data + offsetIn(box, start) * sampleBytes;
    constexpr std::int64_t rowsAhead = 8;
    for (std::size_t byte = 0; start[1] + rowsAhead < box.end(1) && byte < length * sampleBytes; byte += 64)
      __builtin_prefetch(row + rowsAhead * box.size[0] * sampleBytes + byte);
    return row;
  }

  const char* data;
  Box box;
};

/// Sums an eighth of each of the four rows, skipping NaN. Weights are needed only for floats.
template <class Part, class Real>
void addRows(const std::array<const Part*, 4>& rows, std::int64_t length, Real* sums, Real* weights) {
  constexpr bool mayBeNan = std::is_floating_point_v<Part>;
  for (std::int64_t index = 0; index < length; ++index) {
    const auto valueOf = [&](int one) { return static_cast<Real>(rows[one][index]); };
    const auto isNan = [&](int one) { return mayBeNan && std::isnan(valueOf(one)); };
    const auto share = [&](int one) { return isNan(one) ? 0 : valueOf(one) / 8; };
    sums[index] = (share(0) + share(1)) + (share(2) + share(3));
    if (mayBeNan) weights[index] = static_cast<Real>(4 - isNan(0) - isNan(1) - isNan(2) - isNan(3)) / 8;
  }
}

/// As algorithms::shrink(), for factors of 1 and 2 alone, and quick enough for a save. `stride` is that of `fine`.
template <class Part>
void shrink(const Block& fine, const Dimensions& stride, const Dimensions& factor, bool takesMeans, int parts,
            const Box& coarse, Part* result) {
  using Real = algorithms::RealFor<Part>;
  // The two samples of a pair. Picking the first and the second in turn, level by level, stays near a block's middle.
  const auto sample = [&](int axis, std::int64_t start, bool isSecond) {
    if (!takesMeans) isSecond = std::countr_zero(static_cast<std::uint64_t>(stride[axis])) % 2 == 1;
    return isSecond ? std::min(start + factor[axis], fine.box.end(axis)) - 1 : start;
  };
  const std::int64_t left = coarse.origin[0] * factor[0];
  const std::int64_t width = std::min(coarse.size[0] * factor[0], fine.box.end(0) - left);
  const auto rowAt = [&](std::int64_t y, std::int64_t z) {
    return reinterpret_cast<const Part*>(fine.rowAt({left, y, z}, width, parts * sizeof(Part)));
  };
  constexpr bool mayBeNan = std::is_floating_point_v<Part>;
  std::vector<Real> memory(2 * width * parts);
  Real* const sums = memory.data();
  Real* const weights = sums + width * parts;
  for (std::int64_t row = 0; row < coarse.size[1] * coarse.size[2]; ++row) {
    const std::int64_t y = (coarse.origin[1] + row % coarse.size[1]) * factor[1];
    const std::int64_t z = (coarse.origin[2] + row / coarse.size[1]) * factor[2];
    const std::array rows{
        rowAt(sample(1, y, false), sample(2, z, false)), rowAt(sample(1, y, true), sample(2, z, false)),
        rowAt(sample(1, y, false), sample(2, z, true)), rowAt(sample(1, y, true), sample(2, z, true))};
    addRows(rows, width * parts, sums, weights);
    const auto put = [&](std::int64_t first, std::int64_t other) {
      const Real mean = (sums[first] + sums[other]) / (mayBeNan ? weights[first] + weights[other] : 1);
      *result++ = static_cast<Part>(std::is_integral_v<Part> ? mean + std::copysign(Real{0.5}, mean) : mean);
    };
    // The usual case has a loop of its own, which can be vectorised.
    std::int64_t x = 0;
    if (parts == 1 && factor[0] == 2 && takesMeans) {
      for (; x < width / 2 * 2; x += 2) put(x, x + 1);
    }
    for (; x < width; x += factor[0]) {
      for (int part = 0; part < parts; ++part)
        put((sample(0, left + x, false) - left) * parts + part, (sample(0, left + x, true) - left) * parts + part);
    }
  }
}

class PyramidWriter {
 public:
  PyramidWriter(std::filesystem::path draft, const SampleRuns& array) : array_(array), draft_(std::move(draft)) {}

  void writeHeaders() const {
    for (std::size_t level = 0; level < tiers_.size(); ++level)
      writeJson(std::to_string(level) + '/', headerOf(tiers_[level]));
  }

  /// All levels but the last, unless that is the only one.
  std::vector<ZarrLevel> levelsToShrink() const {
    std::vector<ZarrLevel> levels;
    for (std::size_t level = 0; level == 0 || level + 1 < tiers_.size(); ++level)
      levels.push_back({tiers_[level].size, leastBlockOf(level)});
    return levels;
  }

  void writeBox(std::size_t level, const Box& box) {
    if (level == 0) return writeFullSize(box);
    // Reading a level back costs little, and needs no memory that grows with the array.
    const ReadOptions options;
    Progress unseen;
    Reading reading{draft_ / std::to_string(level), options, unseen};
    forEachBlock(level, box, openZarr(reading).read, [&](const Block& block) { writeShrunk(level, block); });
  }

  void writeLevelsFrom(std::size_t first) {
    const std::vector<ZarrLevel> levels = levelsToShrink();
    for (std::size_t level = first; level < levels.size(); ++level) writeBox(level, tiers_[level].box());

    std::vector<Dimensions> strides(tiers_.size());
    std::ranges::transform(tiers_, strides.begin(), &Tier::stride);
    Json group;
    group["node_type"] = "group";
    group["attributes"] = attributesFor(layout_, strides, windows_);
    writeJson("", group);
  }

 private:
  struct Worker {
    Scratch shrunk;
    Scratch chunk;
    Encoder encoder;
  };

  void writeJson(const std::string& folder, Json header) const {
    header["zarr_format"] = 3;
    writeIntoDraft(draft_, folder + "zarr.json", header.dump(2, ' ', true, Json::error_handler_t::replace) + '\n');
  }

  Json headerOf(const Tier& tier) const {
    Json header = Json::parse(R"({"node_type": "array", "fill_value": 0, "chunk_grid": {"name": "regular"},
        "chunk_key_encoding": {"name": "default", "configuration": {"separator": "/"}},
        "codecs": [{"name": "bytes", "configuration": {"endian": "little"}},
                   {"name": "zstd", "configuration": {"checksum": true}}]})");
    header["codecs"][1]["configuration"]["level"] = Encoder::level;
    header["data_type"] = typeNameOf(StoredType::of(layout_.type));
    if (isComplex(layout_.type)) header["fill_value"] = Json::parse("[0, 0]");
    for (const std::string& name : axisNames_) {
      header["dimension_names"].push_back(name);
      header["shape"].push_back(name == "c" ? layout_.components : tier.size.at(name[0] - 'x'));
      header["chunk_grid"]["configuration"]["chunk_shape"].push_back(name == "c" ? 1 : tier.chunk.at(name[0] - 'x'));
    }
    return header;
  }

  void writeFullSize(const Box& part) {
    const auto writeBoth = [&](const Block& block) {
      const Cells cells(block.box, tiers_[0].chunk);
      inParallel(cells.count(),
                 [&](std::int64_t index, Worker& worker) { writeChunks(0, block, cells[index], worker); });
      if (tiers_.size() > 1) writeShrunk(0, block);
    };
    if (array_.whole) return writeBoth({static_cast<const char*>(array_.whole), part});
    const auto gather = [&](const Box& box, char* next) {
      array_.forEachRunIn(box, [&](const ConstArrayView& run) {
        next = std::copy_n(static_cast<const char*>(run.data), run.layout.byteCount(), next);
      });
    };
    forEachBlock(0, part, gather, writeBoth);
  }

  Dimensions factorAfter(std::size_t level) const {
    Dimensions factor{1, 1, 1};
    for (int axis = 0; axis < 3 && level + 1 < tiers_.size(); ++axis)
      factor[axis] = tiers_[level + 1].stride[axis] / tiers_[level].stride[axis];
    return factor;
  }

  /// The block that shrinks to one chunk of the next level.
  Dimensions leastBlockOf(std::size_t level) const {
    Dimensions size = tiers_[std::min(level + 1, tiers_.size() - 1)].chunk;
    for (int axis = 0; axis < 3; ++axis) size[axis] *= factorAfter(level)[axis];
    return size;
  }

  /// Blocks are as large as memory allows.
  void forEachBlock(std::size_t level, const Box& all, const std::function<void(const Box&, char*)>& read,
                    const std::function<void(const Block&)>& visit) {
    Dimensions size = leastBlockOf(level);
    const auto bytesOfBlock = [&] { return overlapOf({all.origin, size}, all).sampleCount() * layout_.sampleBytes(); };
    const std::size_t room = std::clamp<std::size_t>(array_.room / 4, smallBlockBytes, std::size_t{4} << 30);
    const Dimensions counts =
        runSizeFor(Cells(all, size).places.size, static_cast<std::int64_t>(room / bytesOfBlock()));
    for (int axis = 0; axis < 3; ++axis) size[axis] *= counts[axis];

    Buffer counted;
    Scratch uncounted;
    const bool isCounted = bytesOfBlock() > smallBlockBytes && bytesOfBlock() <= room;
    char* const memory = isCounted ? static_cast<char*>(counted.reserve(*hostContext(), bytesOfBlock()))
                                   : uncounted.reserve(bytesOfBlock());
    forEachPart(all, size, [&](const Box& box) {
      read(box, memory);
      visit({memory, box});
    });
  }

  void inParallel(std::int64_t count, const std::function<void(std::int64_t, Worker&)>& task) {
    const StopCheck stop;
    forEachTask(
        count,
        [&](std::int64_t index) {
          stop.throwIfStopped();
          task(index, workers_[threadNumber()]);
        },
        static_cast<int>(workers_.size()));
  }

  /// Downsamples a block of `level`, and writes the result into the next level.
  void writeShrunk(std::size_t level, const Block& fine) {
    const Dimensions factor = factorAfter(level);
    Box coarse;
    for (int axis = 0; axis < 3; ++axis) {
      coarse.origin[axis] = fine.box.origin[axis] / factor[axis];
      coarse.size[axis] = (fine.box.size[axis] - 1) / factor[axis] + 1;
    }
    const bool takesMeans = !algorithms::shrinksByPicking(layout_);
    const Cells cells(coarse, tiers_[level + 1].chunk);
    inParallel(cells.count(), [&](std::int64_t index, Worker& worker) {
      const Box box = overlapOf(cells[index], coarse);
      char* const shrunk = worker.shrunk.reserve(box.sampleCount() * layout_.sampleBytes());
      algorithms::visitRealType(algorithms::partTypeOf(layout_.type), [&](auto tag) {
        shrink(fine, tiers_[level].stride, factor, takesMeans, algorithms::partsPerSample(layout_), box,
               reinterpret_cast<typename decltype(tag)::Type*>(shrunk));
      });
      writeChunks(level + 1, {shrunk, box}, cells[index], worker);
    });
  }

  /// Writes one chunk for each component, but leaves out chunks of only zeros.
  void writeChunks(std::size_t level, const Block& block, const Box& cell, Worker& worker) {
    const std::size_t bytes = sizeOf(layout_.type);
    const std::size_t chunkBytes = cell.sampleCount() * bytes;
    const Box both = overlapOf(cell, block.box);
    char* const chunk = worker.chunk.reserve(chunkBytes);
    if (both != cell) std::memset(chunk, 0, chunkBytes);
    for (int component = 0; component < layout_.components; ++component) {
      for (std::int64_t z = 0; z < both.size[2]; ++z) {
        for (std::int64_t y = 0; y < both.size[1]; ++y) {
          const char* const row = block.rowAt({cell.origin[0], cell.origin[1] + y, cell.origin[2] + z}, both.size[0],
                                              layout_.components * bytes);
          copyElements(chunk + (z * cell.size[1] + y) * cell.size[0] * bytes, 1, row + component * bytes,
                       layout_.components, both.size[0], bytes);
        }
      }
      if (level + 1 == tiers_.size()) widenWindow(windows_[component], {chunk, {layout_.type, cell.size}});
      if (chunk[0] == 0 && std::memcmp(chunk, chunk + 1, chunkBytes - 1) == 0) continue;
      std::string key = std::to_string(level) + "/c";
      for (const std::string& name : axisNames_)
        key +=
            '/' + std::to_string(name == "c" ? component : cell.origin.at(name[0] - 'x') / cell.size.at(name[0] - 'x'));
      writeIntoDraft(draft_, key, worker.encoder.encode({chunk, chunkBytes}));
    }
  }

  /// Viewers need a range for each channel. Finding it on the coarsest level costs next to nothing.
  void widenWindow(Window& window, const ConstArrayView& chunk) {
    const std::scoped_lock lock(windowMutex_);
    const algorithms::ElementReader reader(chunk);
    for (std::int64_t index = 0; index < chunk.layout.sampleCount() && !isComplex(layout_.type); ++index) {
      const auto value = reader.as<double>(index);
      if (std::isfinite(value)) window = {std::min(window[0], value), std::max(window[1], value)};
    }
  }

  const SampleRuns& array_;
  const Layout& layout_ = array_.layout;
  std::vector<std::string> axisNames_ = axisNamesFor(layout_);
  std::vector<Tier> tiers_ = pyramidOf(layout_);
  std::filesystem::path draft_;
  /// Each takes about three chunks of memory.
  std::vector<Worker> workers_ = std::vector<Worker>(std::clamp<std::size_t>(
      std::max(array_.room / 32, smallBlockBytes) / (3 * chunkSamples * layout_.sampleBytes()), 1, threadCount()));
  std::mutex windowMutex_;
  std::vector<Window> windows_ = std::vector<Window>(layout_.components);
};

}  // namespace
}  // namespace zarr

std::vector<ZarrLevel> beginZarr(const std::filesystem::path& draft, const Layout& layout) {
  const SampleRuns array{layout};
  const zarr::PyramidWriter writer(draft, array);
  writer.writeHeaders();
  return writer.levelsToShrink();
}

void writeZarrBox(const std::filesystem::path& draft, const SampleRuns& array, std::size_t level, const Box& box) {
  zarr::PyramidWriter(draft, array).writeBox(level, box);
}

void finishZarr(const std::filesystem::path& draft, const SampleRuns& array, std::size_t level) {
  zarr::PyramidWriter(draft, array).writeLevelsFrom(level);
}

void writeZarr(const std::filesystem::path& folder, const SampleRuns& array) {
  OutputFolder output(folder);
  beginZarr(output.draft(), array.layout);
  finishZarr(output.draft(), array, 0);
  output.commit();
}

}  // namespace inventor_cuda
