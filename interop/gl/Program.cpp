#include "interop/gl/Program.h"

#include "interop/gl/Gl.h"

#include <fmt/format.h>

#include <array>

namespace inventor_cuda {
namespace {

void attach(GLuint program, GLenum kind, int version, const std::string& source) {
  const std::string text = fmt::format("#version {}{}{}", version, version >= 150 ? " compatibility\n" : "\n", source);
  const char* const start = text.c_str();
  const GLuint shader = glCreateShader(kind);
  glShaderSource(shader, 1, &start, nullptr);
  glCompileShader(shader);
  glAttachShader(program, shader);
  glDeleteShader(shader);
}

}  // namespace

Program::Program(int version, const std::string& vertex, const std::string& fragment,
                 std::initializer_list<const char*> outputs)
    : name_(glCreateProgram()) {
  attach(name_, GL_VERTEX_SHADER, version, vertex);
  attach(name_, GL_FRAGMENT_SHADER, version, fragment);
  for (GLuint place = 0; const char* output : outputs) glBindFragDataLocation(name_, place++, output);
  glLinkProgram(name_);
  GLint isLinked = GL_FALSE;
  glGetProgramiv(name_, GL_LINK_STATUS, &isLinked);
  if (isLinked == GL_TRUE) return;
  std::array<char, 512> log{};
  glGetProgramInfoLog(name_, log.size(), nullptr, log.data());
  glDeleteProgram(name_);
  throw Error(fmt::format("{} refuses a shader: {}", glRendererName(), log.data()));
}

Program::~Program() { glDeleteProgram(name_); }

int Program::placeOf(const char* uniform) const { return glGetUniformLocation(name_, uniform); }

void PixelProgram::run(int x, int y, int width, int height, std::initializer_list<Uniform> uniforms) const {
  glUseProgram(name());
  for (const Uniform& uniform : uniforms) glUniform1i(placeOf(uniform.name), uniform.value);
  glViewport(x, y, width, height);
  // One triangle, because the samples of a pixel on a diagonal would be shaded twice.
  glBegin(GL_TRIANGLES);
  glVertex2f(-1, -1);
  glVertex2f(3, -1);
  glVertex2f(-1, 3);
  glEnd();
}

}  // namespace inventor_cuda
