#pragma once

#include <Inventor/engines/SoSubEngine.h>
#include <Inventor/fields/SoSFNode.h>
#include <inventor_cuda/ErrorSource.h>
#include <inventor_cuda/Statistics.h>

#include <memory>
#include <optional>

namespace inventor_cuda {
class Memo;
}

/// Drives ordinary fields with the statistics of an array, over all its components, from one pass.
class INVENTOR_CUDA_API SoCudaStatistics : public SoEngine, public inventor_cuda::ErrorSource {
  SO_ENGINE_HEADER(SoCudaStatistics);

 public:
  static void initClass();
  SoCudaStatistics();

  SoSFNode input;

  /// All are SoSFFloat, as inventor_cuda::Statistics defines them. They are always finite, since Coin could not
  /// read a saved scene otherwise: a figure that does not exist is 0, and an infinite one is the largest float.
  SoEngineOutput min;
  SoEngineOutput max;
  SoEngineOutput sum;
  SoEngineOutput mean;
  SoEngineOutput stddev;
  SoEngineOutput count;
  SoEngineOutput nanCount;
  SoEngineOutput integral;

  /// The exact figures, or nothing after a failure.
  std::optional<inventor_cuda::Statistics> getStatistics();

  std::optional<inventor_cuda::NodeError> getError() override;
  void notify(SoNotList* list) override;
  void writeInstance(SoOutput* out) override;

 protected:
  ~SoCudaStatistics() override;
  SbBool readInstance(SoInput* in, unsigned short flags) override;

 private:
  void evaluate() override;

  std::unique_ptr<inventor_cuda::Memo> memo_;
  inventor_cuda::Statistics statistics_;
};
