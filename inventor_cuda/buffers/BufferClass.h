#pragma once

#include <inventor_cuda/SceneFileIo.h>

/// Replaces SO_CUDA_NODE_SOURCE in a buffer class. Such a class has Coin's abstract header, because the static
/// createInstance() of the ordinary header would hide SoBufferObject's.
#define SO_BUFFER_SOURCE(Class)  \
  SO_NODE_ABSTRACT_SOURCE(Class) \
  SO_CUDA_INIT_CLASS_SOURCE(Class, SoBufferObject, SO_BUFFER_INIT_CLASS)

#define SO_BUFFER_INIT_CLASS(Class, Parent, parentName) \
  PRIVATE_COMMON_INIT_CODE(Class, #Class, +[]() -> void* { return new Class; }, Parent)
