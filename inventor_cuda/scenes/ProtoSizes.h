#pragma once

#include <unordered_map>
#include <vector>

class SbName;
class SoInput;
class SoProto;

namespace inventor_cuda {

/// Coin copies a PROTO's body for each use as it reads. So one that uses itself overflows the stack, and those that use
/// each other twice fill the memory.
class ProtoSizes {
 public:
  /// For each name that is read.
  void countWord(const SoInput& in);
  /// For the name before each opening brace. Throws an Error if Coin must not make that node.
  void checkUse(SoInput& in, const SbName& className);

 private:
  std::vector<const SoProto*> unfinished_;  ///< The innermost last.
  std::unordered_map<const SoProto*, double> words_;
};

}  // namespace inventor_cuda
