#pragma once

#include <Inventor/SbVec2s.h>
#include <sys/types.h>

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

namespace viewer {

/// By its ending, .mp4 or .gif.
bool namesMovie(const std::string& filename);

/// Encodes pictures with ffmpeg, which never gets the file's name. The file appears only when it is complete. All calls
/// throw a Failure on error.
class Movie {
 public:
  Movie(std::string filename, const SbVec2s& size, double framesPerSecond);
  Movie(const Movie&) = delete;
  Movie& operator=(const Movie&) = delete;
  ~Movie();

  /// The top row comes first.
  void add(const std::vector<std::uint8_t>& rgb);
  void finish();

 private:
  using File = std::unique_ptr<FILE, int (*)(FILE*)>;

  /// Returns whether ffmpeg has succeeded.
  bool waitForEncoder();
  [[noreturn]] void fail();

  std::string filename_;
  File result_;
  File log_;
  File pictures_;
  pid_t encoder_ = 0;
};

}  // namespace viewer
