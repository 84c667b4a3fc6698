#include "inventor_cuda/formats/io/FileInput.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <vector>

#include "interop/Budget.h"
#include "interop/HostContext.h"
#include "interop/TempFile.h"
#include "inventor_cuda/formats/io/Parallel.h"

namespace inventor_cuda {
namespace {

constexpr std::size_t pieceBytes = 8 << 20;

bool fitsInMemory(std::size_t bytes) {
  const Budget budget = Budget::of(*hostContext());
  return bytes <= 4 * pieceBytes || (!budget.isChosen && bytes < budget.bytes / 4);
}

/// Asked before opening, because opening a pipe would wait for ever.
std::size_t sizeOfRegularFile(const std::filesystem::path& path) {
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(path, error);
  if (error) throw Error(error == std::errc::not_supported ? "it is not a regular file" : error.message());
  return size;
}

}  // namespace

FileInput::FileInput(const std::filesystem::path& path, Progress& progress)
    : size_(sizeOfRegularFile(path)), file_(open(path.c_str(), O_RDONLY | O_CLOEXEC)), progress_(&progress) {
  progress.expect(size_);
}

FileInput::FileInput(Input& source, Progress& progress)
    : file_(memfd_create("decoded", MFD_CLOEXEC)), progress_(&progress) {
  // The array needs as much again.
  const std::size_t room = hostContext()->freeMemory() / 2;
  std::vector<char> piece(pieceBytes / 8);
  while (const std::size_t count = source.readSome(piece.data(), piece.size())) {
    size_ += count;
    if (size_ > room) throw OutOfMemory("the CPU", 2 * size_, 2 * room);
    file_.write(piece.data(), count);
  }
}

FileInput::FileInput(Input& source, Progress& progress, std::size_t bytes)
    : size_(bytes),
      file_(fitsInMemory(bytes) ? memfd_create("decoded", MFD_CLOEXEC) : openTempFile(bytes)),
      progress_(&progress) {
  std::vector<char> piece(pieceBytes / 8);
  for (std::size_t done = 0; done < bytes; done += piece.size()) {
    piece.resize(std::min(piece.size(), bytes - done));
    source.read(piece.data(), piece.size());
    file_.write(piece.data(), piece.size());
  }
}

std::size_t FileInput::readAt(std::size_t offset, void* destination, std::size_t bytes) const {
  bytes = std::min(bytes, size_ - std::min(offset, size_));
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count =
        pread(file_.number(), static_cast<char*>(destination) + done, bytes - done, static_cast<off_t>(offset + done));
    if (count == 0) throw Error("the file shrank while it was read");
    if (count < 0 && errno != EINTR) throwSystemError();
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  progress_->advance(bytes);
  return bytes;
}

std::size_t FileInput::fetch(char* destination, std::size_t bytes) {
  bytes = std::min(bytes, mostUnfetched());
  // One core can neither fill fresh pages as fast as the page cache delivers, nor keep a solid-state disk busy.
  forEachTask(static_cast<std::int64_t>((bytes + pieceBytes - 1) / pieceBytes), [&](std::size_t piece) {
    const std::size_t start = piece * pieceBytes;
    readAt(position_ + start, destination + start, std::min(pieceBytes, bytes - start));
  });
  position_ += bytes;
  return bytes;
}

std::size_t FileInput::discard(std::size_t bytes) {
  bytes = std::min(bytes, mostUnfetched());
  position_ += bytes;
  progress_->advance(bytes);
  return bytes;
}

std::shared_ptr<FileInput> asFile(const std::shared_ptr<Input>& input, Progress& progress) {
  const auto file = std::dynamic_pointer_cast<FileInput>(input);
  return file ? file : std::make_shared<FileInput>(*input, progress);
}

}  // namespace inventor_cuda
