#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "inventor_cuda/dataflow/Step.h"

namespace inventor_cuda::dataflow {

/// How the planner is to see a graph.
struct GraphView {
  /// What is computed in a step's place, which is mostly the step itself.
  std::function<const Step&(const Step&)> chosen;
  /// Whether its whole result is there.
  std::function<bool(const Step&)> isReady;
};

/// One box of one step, in memory of its own unless it is ready.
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
    /// If not, it is a run of its only piece's job.
    bool isCopied = false;
  };

  const Step* step = nullptr;
  Box wanted;
  /// What is wanted, and the operation's reach around it.
  Box box;
  bool isReady = false;
  std::vector<Input> inputs;
  int lastReader = -1;
};

/// The jobs that give a box of a step, each after those that it reads. The last one only gathers that box.
class Plan {
 public:
  Plan(const GraphView& graph, const Step& step, const Box& box);

  const std::vector<Job>& jobs() const { return jobs_; }

  /// What is taken at once on one device, with the context to ask for its budget.
  struct Need {
    /// For tiles, which share their memory.
    void include(const Need& other);

    Context* context = nullptr;
    std::size_t bytes = 0;
    std::size_t bytesWithoutWork = 0;
    // Of tiles.
    std::size_t largestPart = 0;
    std::size_t partCount = 0;
    std::size_t workBytes = 0;
  };
  /// By the index of the device. For tiles, all parts take memory of one size in turn, and all work areas stay.
  std::map<int, Need> needs(bool areTiles) const;
  /// Of all that is computed.
  double samples() const;

 private:
  /// Finds the job that has each piece of each input.
  void link(const GraphView& graph);

  std::vector<Job> jobs_;
};

/// The graph's steps that a step needs, each after its inputs, and itself the last.
std::vector<const Step*> stepsUpTo(const GraphView& graph, const Step& step);

/// How a box is cut so that the work fits.
struct Tiling {
  /// With `isInOrder`, the tiles are runs of the box. If nothing fits, it is the one that needs least.
  static Tiling choose(const GraphView& graph, const Step& step, const Box& box, bool isInOrder,
                       const std::function<std::size_t(Context&)>& room);

  bool fits() const { return shareOfRoom < 1; }

  Dimensions size{};
  std::map<int, Plan::Need> needs;
  /// The samples that all tiles compute together, for those of one that covers the box.
  double repetition = 1;
  /// The greatest that any device needs.
  double shareOfRoom = 0;
};

}  // namespace inventor_cuda::dataflow
