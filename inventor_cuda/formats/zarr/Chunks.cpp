#include "inventor_cuda/formats/zarr/Chunks.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <list>
#include <map>
#include <mutex>
#include <ranges>

#include "algorithms/core/Elements.h"
#include "interop/Budget.h"
#include "inventor_cuda/formats/io/ByteOrder.h"
#include "inventor_cuda/formats/io/Descriptor.h"
#include "inventor_cuda/formats/io/Parallel.h"
#include "inventor_cuda/formats/io/Words.h"

namespace inventor_cuda::zarr {
namespace {

namespace fs = std::filesystem;

/// Null for what the store leaves out.
using Decoded = std::shared_ptr<const char>;

/// One array's part of a cache of recently used chunks. All arrays share one capacity, since each level of a pyramid is
/// an array. The newest entry stays whatever its size. Any thread may use the cache.
class ChunkCache {
 public:
  static constexpr std::size_t capacity = 64 << 20;

  ChunkCache() = default;
  ChunkCache(const ChunkCache&) = delete;
  ChunkCache& operator=(const ChunkCache&) = delete;
  ~ChunkCache() {
    const std::scoped_lock lock(shared_->mutex);
    while (!places_.empty()) drop(places_.begin()->second);
  }

  std::optional<Decoded> find(const Shape& key) {
    const std::scoped_lock lock(shared_->mutex);
    const auto found = places_.find(key);
    if (found == places_.end()) return std::nullopt;
    shared_->entries.splice(shared_->entries.begin(), shared_->entries, found->second);
    return found->second->data;
  }

  /// Takes the memory out of `decoded`.
  Decoded keep(const Shape& key, Scratch& decoded) {
    constexpr std::size_t bookkeeping = 512;
    const Scratch taken = std::exchange(decoded, {});
    auto& [mutex, entries, bytes] = *shared_;
    const std::scoped_lock lock(mutex);
    if (places_.contains(key)) return taken.memory;
    places_[key] = entries.insert(entries.begin(), {this, key, taken.memory, taken.capacity + bookkeeping});
    bytes += entries.front().bytes;
    while (bytes > capacity && entries.size() > 1) drop(std::prev(entries.end()));
    return taken.memory;
  }

 private:
  struct Entry {
    ChunkCache* owner;
    Shape key;
    Decoded data;
    std::size_t bytes;
  };
  struct Shared {
    std::mutex mutex;
    std::list<Entry> entries;
    std::size_t bytes = 0;
  };

  void drop(std::list<Entry>::iterator entry) {
    shared_->bytes -= entry->bytes;
    entry->owner->places_.erase(entry->key);
    shared_->entries.erase(entry);
  }

  static std::shared_ptr<Shared> ofProcess() {
    static const auto shared = std::make_shared<Shared>();
    return shared;
  }

  std::shared_ptr<Shared> shared_ = ofProcess();  ///< A scene may outlive the statics.
  std::map<Shape, std::list<Entry>::iterator> places_;
};

/// The file of a chunk or a shard.
class ChunkFile {
 public:
  explicit ChunkFile(const std::string& path) {
    // Opening a pipe would wait for ever. A link to nothing is data that has not been fetched, and so is not missing.
    constexpr int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK;
    const int number = open(path.c_str(), flags | O_NOFOLLOW);
    if (number < 0 && errno == ENOENT) return;
    file_ = std::make_unique<Descriptor>(number < 0 && errno == ELOOP ? open(path.c_str(), flags) : number);
    struct stat state{};
    if (fstat(file_->number(), &state) != 0) throwSystemError();
    if (!S_ISREG(state.st_mode)) throw Error("it is not a regular file");
    size_ = state.st_size;
  }

  bool isMissing() const { return !file_; }
  std::size_t size() const { return size_; }

  /// Leaves the `bytes` that a part of the file decodes to in `decoder.data`.
  void decode(std::size_t offset, std::size_t stored, const Encoding& encoding, std::size_t bytes,
              Decoder& decoder) const {
    if (stored == 0 || offset > size_ || stored > size_ - offset) throw Error("it is truncated");
    if (stored > 2 * bytes + (1 << 16)) throw Error(fmt::format("it is too long for {} bytes of samples", bytes));
    char* const packed = decoder.data.reserve(stored);
    for (std::size_t done = 0; done < stored;) {
      const ssize_t count = pread(file_->number(), packed + done, stored - done, static_cast<off_t>(offset + done));
      if (count == 0) throw Error("it shrank while it was read");
      if (count < 0 && errno != EINTR) throwSystemError();
      if (count > 0) done += count;
    }
    decoder.decode(encoding.codecs, stored, bytes);
  }

