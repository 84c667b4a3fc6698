#pragma once

#include <Inventor/fields/SoSFBool.h>
#include <Inventor/fields/SoSFFloat.h>
#include <inventor_cuda/SoCudaNode.h>

/// Applies some compute nodes again and again. The array stays on the device, and is not saved with the scene.
class INVENTOR_CUDA_API SoCudaIterate : public SoCudaNode {
  SO_NODE_HEADER(SoCudaIterate);

 public:
  static void initClass();
  SoCudaIterate();

  SoSFNode initial;
  SoSFNode state;
  SoSFNode next;
  SoSFFloat steps;
  SoSFBool restartOnChange;

  /// While `steps` follows a running clock, the steps that do not fit into this many seconds of a frame are left out,
  /// so a slow device runs the simulation slower. 0 leaves out none.
  SoSFFloat timeLimit;

  /// The steps that the array has been through.
  std::int64_t getStepCount();

  /// Whether `node` is the state or is among the nodes of `next`, so that its failure is reported as the iteration's.
  bool isInStep(const SoNode& node) const;

  /// The clock counts as running if realTime is the time of day. A viewer that runs a clock of its own calls this.
  static void setClockRunning(bool isRunning);

 protected:
  ~SoCudaIterate() override;
  void compute(Evaluation& run) const override;
  void releaseMemory() override;

 private:
  struct Progress;

  std::unique_ptr<Progress> progress_;
};
