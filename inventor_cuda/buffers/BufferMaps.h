#pragma once

#include "inventor_cuda/buffers/BufferContents.h"

namespace inventor_cuda {

/// SoBufferObject::lockBuffer() and unlockBuffer(), which throw.
void lockContents(const std::shared_ptr<BufferContents>& buffer);
void unlockContents(const std::shared_ptr<BufferContents>& buffer, Access access);

}  // namespace inventor_cuda
