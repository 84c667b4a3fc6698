#include "interop/TempFile.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "interop/CodeCache.h"
#include "interop/Error.h"
#include "interop/Text.h"

namespace inventor_cuda {

int openTempFile(std::size_t bytes) {
  const std::filesystem::path folder = cacheFolder().value_or("/var/tmp");
  const auto failure = [&](const std::string& cause) {
    return Error(concat("it needs a temporary file of ", bytesToText(bytes), " in \"", folder.string(), "\", and ",
                        cause, "; INVENTOR_CUDA_CACHE names another folder"));
  };
  std::error_code error;
  create_directories((folder / "").parent_path().parent_path(), error);
  mkdir(folder.c_str(), S_IRWXU);
  const std::filesystem::space_info disk = space(folder, error);
  if (error) throw failure("that fails: " + error.message());
  if (bytes + disk.capacity / 10 > disk.available)
    throw failure(concat("that disk has ", bytesToText(disk.available), " free and keeps a tenth of its size free"));
  std::string name = folder / "tilesXXXXXX";
  const int file = mkostemp(name.data(), O_CLOEXEC);
  if (file < 0) throw failure("that fails: " + std::generic_category().message(errno));
  unlink(name.c_str());
  return file;
}

}  // namespace inventor_cuda
