#pragma once

#include <array>
#include <cstddef>
#include <unordered_map>

namespace inventor_cuda {

/// Coin allocates for a count of values, or for an image's size, before it reads any of them.
class PromisedValues {
 public:
  void enterFile(std::size_t unpackedBytes);

  /// An image's sides are read as these, and its components as an integer.
  void noteShort(short number) { shorts_ = {number, shorts_[0], shorts_[1]}; }
  /// Throws if the integer, which the code at `reader` has asked for, promises more than any of the files can hold.
  void checkInteger(int number, const void* reader);

 private:
  enum class Reader { OTHER, COUNT, IMAGE, IMAGE_3D };

  Reader readerAt(const void* address);

  std::size_t mostBytes_ = 0;
  std::array<short, 3> shorts_{};  ///< The latest first.
  std::unordered_map<const void*, Reader> readers_;
};

}  // namespace inventor_cuda
