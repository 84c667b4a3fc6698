#include "inventor_cuda/formats/Files.h"

#include <unistd.h>

#include <cerrno>
#include <random>
#include <string>
#include <system_error>

#include "interop/Error.h"
#include "interop/Text.h"

namespace inventor_cuda {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throwSystemError() { throw Error(std::generic_category().message(errno)); }

/// A link is written through, as an ordinary write would.
fs::path resolved(const fs::path& path) {
  std::error_code missing;
  const fs::path target = fs::canonical(path, missing);
  return missing ? path : target;
}

}  // namespace

InputFile::InputFile(const fs::path& path) {
  // Asked first, because opening a pipe would wait for ever.
  std::error_code error;
  remaining_ = fs::file_size(path, error);
  if (error) throw Error(error.message());
  file_.reset(std::fopen(path.c_str(), "rbe"));
  if (!file_) throwSystemError();
}

bool InputFile::startsWith(std::string_view signature) {
  std::string start(signature.size(), '\0');
  return pread(fileno(file_.get()), start.data(), start.size(), 0) == std::ssize(start) && start == signature;
}

void InputFile::require(std::size_t bytes) const {
  if (bytes > remaining_)
    throw Error(concat("the file is truncated: ", bytes, " more bytes are needed and ", remaining_, " are left"));
}

void InputFile::read(void* destination, std::size_t bytes) {
  require(bytes);
  if (bytes > 0 && std::fread(destination, 1, bytes, file_.get()) != bytes) {
    if (std::feof(file_.get())) throw Error("the file shrank while it was read");
    throwSystemError();
  }
  remaining_ -= bytes;
}

OutputFile::OutputFile(const fs::path& path)
    : target_(resolved(path)),
      draft_(target_.parent_path() / concat(".inventor_cuda-", std::random_device{}(), ".part")),
      file_(std::fopen(draft_.c_str(), "wbxe")) {
  if (!file_) throwSystemError();
}

OutputFile::~OutputFile() {
  std::error_code alreadyRenamed;
  fs::remove(draft_, alreadyRenamed);
}

void OutputFile::write(const void* source, std::size_t bytes) {
  if (bytes > 0 && std::fwrite(source, 1, bytes, file_.get()) != bytes) throwSystemError();
}

void OutputFile::commit() {
  if (std::fclose(file_.release()) != 0) throwSystemError();
  std::error_code error;
  if (const fs::file_status old = fs::status(target_, error); fs::is_regular_file(old))
    fs::permissions(draft_, old.permissions(), error);
  fs::rename(draft_, target_, error);
  if (error) throw Error(error.message());
}

}  // namespace inventor_cuda
