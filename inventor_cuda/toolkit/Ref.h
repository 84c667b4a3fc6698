#pragma once

#include <memory>

namespace inventor_cuda::toolkit {

struct Unref {
  template <class Object>
  void operator()(Object* object) const {
    object->unref();
  }
};

/// Holds one reference to a node or an engine.
template <class Object>
class Ref : public std::unique_ptr<Object, Unref> {
 public:
  Ref() = default;
  explicit Ref(Object* object) : std::unique_ptr<Object, Unref>(object) {
    if (object) object->ref();
  }
};

}  // namespace inventor_cuda::toolkit
