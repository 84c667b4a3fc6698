#include "inventor_cuda/formats/io/OutputFile.h"

#include <fcntl.h>
#include <zlib.h>

#include <random>
#include <utility>

#include "interop/Text.h"

namespace inventor_cuda {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t pieceBytes = 1 << 20;

/// A link is written through, as an ordinary write would.
fs::path resolved(const fs::path& path) {
  std::error_code missing;
  const fs::path target = fs::canonical(path, missing);
  return missing ? path : target;
}

std::shared_ptr<z_stream> startGzip() {
  std::shared_ptr<z_stream> stream(new z_stream{}, [](z_stream* finished) {
    deflateEnd(finished);
    delete finished;
  });
  // Measured data shrinks little more at the higher levels, which are several times slower.
  constexpr int gzipWrapper = 16;
  if (deflateInit2(stream.get(), Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + gzipWrapper, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  return stream;
}

}  // namespace

OutputFile::OutputFile(const fs::path& path, bool isGzipped)
    : target_(resolved(path)),
      draft_(target_.parent_path() / concat(".inventor_cuda-", std::random_device{}(), ".part")),
      gzip_(isGzipped ? startGzip() : nullptr),
      file_(open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {}

OutputFile::~OutputFile() {
  std::error_code alreadyRenamed;
  fs::remove(draft_, alreadyRenamed);
}

void OutputFile::write(const void* source, std::size_t bytes) {
  if (pending_.size() + bytes > pieceBytes) {
    emit(pending_, Z_NO_FLUSH);
    pending_.clear();
  }
  std::string_view rest(static_cast<const char*>(source), bytes);
  for (; rest.size() > pieceBytes; rest.remove_prefix(pieceBytes)) emit(rest.substr(0, pieceBytes), Z_NO_FLUSH);
  pending_ += rest;
}

void OutputFile::writeUnpacked(std::string_view bytes) {
  setLevel(Z_NO_COMPRESSION);
  write(bytes);
  setLevel(Z_BEST_SPEED);
}

void OutputFile::setLevel(int level) {
  if (!gzip_) return;
  emit(std::exchange(pending_, {}), Z_SYNC_FLUSH);
  // All is flushed, so at most the end of a block is left to write.
  std::vector<Bytef> rest(64);
  gzip_->next_out = rest.data();
  gzip_->avail_out = static_cast<uInt>(rest.size());
  if (deflateParams(gzip_.get(), level, Z_DEFAULT_STRATEGY) != Z_OK) throw Error("zlib cannot change its level");
  file_.write(rest.data(), rest.size() - gzip_->avail_out);
}

void OutputFile::emit(std::string_view bytes, int flush) {
  if (!gzip_) return file_.write(bytes.data(), bytes.size());
  gzip_->next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  gzip_->avail_in = static_cast<uInt>(bytes.size());
  std::vector<Bytef> packed(pieceBytes);
  do {
    gzip_->next_out = packed.data();
    gzip_->avail_out = static_cast<uInt>(packed.size());
    deflate(gzip_.get(), flush);
    file_.write(packed.data(), packed.size() - gzip_->avail_out);
  } while (gzip_->avail_out == 0);
}

void OutputFile::commit() {
  emit(pending_, Z_FINISH);
  std::error_code error;
  const fs::file_status old = fs::status(target_, error);
  if (fs::is_regular_file(old)) {
    fs::permissions(draft_, old.permissions(), error);
    // Otherwise a power cut could leave neither the old contents nor the new.
    if (fdatasync(file_.number()) != 0 && errno != EINVAL) throwSystemError();
  } else if (fs::is_other(old)) {
    throw Error("it is not a regular file");
  }
  file_.close();
  fs::rename(draft_, target_, error);
  if (error) throw Error(error.message());
}

}  // namespace inventor_cuda
