#pragma once

#include <deque>
#include <unordered_map>

#include "algorithms/bricks/PageTable.h"
#include "inventor_cuda/dataflow/Prefetch.h"
#include "inventor_cuda/dataflow/Pyramid.h"

namespace inventor_cuda {

/// The bricks of an array's pyramid that pictures have asked for, as many as its share of the budget holds. It decides
/// which go into which slot of an atlas, and its owner keeps that. Its calls throw as a dataflow::Request's do.
class Bricks {
 public:
  struct Form {
    bool operator==(const Form&) const = default;

    Dimensions side{};
    Dimensions apron{};
    Box region;  ///< Of the samples that may be asked for.
    std::int64_t mostSamples = 0;
    int weight = 1;  ///< Of its share of the budget.
    bool areLabels = false;
    bool isAskedByHost = false;  ///< With ask(), and not by kernels.
  };

  struct Brick {
    int level;
    Dimensions index;
  };

  struct Atlas {
    std::size_t sampleBytes = 0;
    /// Is called before a new one is made.
    std::function<void()> release;
    /// Takes a box of `samples`, which may reach beyond them, to a place in an atlas of `size`.
    std::function<void(const ConstArrayView& samples, const Box& box, const Dimensions& place, const Dimensions& size)>
        store;
    /// Is called after some have been stored. It may be empty.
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

  /// It reads nothing, and keeps its bricks if only the step's nodes are others. `owner` takes the blame.
  void follow(const dataflow::StepPtr& step, const Form& form, void* owner);
  /// For when the atlas is to hold something else of them.
  void forget();
  /// Makes the atlas if need be, and has the coarsest level in it. `atlas` serves until the next call.
  void prepare(Atlas atlas);

  /// From prepare() until drawWith() or this, the atlas does not give way, since rays may already point at it.
  void expectNoPicture() { isAwaited_ = false; }

  /// Calls `draw` until it has had all that it asked any of them for. While streaming it is called once, with what
  /// could be read in a few milliseconds.
  static void drawWith(std::span<const std::shared_ptr<Bricks>> all, const std::function<void()>& draw);

  /// `draw` calls this after its kernels, within their hand-over. Later it would cost two more changes between OpenGL
  /// and CUDA.
  void collectRequests();

  const algorithms::PageTable* pages() const { return static_cast<const algorithms::PageTable*>(tableMemory_.data()); }
  std::size_t bytes() const { return atlasBytes_; }

  // These are for a picture whose bricks the host chooses, within drawWith().

  Brick coarsest() const { return brickOf(root()); }
  const Dimensions& strideAt(int level) const { return levels_[level].stride; }
  /// Whether a finer level is needed, and can be had, where this one's samples take so many pixels.
  bool isTooCoarse(int level, double pixels) const { return level > table_.finest && pixels > std::exp2(table_.lift); }
  /// With its apron, among its level's samples.
  Box boxOf(const Brick& brick) const;
  bool has(const Brick& brick) const { return residents_.contains(entryOf(brick)); }
  /// In the atlas, which has it.
  Dimensions placeOf(const Brick& brick) const { return placeOf(residents_.at(entryOf(brick)).slot); }
  void ask(const Brick& brick) { requests_.push_back(entryOf(brick)); }

 private:
  using Clock = std::chrono::steady_clock;
  using Entry = std::uint32_t;

  struct Resident {
    std::uint32_t slot;
    std::uint64_t lastUse;
    bool isShared;  ///< All its samples are the same.
  };
  /// Neighbours that are computed as one box.
  struct Group {
    std::vector<Entry> entries;
    Box box;
    std::unique_ptr<dataflow::Prefetch> fetch;
  };

  Context& context() const { return *step_->context; }
  /// One is read while another is computed, and more between two pictures.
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

  /// With a new stamp, and nothing asked.
  void sendTable();
  void beginPicture();
  /// Returns whether the picture was the one that it should be.
  bool endPicture();
  /// Finds what the asked bricks lack, or goes to a coarser level if that does not fit.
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
  std::optional<std::pair<int, int>> sentLevels_;  ///< The lift and the finest, if the device's table is unused.
  Buffer tableMemory_;
  Buffer words_;

  Atlas atlas_;
  Dimensions slots_{};
  std::size_t atlasBytes_ = 0;
  std::size_t shareWhenMade_ = 0;
  std::vector<std::uint32_t> freeSlots_;
  std::unordered_map<Entry, Resident> residents_;
  std::map<std::string, std::uint32_t> sharedSlots_;  ///< By the bytes of their one sample.

  std::vector<Entry> asked_;
  std::vector<Entry> requests_;  ///< Of the picture that is being drawn.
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
  dataflow::Cache::Reserve reserve_{[this](const Context& other) { return giveWayOn(other); }};
};

}  // namespace inventor_cuda
