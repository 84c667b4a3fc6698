#include "scene/Movie.h"

#include <fmt/format.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <spawn.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <system_error>
#include <utility>

#include "Toolkit.h"

namespace viewer {
namespace {

bool endsIn(const std::string& filename, const char* ending) {
  return strcasecmp(std::filesystem::path(filename).extension().c_str(), ending) == 0;
}

FILE* streamOf(int descriptor) {
  FILE* const stream = fdopen(descriptor, "r+");
  if (!stream) throw Failure("cannot start a movie: " + std::generic_category().message(errno));
  return stream;
}

std::string contentsOf(FILE* file) {
  std::ifstream stream("/proc/self/fd/" + std::to_string(fileno(file)), std::ios::binary);
  return {std::istreambuf_iterator(stream), {}};
}

/// The pictures come on ffmpeg's standard input, and the movie goes to descriptor 3.
std::vector<std::string> commandFor(bool isGif, const SbVec2s& size, double rate) {
  std::vector<std::string> words{"ffmpeg",
                                 "-loglevel",
                                 "error",
                                 "-y",
                                 "-f",
                                 "rawvideo",
                                 "-pixel_format",
                                 "rgb24",
                                 "-video_size",
                                 std::to_string(size[0]) + 'x' + std::to_string(size[1]),
                                 "-framerate",
                                 std::to_string(rate),
                                 "-i",
                                 "pipe:0"};
  const auto bitsPerSecond = static_cast<std::int64_t>(std::clamp(0.3 * size[0] * size[1] * rate, 1e6, 2e8));
  if (isGif) {
    // Browsers show a frame of under 20 ms for 100 ms.
    const std::string filters =
        std::string(rate > 50 ? "fps=50," : "") + "split[a][b];[a]palettegen[p];[b][p]paletteuse";
    words.insert(words.end(), {"-filter_complex", filters, "-f", "gif"});
  } else {
    // Most players support only 4:2:0 chroma subsampling, which needs an even width and height.
    const std::string filters = fmt::format(
        "pad=iw+{0}:ih+{1},fillborders=right={0}:bottom={1}:mode=smear,scale=out_color_matrix=bt709,format=yuv420p",
        size[0] % 2, size[1] % 2);
    words.insert(words.end(),
                 {"-vf", filters, "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1",
                  "-b:v", std::to_string(bitsPerSecond), "-movflags", "+faststart", "-f", "mp4"});
  }
  words.emplace_back("/proc/self/fd/3");
  return words;
}

}  // namespace

bool namesMovie(const std::string& filename) { return endsIn(filename, ".mp4") || endsIn(filename, ".gif"); }

Movie::Movie(std::string filename, const SbVec2s& size, double framesPerSecond)
    : filename_(std::move(filename)),
      result_(streamOf(memfd_create("movie", MFD_CLOEXEC)), fclose),
      log_(streamOf(memfd_create("log", MFD_CLOEXEC)), fclose),
      pictures_(nullptr, fclose) {
  // Unlike a pipe, a socket can be written to without the risk of SIGPIPE.
  std::array ends{-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  pictures_.reset(streamOf(ends[0]));
  const File theirs(streamOf(ends[1]), fclose);

  std::vector<std::string> words = commandFor(endsIn(filename_, ".gif"), size, framesPerSecond);
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, fileno(log_.get()), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&files, fileno(result_.get()), 3);
  const int failure = posix_spawnp(&encoder_, "ffmpeg", &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) {
    throw Failure("a movie needs the program ffmpeg, which cannot be started (" +
                  std::generic_category().message(failure) + "); install it, or write the frames as pictures");
  }
}

Movie::~Movie() {
  if (encoder_ != 0) kill(encoder_, SIGKILL);
  waitForEncoder();
}

bool Movie::waitForEncoder() {
  pictures_.reset();
  int status = -1;
  while (encoder_ != 0 && waitpid(encoder_, &status, 0) < 0 && errno == EINTR) {
  }
  encoder_ = 0;
  return status == 0;
}

void Movie::fail() {
  waitForEncoder();
  const std::string log = contentsOf(log_.get());
  throw Failure("ffmpeg could not make \"" + inventor_cuda::printable(filename_) +
                "\": " + inventor_cuda::printable(log.substr(0, log.find('\n'))));
}

void Movie::add(const std::vector<std::uint8_t>& rgb) {
  for (std::size_t done = 0; done < rgb.size();) {
    const ssize_t sent = send(fileno(pictures_.get()), &rgb[done], rgb.size() - done, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) fail();
    done += std::max<ssize_t>(sent, 0);
  }
}

void Movie::finish() {
  if (!waitForEncoder()) fail();
  if (!SoCuda::writeBytes(filename_, contentsOf(result_.get()))) throw ReportedFailure();
}

}  // namespace viewer
