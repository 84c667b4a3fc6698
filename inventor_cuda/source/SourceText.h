#pragma once

#include <Inventor/sensors/SoTimerSensor.h>

#include <filesystem>
#include <optional>
#include <string>

class SoCudaKernel;
class SoField;
class SoInput;

namespace inventor_cuda {

/// A kernel node's source, from its field or its file, and where the user finds its lines.
class SourceText {
 public:
  explicit SourceText(SoCudaKernel& node);

  /// Throws a FieldError if there is no source. After a read, a change of the file touches the node.
  const std::string& read();
  std::filesystem::path findFile() const;
  /// Makes the next read() go to the file.
  void forgetFile() { fileName_.reset(); }

  /// The field that the text came from.
  const SoField& field() const;
  /// Such as `line 12 of "wave.iv"`.
  std::string placeOf(int line) const;

  /// Call these before the node is read, before each of its fields is read, and after the node is read.
  void startReading(const SoInput& in);
  void noticeField(const SoInput& in, const SoField& field);
  void endReading();
  void copyOrigin(const SourceText& other) { origin_ = other.origin_; }

 private:
  struct Origin {
    std::filesystem::path scene;
    int firstLine = 0;
    std::string text;  ///< The scene's line numbers apply only while the field holds this text.
  };
  using Stamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;

  void readFile();
  Stamp stampOfFile() const;

  SoCudaKernel* node_;
  Origin origin_;
  std::string text_;
  std::optional<std::string> fileName_;
  std::filesystem::path path_;
  Stamp stamp_;
  SoTimerSensor watch_;
};

}  // namespace inventor_cuda
