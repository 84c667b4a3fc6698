#include "inventor_cuda/scenes/PromisedValues.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "interop/Error.h"
#include "interop/Text.h"

namespace inventor_cuda {

void PromisedValues::enterFile(std::size_t unpackedBytes) { mostBytes_ = std::max(mostBytes_, unpackedBytes); }

void PromisedValues::checkInteger(int number, const void* reader) {
  const Reader kind = readerAt(reader);
  if (kind == Reader::OTHER) return;
  const std::int64_t values = kind == Reader::COUNT
                                  ? number
                                  : std::int64_t{shorts_[0]} * shorts_[1] * (kind == Reader::IMAGE_3D ? shorts_[2] : 1);
  const int leastBytesEach = kind == Reader::COUNT ? 4 : 1;
  if (values * leastBytesEach > static_cast<std::int64_t>(mostBytes_))
    throw Error(concat("it promises ", values, " values, and has only ", mostBytes_, " bytes"));
}

/// A count looks like any other integer, and a binary file does not mark whose field it is. Only its reader tells.
PromisedValues::Reader PromisedValues::readerAt(const void* address) {
  const auto [known, isNew] = readers_.try_emplace(address, Reader::OTHER);
  if (Dl_info place{}; isNew && dladdr(address, &place) != 0 && place.dli_sname) {
    const std::string_view function = place.dli_sname;
    if (function == "_ZN8SoMField9readValueEP7SoInput") known->second = Reader::COUNT;
    if (function == "_ZN9SoSFImage9readValueEP7SoInput") known->second = Reader::IMAGE;
    if (function == "_ZN10SoSFImage39readValueEP7SoInput") known->second = Reader::IMAGE_3D;
  }
  return known->second;
}

}  // namespace inventor_cuda
