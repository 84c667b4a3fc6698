#include <elf.h>
#include <fmt/format.h>

#include <cstdint>
#include <cstring>

#include "interop/Error.h"
#include "interop/Kernel.h"

namespace inventor_cuda {
namespace {

struct FatbinHeader {
  std::uint32_t signature;
  std::uint16_t version;
  std::uint16_t headerBytes;
  std::uint64_t bodyBytes;
};

void requireRange(const std::string& image, std::uint64_t start, std::uint64_t bytes) {
  if (start > image.size() || bytes > image.size() - start) {
    throw Error(
        fmt::format("it is cut short or damaged: it refers to {} bytes at {}, and has {}", bytes, start, image.size()),
        ErrorCode::MODULE_LOAD);
  }
}

template <class Record>
Record recordAt(const std::string& image, std::uint64_t start) {
  requireRange(image, start, sizeof(Record));
  Record record{};
  std::memcpy(&record, image.data() + start, sizeof(Record));
  return record;
}

void checkCubin(const std::string& image) {
  const auto header = recordAt<Elf64_Ehdr>(image, 0);
  if (header.e_machine != EM_CUDA) {
    throw Error("it is an object file or a program for the host; make a module with nvcc -fatbin",
                ErrorCode::MODULE_LOAD);
  }
  requireRange(image, header.e_phoff, std::uint64_t{header.e_phnum} * header.e_phentsize);
  for (std::uint64_t index = 0; index < header.e_shnum; ++index) {
    const auto section = recordAt<Elf64_Shdr>(image, header.e_shoff + index * header.e_shentsize);
    // NVIDIA's own types include ones for shared memory, which take no room in the file.
    if (section.sh_type != SHT_NOBITS && section.sh_type < SHT_LOPROC)
      requireRange(image, section.sh_offset, section.sh_size);
  }
}

}  // namespace

void checkModuleImage(const std::string& image) {
  if (image.starts_with(ELFMAG)) return checkCubin(image);
  if (image.starts_with("\x50\xed\x55\xba")) {
    const auto header = recordAt<FatbinHeader>(image, 0);
    return requireRange(image, header.headerBytes, header.bodyBytes);
  }
  if (image.find(".version") == std::string::npos) {
    throw Error("it is no cubin, fatbin or PTX; make one from CUDA source with nvcc -fatbin", ErrorCode::MODULE_LOAD);
  }
}

}  // namespace inventor_cuda
