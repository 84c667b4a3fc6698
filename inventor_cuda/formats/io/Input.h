#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace inventor_cuda {

/// CR or LF. Only the first line decides, since binary data after a header may start with any byte.
char lineEndOf(std::string_view start);

/// Bytes in order, from a file or a decoder. Its errors give the cause, and leave naming the file to the caller.
/// The views that it returns last until the next call.
class Input {
 public:
  Input() = default;
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  virtual ~Input() = default;

  /// Consumes nothing, and gives fewer bytes only at the end.
  std::string_view peek(std::size_t bytes);
  bool isAtEnd() { return peek(1).empty(); }

  /// These throw if the input ends first.
  std::string_view take(std::size_t bytes);
  void read(void* destination, std::size_t bytes);
  void skip(std::size_t bytes);

  /// Gives fewer bytes only at the end.
  std::size_t readSome(void* destination, std::size_t bytes);

  /// A line without its LF, CRLF or CR, or nothing at the end.
  std::optional<std::string_view> takeLine();
  std::size_t linesTaken() const { return linesTaken_; }

  /// Reads to the end, where a decoder verifies its checksum, and returns the count of bytes that were left.
  std::size_t finish();

  /// Exact, unless the input is compressed.
  std::size_t mostLeft() const;
  /// Throws if mostLeft() is less than `bytes`.
  void require(std::size_t bytes) const;
  /// Like require(), but also decodes a share of the bytes ahead, since a few bytes of bzip2 or nested gzip can hold
  /// nearly any size. Call it before allocating what a header promises.
  void probe(std::size_t bytes);
  virtual bool isCompressed() const { return true; }

 protected:
  /// These do less than was asked only at the end.
  virtual std::size_t fetch(char* destination, std::size_t bytes) = 0;
  virtual std::size_t discard(std::size_t bytes);

  virtual std::size_t mostUnfetched() const = 0;

 private:
  std::string_view buffered() const { return std::string_view(buffer_).substr(start_); }
  std::size_t skipSome(std::size_t bytes);

  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t linesTaken_ = 0;
  char lineEnd_ = 0;  ///< 0 until the first line has been taken.
};

class MemoryInput final : public Input {
 public:
  explicit MemoryInput(std::string bytes) : bytes_(std::move(bytes)) {}

  bool isCompressed() const override { return false; }

 private:
  std::size_t fetch(char* destination, std::size_t bytes) override;
  std::size_t mostUnfetched() const override { return bytes_.size() - position_; }

  std::string bytes_;
  std::size_t position_ = 0;
};

}  // namespace inventor_cuda
