#pragma once

#include <gdcmFile.h>

#include <string>
#include <vector>

#include "inventor_cuda/formats/dicom/Requests.h"

namespace inventor_cuda::dicom {

/// How a file stores its frames. They come out as plain numbers, or as red, green and blue.
class Pixels {
 public:
  /// Throws for a kind of pixel that is not supported.
  explicit Pixels(const gdcm::File& file);

  /// Sets the frames' size and what their samples are.
  void describe(Header& header) const;
  std::int64_t frameCount() const { return frames_; }
  bool hasTable() const { return !tables_.empty(); }

  /// For a file that has been read to its end.
  std::string decode(std::int64_t frame) const;

 private:
  /// A lookup table: one colour of a palette, or the modality LUT from stored numbers to physical values.
  struct Table {
    double first = 0;
    std::vector<double> entries;
  };

  Table tableIn(const gdcm::DataSet& set, std::uint32_t descriptor, std::uint32_t data) const;
  std::string nativeFrame(std::int64_t frame) const;
  std::string decompressedFrame(std::int64_t frame, bool& isLuma) const;

  const gdcm::File* file_;
  std::string photometric_;
  std::int64_t width_;
  std::int64_t height_;
  std::int64_t frames_;
  int samples_;
  int allocatedBits_;
  int storedBits_;
  bool isSigned_;
  bool isReal_;
  std::vector<Table> tables_;
  ElementType stored_;
  ElementType type_;
};

}  // namespace inventor_cuda::dicom
