#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "interop/ArrayView.h"
#include "interop/Buffer.h"
#include "interop/Error.h"
#include "interop/HostContext.h"
#include "inventor_cuda/formats/io/Input.h"
#include "inventor_cuda/formats/io/Progress.h"

namespace inventor_cuda {

/// What a reader returns.
struct HostArray {
  HostArray() = default;
  explicit HostArray(const Layout& wanted) : layout(wanted) { memory.reserve(*hostContext(), layout.byteCount()); }

  ArrayView view() const { return {memory.data(), layout}; }
  char* bytes() const { return static_cast<char*>(memory.data()); }

  Layout layout;
  Buffer memory;
};

enum class DecimalMark { AUTO, POINT, COMMA };

/// The fields of SoCudaFile, which describes them.
struct ReadOptions {
  std::optional<std::int64_t> frame;
  std::string array;
  int components = 0;
  std::optional<ElementType> type;
  std::optional<Dimensions> dimensions;
  std::size_t offset = 0;
  std::optional<bool> bigEndian;
  DecimalMark decimalMark = DecimalMark::AUTO;
  int inlineByte = 189;
  int crosslineByte = 193;
};

/// The file may be sound, and one of the options does not suit it.
class OptionError : public Error {
 public:
  OptionError(const char* option, const std::string& cause) : Error(cause), option_(option) {}

  /// As ReadOptions and SoCudaFile name it.
  const char* option() const { return option_; }

 private:
  const char* option_;
};

/// What a reader has learnt beside the array.
struct FileFacts {
  std::string format;
  std::int64_t frameCount = 1;
  std::vector<std::string> arrayNames;
  std::vector<std::string> notices;  ///< What the user should know about how the file was read.
};

/// The stored bytes of all frames, where getting one costs as much as getting all.
struct KeptFrames {
  Buffer bytes;
  std::string source;  ///< Tells the files, their state and the part of them that the bytes are from.
};

/// One file that is being read.
struct Reading {
  /// Opens the file itself or one that it names, and adds it to `openedFiles`.
  std::shared_ptr<Input> open(const std::filesystem::path& file);

  /// Records the count, and returns the frame that is wanted.
  std::int64_t chooseFrame(std::int64_t frameCount);

  /// Reads `source` to its end, with a notice if there was more than a line end left.
  void finish(Input& source);

  std::filesystem::path path;
  const ReadOptions& options;
  Progress& progress;
  KeptFrames* allFrames = nullptr;  ///< Null, or what lasts from one read to the next.
  std::shared_ptr<Input> input;
  FileFacts facts;
  std::string openedFiles;  ///< Differs once any of them is replaced or written to.
};

}  // namespace inventor_cuda
