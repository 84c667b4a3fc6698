#include "inventor_cuda/formats/Reading.h"

#include <sys/stat.h>

#include "interop/Text.h"
#include "inventor_cuda/formats/io/FileInput.h"

namespace inventor_cuda {

std::shared_ptr<Input> Reading::open(const std::filesystem::path& file) {
  auto opened = std::make_shared<FileInput>(file, progress);
  struct stat state{};
  if (fstat(opened->descriptor(), &state) != 0) throwSystemError();
  openedFiles += concat(state.st_dev, ' ', state.st_ino, ' ', state.st_size, ' ', state.st_mtim.tv_sec, ' ',
                        state.st_mtim.tv_nsec, '\n');
  return opened;
}

std::int64_t Reading::chooseFrame(std::int64_t frameCount) {
  facts.frameCount = frameCount;
  const std::int64_t frame = options.frame.value_or(0);
  if (frameCount == 0) throw Error("it holds no frame");
  if (frame < 0 || frame >= frameCount) {
    throw OptionError("frame", concat("there is no frame ", frame, ": the file has ", frameCount, ", counted from 0"));
  }
  if (frameCount > 1 && !options.frame)
    facts.notices.push_back(concat("this is the first of ", frameCount, " frames; the field frame picks another"));
  return frame;
}

void Reading::finish(Input& source) {
  if (const std::size_t left = source.finish(); left > 2)
    facts.notices.push_back(concat("its last ", left, " bytes lie beyond the array, and were not read"));
}

}  // namespace inventor_cuda
