#pragma once

#include <inventor_cuda/SoCudaHistogram.h>

#include <chrono>
#include <optional>

#include "editing/Arrays.h"

namespace viewer {

/// The statistics and the histogram of the selected array. While the array keeps changing, updates are throttled.
class ArrayStudy {
 public:
  ArrayStudy();

  /// Evaluates the array's node, and returns whether the facts have changed.
  bool update(const Subject& subject);
  /// Nothing unless update() has postponed work.
  std::optional<double> secondsUntilDue() const;
  /// Limits the histogram to the surroundings of the colour map's current range, or removes that limit.
  void zoom(const Subject& subject, bool isZoomed);

  /// Null unless the last study was of this array.
  const ArrayFacts* factsOf(const SoCudaNode* array) const;

 private:
  using Clock = std::chrono::steady_clock;
  struct Question {
    ObjectId array = ObjectId::NONE;
    SbUniqueId nodeId = 0;
    std::optional<int> component;
    bool isLogarithmic = false;
    std::optional<SbVec2f> window;
    bool isChannel = false;

    bool operator==(const Question&) const = default;
  };

  static std::string remarkOn(const inventor_cuda::Layout& layout, bool isCoarse, const Question& question);
  ArrayFacts study(SoCudaNode& array, const Question& question);
  void countOnDevice(SoCudaNode& array, ArrayFacts& facts);

  Ref<SoCudaHistogram> counter_;
  std::optional<SbVec2f> window_;
  Question answered_;
  std::optional<ArrayFacts> facts_;
  Clock::time_point notBefore_;
  bool isPutOff_ = false;
};

}  // namespace viewer
