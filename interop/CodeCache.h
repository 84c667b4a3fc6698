#pragma once

#include <functional>
#include <string>

namespace inventor_cuda {

/// The code that `compile` makes, kept on disk under a key that holds all that it depends on. The folder is
/// INVENTOR_CUDA_CACHE, or else inventor_cuda in the user's cache folder. What is in it gets run, so it is not used
/// if anybody else can write there. A cache that is missing, full or damaged only costs time.
std::string cachedCode(const std::string& key, const std::function<std::string()>& compile);

}  // namespace inventor_cuda