 private:
  std::unique_ptr<Descriptor> file_;
  std::size_t size_ = 0;
};

auto identityOf(const fs::path& file) {
  struct stat state{};
  stat(file.c_str(), &state);
  return std::tuple(state.st_ino, state.st_mtim.tv_sec, state.st_mtim.tv_nsec);
}

class ChunkReader {
 public:
  ChunkReader(Reading& reading, const Node& node, const std::string& name, Selection selection, Layout layout)
      : reading_(reading),
        array_(node),
        name_(name.empty() ? "" : name + '/'),
        header_(fs::absolute(node.files.front())),
        selection_(std::move(selection)),
        layout_(std::move(layout)) {
    for (const std::int64_t axis : array_.encoding.order | std::views::reverse) {
      const auto* const own = std::ranges::find(selection_.axes, axis);
      const std::int64_t length = array_.chunk[axis];
      if (own == selection_.axes.end()) {
        firstElement_ += selection_.place[axis] % length * chunkElements_;
        selection_.place[axis] /= length;
      } else {
        steps_.at(own - selection_.axes.begin()) = chunkElements_;
        lengths_.at(own - selection_.axes.begin()) = length;
      }
      chunkElements_ *= length;
    }
    for (int part = 0; part < (isComplex(layout_.type) ? 2 : 1); ++part)
      algorithms::storeAs(algorithms::partTypeOf(layout_.type), fill_.data(), part, array_.fill.at(part));
  }

  /// Pieces are thinner than chunks, so the cache must hold a whole layer of those.
  bool prepare() {
    if (!std::exchange(isPrepared_, true)) reading_.progress.expect(layout_.sampleCount());
    const Cells layer({{}, {layout_.dimensions[0], layout_.dimensions[1], 1}}, {lengths_[0], lengths_[1], 1});
    const std::int64_t count = layer.count() * ((layout_.components - 1) / lengths_[3] + 1);
    return static_cast<std::size_t>(count) <= ChunkCache::capacity / 2 / chunkBytes();
  }

  void read(const Box& box, char* destination) {
    const Cells cells(box, {lengths_[0], lengths_[1], lengths_[2]});
    // Each thread holds a chunk before and after decoding it.
    const std::size_t room = std::max(workBytes_, box.sampleCount() * layout_.sampleBytes() / 2);
    std::vector<Decoder> decoders(std::clamp<std::size_t>(room / (2 * chunkBytes()), 1, threadCount()));
    const StopCheck stop;
    forEachTask(
        cells.count(),
        [&](std::int64_t index) {
          stop.throwIfStopped();
          readCell(cells[index], box, destination, decoders[threadNumber()]);
        },
        static_cast<int>(decoders.size()));
    // If the store had been removed, all its chunks would be read as the fill value.
    if (identityOf(header_) != identity_) throw Error("it has been changed or removed since it was opened");
  }

 private:
  std::size_t chunkBytes() const { return chunkElements_ * sizeOf(layout_.type); }

  void readCell(const Box& cell, const Box& box, char* destination, Decoder& decoder) {
    const Box both = overlapOf(cell, box);
    const bool isUsedUp = both == overlapOf(cell, layout_.box());
    Shape place = selection_.place;
    for (std::int64_t first = 0; first < layout_.components; first += lengths_[3]) {
      for (int own = 0; own < 4; ++own) {
        if (selection_.axes[own] >= 0)
          place[selection_.axes[own]] = (own < 3 ? cell.origin[own] : first) / lengths_[own];
      }
      const Decoded chunk = chunkAt(place, decoder, !isUsedUp);
      copyChunk(chunk.get(), cell, box, destination + first * sizeOf(layout_.type),
                std::min(lengths_[3], layout_.components - first));
    }
    reading_.progress.advance(both.sampleCount());
  }

  void copyChunk(const char* chunk, const Box& cell, const Box& box, char* destination, std::int64_t components) const {
    const std::size_t bytes = sizeOf(layout_.type);
    const std::size_t sampleBytes = layout_.sampleBytes();
    const Box both = overlapOf(cell, box);
    const std::array<std::int64_t, 4> steps = chunk ? steps_ : std::array<std::int64_t, 4>{};
    const char* first = chunk ? chunk + firstElement_ * bytes : fill_.data();
    for (int axis = 0; axis < 3; ++axis) first += (both.origin[axis] - cell.origin[axis]) * steps[axis] * bytes;
    char* const corner = destination + offsetIn(box, both.origin) * sampleBytes;
    const bool hasAll = components == layout_.components;
    const bool isZero = hasAll && !chunk && fill_ == decltype(fill_){};
    const bool liesAlike = hasAll && steps[0] == components && (components == 1 || steps[3] == 1);

    for (std::int64_t z = 0; z < both.size[2]; ++z) {
      for (std::int64_t y = 0; y < both.size[1]; ++y) {
        char* const to = corner + (z * box.size[1] + y) * box.size[0] * sampleBytes;
        const char* const from = first + (z * steps[2] + y * steps[1]) * bytes;
        if (isZero) std::memset(to, 0, both.size[0] * sampleBytes);
        if (liesAlike) std::memcpy(to, from, both.size[0] * sampleBytes);
        for (std::int64_t part = 0; part < components && !isZero && !liesAlike; ++part)
          copyElements(to + part * bytes, layout_.components, from + part * steps[3] * bytes, steps[0], both.size[0],
                       bytes);
      }
    }
  }

