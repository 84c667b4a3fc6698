#include "interop/gl/ContextMark.h"

#include "interop/gl/Gl.h"

#include <fmt/format.h>

#include <array>
#include <atomic>

namespace inventor_cuda {

ContextMark::ContextMark() : handle_(currentGlContext()) {
  if (!handle_) throw Error("no OpenGL context is current in this thread", ErrorCode::INVALID_CONTEXT);
  requireUsableGl();
  static std::atomic<std::int64_t> count = 0;
  text_ = fmt::format("// InventorCuda's mark {}", ++count);
  shader_ = glCreateShader(GL_VERTEX_SHADER);
  const char* const start = text_.c_str();
  glShaderSource(shader_, 1, &start, nullptr);
}

ContextMark::~ContextMark() {
  if (isCurrent()) glDeleteShader(shader_);
}

bool ContextMark::isCurrent() const {
  if (currentGlContext() != handle_ || glIsShader(shader_) == GL_FALSE) return false;
  std::array<char, 64> found{};
  glGetShaderSource(shader_, found.size(), nullptr, found.data());
  return text_ == found.data();
}

}  // namespace inventor_cuda
