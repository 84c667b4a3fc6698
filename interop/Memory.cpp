#include "interop/Memory.h"

#include <exception>

namespace inventor_cuda {

Window& Window::operator=(Window&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(onClose_, other.onClose_);
  std::swap(staging_, other.staging_);
  return *this;
}

Window::~Window() {
  try {
    close();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): another failure is on its way out already.
  }
}

void Window::close() {
  data_ = nullptr;
  if (onClose_) std::exchange(onClose_, nullptr)();
}

Window Memory::stage(Stream stream, std::size_t bytes, Access access, const Copy& copyIn, Copy copyOut) {
  Buffer staging;
  void* const data = staging.reserve(stream.context(), bytes);
  if (access != Access::WRITE) copyIn(data);
  const auto close = [data, access, copyOut = std::move(copyOut)] {
    if (access != Access::READ) copyOut(data);
  };
  return {data, close, std::move(staging)};
}

}  // namespace inventor_cuda
