#pragma once

#include "inventor_cuda/scenes/GraphFold.h"

class SoBase;

namespace inventor_cuda {

/// Keeps a file's named objects alive while the file is read. Coin would let a USE find an object that it has deleted,
/// and would delete a long chain by recursion.
class NamedObjects {
 public:
  NamedObjects() = default;
  NamedObjects(const NamedObjects&) = delete;
  NamedObjects& operator=(const NamedObjects&) = delete;
  ~NamedObjects();

  void keep(SoBase* object);

 private:
  GraphFold::Objects kept_;
};

}  // namespace inventor_cuda
