#pragma once

#include <initializer_list>
#include <string>

namespace inventor_cuda {

/// Linked shaders. The program's GL context must be current in every call.
class Program {
 public:
  /// The sources lack their version line. `outputs` are in the order of the colour attachments.
  Program(int version, const std::string& vertex, const std::string& fragment,
          std::initializer_list<const char*> outputs);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  unsigned name() const { return name_; }
  int placeOf(const char* uniform) const;

 private:
  unsigned name_;
};

/// A fragment shader that runs over a rectangle.
class PixelProgram : Program {
 public:
  PixelProgram(int version, const std::string& source, std::initializer_list<const char*> outputs)
      : Program(version, "void main() { gl_Position = gl_Vertex; }", source, outputs) {}

  struct Uniform {
    const char* name;
    int value;
  };

  /// Changes the viewport and the current program.
  void run(int x, int y, int width, int height, std::initializer_list<Uniform> uniforms) const;
};

}  // namespace inventor_cuda
