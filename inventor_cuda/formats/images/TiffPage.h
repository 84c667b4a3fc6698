#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "inventor_cuda/formats/images/TiffFile.h"
#include "inventor_cuda/formats/samples/StoredArray.h"

namespace inventor_cuda {

/// One image of a TIFF file, which is stored in blocks: strips or tiles.
struct TiffPage {
  /// Describes the current page. Throws if it is not supported, or if the file cannot hold it.
  TiffPage(const TiffFile& tiff, std::size_t fileBytes);

  /// Such as "64 x 36 pixels of 3 x 8 bits, unsigned". Pages can be stacked if this is equal.
  std::string summary() const;

  /// Where a page's samples go. For each pixel, `count` samples are stored side by side, starting with sample `first`.
  struct Target {
    char* memory = nullptr;
    std::size_t pixelBytes = 0;
    int first = 0;
    int count = 1;
    Box box;  ///< The whole blocks that `memory` has room for.
    /// One element, for the blocks that a sparse file leaves out.
    std::array<char, 16> filler{};
  };

  /// The elements arrive with the size of `type`, in the host's byte order. A block outside the target is left alone.
  void readBlock(TiffFile& tiff, std::uint32_t block, const Target& target, Buffer& scratch) const;

  std::uint64_t offset = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;
  int samplesPerPixel = 1;
  int bits = 8;
  StoredType type;
  bool isPlanar = false;
  bool isTiled = false;
  bool isCompressed = false;
  std::int64_t blockWidth = 0;
  std::int64_t blockHeight = 0;
  std::uint32_t blockCount = 0;
  /// Blocks that a sparse file leaves out.
  std::uint32_t emptyBlocks = 0;
  /// The least size of a file that has this page, even if its blocks are empty or share their bytes.
  double leastFileBytes = 0;
  /// The offsets of the directories that may hold smaller copies of it.
  std::vector<std::uint64_t> reduced;

 private:
  struct Block {
    std::int64_t x;
    std::int64_t y;
    int plane;
    std::size_t rowBytes;
    std::size_t bytes;
  };

  Block blockAt(std::uint32_t index) const;
  void checkBlocks(const TiffFile& tiff, int compression, std::size_t fileBytes);
};

}  // namespace inventor_cuda
