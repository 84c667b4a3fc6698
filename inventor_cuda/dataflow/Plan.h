#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "inventor_cuda/dataflow/Step.h"

namespace inventor_cuda::dataflow {

/// How the planner is to see a graph.
struct GraphView {
  /// Returns the step that is computed in place of the given step. Usually that is the step itself.
  std::function<const Step&(const Step&)> chosen;
  /// Whether the step's whole result is already at hand.
  std::function<bool(const Step&)> isReady;
};

/// One box of one step. It needs memory of its own unless the step's result is ready.
struct Job {
  /// A part of an earlier job's box. Beyond the array's sides, `box` lies a whole number of periods from `source`.
  struct Piece {
    Box box;
    Box source;
    int job = -1;
  };
  struct Input {
    Box box;
    std::vector<Piece> pieces;
    /// If false, the input is a contiguous range in the memory of its only piece's job.
    bool isCopied = false;
  };

  const Step* step = nullptr;
  Box wanted;
  /// The wanted box, grown by the operation's reach.
  Box box;
  bool isReady = false;
  std::vector<Input> inputs;
  int lastReader = -1;
};

/// The jobs that compute a box of a step, each after the jobs that it reads. The last job only gathers that box.
class Plan {
 public:
  Plan(const GraphView& graph, const Step& step, const Box& box);

  const std::vector<Job>& jobs() const { return jobs_; }

  /// The memory that is needed at one time on one device. The context serves to ask for the device's budget.
  struct Need {
    /// Grows to cover another tile's need too, since tiles share their memory.
    void include(const Need& other);

    Context* context = nullptr;
    std::size_t bytes = 0;
    std::size_t bytesWithoutWork = 0;
    // These three are for tiles.
    std::size_t largestPart = 0;
    std::size_t partCount = 0;
    std::size_t workBytes = 0;
  };
  /// The needs by the device's index. Tiles reuse buffers of one size for all parts, and keep all their work areas.
  std::map<int, Need> needs(bool areTiles) const;
  /// The number of samples that the jobs compute together.
  double samples() const;

 private:
  /// Finds the job that has each piece of each input.
  void link(const GraphView& graph);

  std::vector<Job> jobs_;
};

/// The steps that `step` needs, each after its inputs. The step itself comes last.
std::vector<const Step*> stepsUpTo(const GraphView& graph, const Step& step);

/// How a box is cut so that the work fits.
struct Tiling {
  /// With `isInOrder`, each tile is a contiguous range of the box. If nothing fits, returns the least demanding tiling.
  static Tiling choose(const GraphView& graph, const Step& step, const Box& box, bool isInOrder,
                       const std::function<std::size_t(Context&)>& room);

  bool fits() const { return shareOfRoom < 1; }

  Dimensions size{};
  std::map<int, Plan::Need> needs;
  /// The samples that all tiles compute together, divided by those of a single tile that covers the box.
  double repetition = 1;
  /// The needed memory divided by the free memory, on the device where this ratio is greatest.
  double shareOfRoom = 0;
};

}  // namespace inventor_cuda::dataflow
