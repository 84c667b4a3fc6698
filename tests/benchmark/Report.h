#pragma once

#include <inventor_cuda/SoCudaBufferObject.h>

#include <functional>
#include <string>
#include <vector>

#include "algorithms/noise/Noise.h"
#include "interop/DeviceChoice.h"
#include "tests/support/TestScene.h"

namespace benchmark {

using Work = std::function<void()>;

/// The median time of `work` in milliseconds, after warming up. `finish` waits for what `batch` calls have queued.
double medianMilliseconds(const Work& work, const Work& finish, int batch);

/// Prints a Markdown table, a row at a time.
class Report {
 public:
  /// Rows are wanted whose name holds one of `filters`, or all if there are none. `peerTable` is what peers.py printed,
  /// or empty.
  Report(std::vector<std::string> filters, std::string peerTable);

  bool wants(const std::string& row) const;

  struct Baseline {
    std::string name;
    double milliseconds = 0;
    double mostTimes = 0;    ///< The target, if it is to take at most this many times as long.
    double leastFaster = 0;  ///< The target, if it is to be at least this many times as fast.
  };
  void add(const std::string& row, double milliseconds) const;
  void add(const std::string& row, double milliseconds, const Baseline& baseline);
  /// The baseline is the quickest library whose name starts so, if the table has one.
  void addBesidePeer(const std::string& row, double milliseconds, const std::string& peer, double leastFaster);
  void addWithin(const std::string& row, double milliseconds, double most);
  void addCount(const std::string& row, const std::string& what, double count, double most);

  bool hasWanted() const { return hasWanted_; }
  bool hasMiss() const { return hasMiss_; }

 private:
  const char* verdict(bool isMet);

  std::vector<std::string> filters_;
  std::string peerTable_;
  bool hasMiss_ = false;
  mutable bool hasWanted_ = false;
};

void addAlgorithmRows(Report& report);
void addAnalysisRows(Report& report);
void addComputeRows(Report& report);
void addFileRows(Report& report);
void addFrameRows(Report& report);
void addLargeRows(Report& report);
void addMemoryRows(Report& report);
void addSourceRows(Report& report);
void addVolumeRows(Report& report);
void soak(Report& report, int thousands);

// What the compute rows share.

inline inventor_cuda::Stream stream() { return inventor_cuda::defaultContext()->stream(); }

inline double timeOf(const Work& work) {
  return medianMilliseconds(work, [] { stream().synchronize(); }, stream().isHost() ? 1 : 10);
}

/// Random floats that count as a new input after each touch(), at no cost.
inline test::Ref<SoCudaBufferObject> randomBuffer(const SbVec3i32& size) {
  using namespace inventor_cuda;
  test::Ref<SoCudaBufferObject> buffer(new SoCudaBufferObject);
  buffer->dimensions = size;
  void* const memory = buffer->getLocation();
  if (!memory) throw Error(buffer->getErrorMessage());
  algorithms::noise(stream(), {memory, {ElementType::FLOAT, toDimensions(size)}}, 1);
  return buffer;
}

}  // namespace benchmark
