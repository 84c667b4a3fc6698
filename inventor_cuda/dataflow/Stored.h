#pragma once

#include "inventor_cuda/dataflow/Staging.h"
#include "inventor_cuda/dataflow/Step.h"

namespace inventor_cuda::dataflow {

/// Reads another step's samples from a file, which it writes when first needed. Equal steps share the file.
class Stored final : public Reader {
 public:
  using File = std::shared_ptr<std::unique_ptr<Spill>>;

  /// With a key, the file is kept for later runs of the program.
  Stored(StepPtr source, std::optional<Key> lastingKey);

  /// The files written so far. Holding them saves a later operation from writing them again.
  static std::vector<File> writtenFiles();

  void prepare() const override;
  void read(const Box& box, void* host) const override { (*file_)->read(box, host); }
  void run(const Tile& tile) const override;

 private:
  StepPtr source_;
  std::string name_;
  File file_;
};

}  // namespace inventor_cuda::dataflow
