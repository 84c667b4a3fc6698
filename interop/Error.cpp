#include "interop/Error.h"

#include <fmt/format.h>

#include "interop/Text.h"

namespace inventor_cuda {

std::string printable(std::string_view text, bool keepsLines) {
  std::string shown;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    // UTF-8 has a second range of controls, from U+0080 to U+009F.
    const bool isHighControl = shown.ends_with('\xc2') && code >= 0x80 && code < 0xa0;
    if (isHighControl) shown.pop_back();
    const bool isKept = keepsLines && (letter == '\n' || letter == '\t');
    shown += isHighControl || code == 0x7f || (code < ' ' && !isKept) ? '?' : letter;
  }
  return shown;
}

OutOfMemory::OutOfMemory(const std::string& place, std::size_t neededBytes, std::size_t freeBytes)
    : Error(fmt::format("out of memory on {}: {} bytes ({}) are needed and {} are free", place, neededBytes,
                        bytesToText(neededBytes), bytesToText(freeBytes)),
            ErrorCode::OUT_OF_MEMORY) {}

}  // namespace inventor_cuda
