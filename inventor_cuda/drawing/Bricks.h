#pragma once

#include <deque>
#include <unordered_map>

#include "algorithms/bricks/PageTable.h"
#include "inventor_cuda/dataflow/Prefetch.h"
#include "inventor_cuda/dataflow/Pyramid.h"

namespace inventor_cuda {

/// Caches the bricks of an array's pyramid that pictures have asked for, within a share of the budget. It decides which
/// brick goes into which slot of an atlas; its owner keeps the atlas. Calls throw as a dataflow::Request's do.
class Bricks {
 public:
  struct Form {
    bool operator==(const Form&) const = default;

    Dimensions side{};
    Dimensions apron{};
    Box region;  ///< The samples that may be asked for.
    std::int64_t mostSamples = 0;
    int weight = 1;  ///< The budget is shared among all Bricks of a device in proportion to this.
    bool areLabels = false;
    bool isAskedByHost = false;  ///< Whether bricks are asked for with ask(), and not by kernels.
  };

  struct Brick {
    int level;
    Dimensions index;
  };

  struct Atlas {
    std::size_t sampleBytes = 0;
    /// Frees the atlas. It is called before a new atlas is made.
    std::function<void()> release;
    /// Copies a box of `samples` to a place in an atlas of `size`. The box may reach beyond the samples.
    std::function<void(const ConstArrayView& samples, const Box& box, const Dimensions& place, const Dimensions& size)>
        store;
    /// Is called after some bricks have been stored. It may be empty.
    std::function<void()> finish;
  };

  /// What an SoCuda::Streaming learns of the pictures that are drawn while it lives.
  struct Streaming {
    int depth = 0;
    bool isUnfinished = false;
    bool showsPreview = false;
    bool lacksRoom = false;
  };
  static Streaming streaming;

  Bricks();
  Bricks(const Bricks&) = delete;
  Bricks& operator=(const Bricks&) = delete;
  ~Bricks();

  /// Sets the step that bricks come from, and reads nothing. The bricks are kept if the key and the form are the same.
  /// Errors are reported against `owner`.
  void follow(const dataflow::StepPtr& step, const Form& form, void* owner);
  /// Discards all bricks, for when the atlas must hold them in another form.
  void forget();
  /// Makes the atlas if need be, and loads the coarsest level into it. `atlas` is used until the next call.
  void prepare(Atlas atlas);

  /// From prepare() until drawWith() or this call, the atlas is not freed for other work, since rays may point at it.
  void expectNoPicture() { isAwaited_ = false; }

  /// Calls `draw` again and again until every brick that it asks for is loaded. While streaming, `draw` is called once,
  /// with the bricks that could be read in a few milliseconds.
  static void drawWith(std::span<const std::shared_ptr<Bricks>> all, const std::function<void()>& draw);

  /// `draw` calls this after its kernels, within their hand-over. A later call would cost two more switches between
  /// OpenGL and CUDA.
  void collectRequests();

  const algorithms::PageTable* pages() const { return static_cast<const algorithms::PageTable*>(tableMemory_.data()); }
  std::size_t bytes() const { return atlasBytes_; }

  // These are for a picture whose bricks the host chooses, within drawWith().

  Brick coarsest() const { return brickOf(root()); }
  const Dimensions& strideAt(int level) const { return levels_[level].stride; }
  /// Whether a finer level is needed and available, where a sample of this level covers `pixels` pixels.
  bool isTooCoarse(int level, double pixels) const {
    return level > table_.finest && pixels > std::exp2(table_.lodBias);
  }
  /// The brick's box with its apron, in the indices of its level.
  Box boxOf(const Brick& brick) const;
  bool has(const Brick& brick) const { return residents_.contains(entryOf(brick)); }
  /// The brick's place in the atlas. The brick must be loaded.
  Dimensions placeOf(const Brick& brick) const { return placeOf(residents_.at(entryOf(brick)).slot); }
  void ask(const Brick& brick) { requests_.push_back(entryOf(brick)); }

 private:
  using Clock = std::chrono::steady_clock;
  using Entry = std::uint32_t;

  struct Resident {
    std::uint32_t slot;
    std::uint64_t lastUse;
    bool isShared;  ///< Whether it shares its slot with equal bricks, since all its samples are the same.
  };
  /// Neighbours that are computed as one box.
  struct Group {
    std::vector<Entry> entries;
    Box box;
    std::unique_ptr<dataflow::Prefetch> fetch;
  };

  Context& context() const { return *step_->context; }
  /// One group is read while another is computed, and more are read between two pictures.
  int mostReads() const { return context().isHost() ? 2 : 4; }
  Dimensions ownSide() const;
  Brick brickOf(Entry entry) const;
  Entry entryOf(const Brick& brick) const;
  Entry parentOf(Entry entry) const;
  Entry root() const { return entryCount_ - 1; }
  Dimensions placeOf(std::uint32_t slot) const;

  void layOutLevels();
  std::size_t share() const;
  void allocate();
  void release();
  bool giveWayOn(const Context& other);

  /// Uploads the page table with a new stamp and an empty list of requests.
  void sendTable();
  void beginPicture();
  /// Returns whether the picture had all the bricks that it needs.
  bool endPicture();
  /// Queues the missing bricks that were asked for, or goes to a coarser level if they do not fit.
  void plan();
  void coarsen(std::size_t neededSlots);
  std::int64_t groupSideAt(int level);
  void load(Clock::time_point deadline);
  void start(Group& group);
  void store(Group& group);
  std::optional<std::uint32_t> takeSlot();
  void setEntry(Entry entry, std::uint32_t slot);
  void cancelReads();

  dataflow::StepPtr step_;
  Form form_;
  std::optional<dataflow::Pyramid> pyramid_;
  std::vector<dataflow::Pyramid::Level> levels_;
  std::vector<std::int64_t> groupSides_;
  algorithms::PageTable table_{};
  Entry entryCount_ = 0;
  /// The `LOD bias` and `finest` of the table on the device, while no picture has used that table.
  std::optional<std::pair<int, int>> sentLevels_;
  Buffer tableMemory_;
  Buffer words_;

  Atlas atlas_;
  Dimensions slots_{};
  std::size_t atlasBytes_ = 0;
  std::size_t shareWhenMade_ = 0;
  std::vector<std::uint32_t> freeSlots_;
  std::unordered_map<Entry, Resident> residents_;
  std::map<std::string, std::uint32_t> sharedSlots_;  ///< The slots of constant bricks, by the bytes of their value.

  std::vector<Entry> asked_;
  std::vector<Entry> requests_;  ///< The bricks that the current picture has asked for.
  std::uint32_t requestCount_ = 0;
  std::uint64_t clock_ = 0;
  std::size_t usedSlots_ = 0;
  /// A view that takes no more slots than this may try a finer level.
  double slotsWorthATry_ = 0;
  std::size_t slotsOfFailedTry_ = 0;
  bool isNew_ = false;
  bool isAwaited_ = false;
  bool hasToldOfLimit_ = false;
  bool hasToldOfPreview_ = false;
  Clock::duration pictureTime_{};

  std::deque<Group> waiting_;
  std::deque<Group> reading_;
  std::deque<std::unique_ptr<dataflow::Prefetch>> idleFetches_;
  Buffer samples_;
  Buffer flags_;
  dataflow::Cache::Evictable evictable_{[this](const Context& other) { return giveWayOn(other); }};
};

}  // namespace inventor_cuda