  /// Unless `isKept` is set, the result is valid only until the decoder is used again.
  Decoded chunkAt(const Shape& place, Decoder& decoder, bool isKept) {
    if (std::optional<Decoded> kept = cache_.find(place)) return *kept;
    Shape filePlace = place;
    std::int64_t number = 0;
    for (std::size_t axis = 0; axis < array_.chunksInShard.size(); ++axis) {
      number = number * array_.chunksInShard[axis] + place[axis] % array_.chunksInShard[axis];
      filePlace[axis] /= array_.chunksInShard[axis];
    }
    const std::string key = array_.keyOf(filePlace);
    try {
      const ChunkFile file(folder_ + key);
      if (file.isMissing()) return nullptr;
      const auto [offset, stored] = array_.isSharded() ? findInShard(file, filePlace, number) : Extent{0, file.size()};
      if (offset == UINT64_MAX && stored == UINT64_MAX) return nullptr;
      file.decode(offset, stored, array_.encoding, chunkElements_ * array_.type.bytes, decoder);
    } catch (const Error& error) {
      throw Error(fmt::format("its {} \"{}{}\": {}", array_.isSharded() ? "shard" : "chunk", printable(name_), key,
                              error.what()),
                  error.code());
    }
    widen(decoder.data);
    return isKept ? cache_.keep(place, decoder.data) : decoder.data.memory;
  }

  using Extent = std::pair<std::uint64_t, std::uint64_t>;

  Extent findInShard(const ChunkFile& file, Shape key, std::int64_t number) {
    constexpr std::size_t entryBytes = 16;
    const std::size_t bytes = entryBytes * static_cast<std::size_t>(productOf(array_.chunksInShard));
    key.push_back(-1);  // No chunk has such a key.
    Decoded index = cache_.find(key).value_or(nullptr);
    if (!index) {
      const std::size_t stored = bytes + 4 * array_.indexEncoding.codecs.size();
      Decoder decoder;
      file.decode(array_.isIndexAtStart ? 0 : file.size() - stored, stored, array_.indexEncoding, bytes, decoder);
      index = cache_.keep(key, decoder.data);
    }
    const HeaderBytes entry{{index.get() + number * entryBytes, entryBytes}, array_.indexEncoding.isBigEndian};
    return {entry.at<std::uint64_t>(0), entry.at<std::uint64_t>(8)};
  }

  void widen(Scratch& data) {
    if (array_.type == StoredType::of(layout_.type)) return;
    if (data.capacity < chunkBytes()) {
      const Scratch narrow = std::exchange(data, {});
      std::memcpy(data.reserve(chunkBytes()), narrow.memory.get(), chunkElements_ * array_.type.bytes);
    }
    FileFacts facts;
    decodeElements({data.memory.get(), {layout_.type, {chunkElements_, 1, 1}}}, array_.type, facts);
    if (!facts.notices.empty() && !hasNotice_.exchange(true)) reading_.facts.notices.push_back(facts.notices.front());
  }

  static std::size_t workBytesByBudget() {
    const Budget budget = Budget::of(*hostContext());
    return budget.isChosen ? ChunkCache::capacity / 2 : budget.bytes / 8;
  }

  Reading& reading_;
  ChunkedArray array_;
  std::string name_;
  fs::path header_;
  std::string folder_ = (header_.parent_path() / "").string();
  decltype(identityOf({})) identity_ = identityOf(header_);
  Selection selection_;  ///< `place` is in chunks, not in samples.
  Layout layout_;
  std::size_t workBytes_ = workBytesByBudget();

  /// Of a chunk, along x, y, z and the components.
  std::array<std::int64_t, 4> lengths_{1, 1, 1, 1};
  std::array<std::int64_t, 4> steps_{};
  std::int64_t chunkElements_ = 1;
  std::int64_t firstElement_ = 0;
  alignas(double) std::array<char, 16> fill_{};

  ChunkCache cache_;
  bool isPrepared_ = false;
  std::atomic<bool> hasNotice_ = false;
};

}  // namespace

Source chunkedSource(Reading& reading, const Node& node, const std::string& name, const Selection& selection,
                     const Layout& layout) {
  // Since chunks may be left out, nothing on disk bounds the size.
  if (layout.byteCount() > std::size_t{256} << 40)
    throw Error(fmt::format("the size {} is too large: it has over 256 TiB", toText(layout.dimensions)));
  const auto reader = std::make_shared<ChunkReader>(reading, node, name, selection, layout);
  return {layout, [reader] { return reader->prepare(); },
          [reader](const Box& box, char* destination) { reader->read(box, destination); }};
}

}  // namespace inventor_cuda::zarr
