#pragma once

#include <cstddef>

namespace inventor_cuda {

/// Opens a file with no name in the user's cache folder, since /tmp may be memory. Throws an Error if `bytes` would
/// leave less than a tenth of that disk free.
int openTempFile(std::size_t bytes);

}  // namespace inventor_cuda
