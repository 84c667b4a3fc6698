#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "interop/ArrayView.h"
#include "interop/Buffer.h"
#include "interop/Error.h"
#include "interop/HostContext.h"
#include "inventor_cuda/formats/io/FileInput.h"
#include "inventor_cuda/formats/io/Input.h"

namespace inventor_cuda {

struct HostArray {
  HostArray() = default;
  explicit HostArray(Layout wanted) : layout(std::move(wanted)) { memory.reserve(*hostContext(), layout.byteCount()); }

  ArrayView view() const { return {memory.data(), layout}; }
  char* bytes() const { return static_cast<char*>(memory.data()); }

  Layout layout;
  Buffer memory;
};

enum class DecimalMark { AUTO, POINT, COMMA };

/// The fields of SoCudaFile, which describes them.
struct ReadOptions {
  bool operator==(const ReadOptions&) const = default;

  std::optional<std::int64_t> frame;
  std::optional<std::int64_t> channel;
  std::int64_t level = 0;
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

/// An option does not suit the file, which itself may be valid.
class OptionError : public Error {
 public:
  OptionError(const char* option, const std::string& cause, ErrorCode code = ErrorCode::INVALID_VALUE)
      : Error(cause, code), option_(option) {}

  /// The option's name in ReadOptions and SoCudaFile.
  const char* option() const { return option_; }

 private:
  const char* option_;
};

/// Runs `action`, and puts `prefix` before the message of its Error.
template <class Action>
auto withPrefix(const std::string& prefix, const Action& action) {
  try {
    return action();
  } catch (const OptionError& error) {
    throw OptionError(error.option(), prefix + error.what());
  } catch (const Error& error) {
    throw Error(prefix + error.what(), error.code());
  } catch (const std::bad_alloc&) {
    throw Error(prefix + "there is not enough memory", ErrorCode::OUT_OF_MEMORY);
  }
}

/// What a reader has learnt beside the array.
struct FileFacts {
  std::string format;
  std::int64_t frameCount = 1;
  /// 0 until the reader finds a channel axis. Without such an axis, the components are the channels.
  std::int64_t channelCount = 0;
  std::vector<std::string> channelNames;
  std::vector<std::string> arrayNames;
  /// The sizes of a pyramid's levels, from the full one on, which all cover the same space.
  std::vector<Dimensions> levels;
  std::vector<std::filesystem::path> otherFiles;  ///< Other files that hold a part of the array.
  bool listsAllFiles = true;         ///< If false, as for a store of chunks, changed samples may go unnoticed.
  std::vector<std::string> notices;  ///< What the user should know about how the file was read.
};

/// A cache of the stored bytes of all frames, for formats where reading one frame costs as much as reading all.
struct KeptFrames {
  Buffer bytes;
  std::string source;   ///< Identifies the files, their state and the part of them that is cached.
  std::string headers;  ///< The parsed headers, for formats where finding one frame takes reading them all.
};

/// One file that is being read.
struct Reading {
  /// Opens the file itself or one that it names, and adds it to `openedFiles`.
  std::shared_ptr<Input> open(const std::filesystem::path& file);

  /// Records the count, and returns the frame that is wanted.
  std::int64_t chooseFrame(std::int64_t frameCount);

  /// Records the count, and returns the channel that is wanted, if one is.
  std::optional<std::int64_t> chooseChannel(std::int64_t channelCount);
  /// Records the sizes, and returns the level that is wanted.
  std::int64_t chooseLevel(std::vector<Dimensions> sizes);

  /// Reads `source` to its end, with a notice if there was more than a line end left.
  void finish(Input& source) { noteBytesLeft(source.finish()); }
  void noteBytesLeft(std::size_t left);

  std::filesystem::path path;
  const ReadOptions& options;
  Progress& progress;
  KeptFrames* allFrames = nullptr;  ///< A cache that lasts from one read to the next. May be null.
  std::shared_ptr<Input> input;
  FileFacts facts;
  std::string openedFiles;  ///< A stamp that changes when an opened file is replaced or written to.
};

/// An array that a file's header has described, and whose samples are yet to be read. Every format's reader returns a
/// Source.
struct Source {
  /// Wraps an array that is already read, as for text, whose size is known only at its end.
  static Source of(HostArray array);
  /// For a format that can only be decoded from start to end. The source keeps the decoded array.
  static Source decodedBy(const Layout& layout, std::function<HostArray()> decode);

  /// A source of the same dimensions, whose boxes `change` makes from the boxes of this source.
  Source mapped(const Layout& other,
                std::function<void(const HostArray& stored, const ArrayView& result)> change) const;

  /// These call prepare() themselves.
  HostArray readBox(const Box& box) const;
  HostArray readAll() const { return readBox(layout.box()); }

  // prepare() and read() may be called only while the Reading exists.

  Layout layout;
  /// Throws if the file cannot hold what its header says, so call it before allocating. Returns whether reading a box
  /// in pieces costs no more than reading it at once.
  std::function<bool()> prepare;
  /// Fills dense host memory. After the whole array has been read in one call, no further call is allowed.
  std::function<void(const Box& box, char* destination)> read;
};

/// Opens `reading.path`, which may also name a series. The format is detected by content, or failing that by name.
/// Errors, including those of later reads, name the file and the cause.
Source openSource(Reading& reading);

/// The files that hold the array at this path, as far as they can be determined.
std::vector<std::filesystem::path> filesOf(const std::filesystem::path& path);

}  // namespace inventor_cuda
