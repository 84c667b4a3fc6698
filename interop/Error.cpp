#include "interop/Error.h"

#include "interop/Text.h"

namespace inventor_cuda {

OutOfMemory::OutOfMemory(const std::string& place, std::size_t neededBytes, std::size_t freeBytes)
    : Error(concat("out of memory on ", place, ": ", neededBytes, " bytes (", bytesToText(neededBytes),
                   ") are needed and ", bytesToText(freeBytes), " are free"),
            ErrorCode::OUT_OF_MEMORY) {}

}  // namespace inventor_cuda
