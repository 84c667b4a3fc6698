#pragma once

#include <initializer_list>
#include <string>

namespace inventor_cuda {

/// A fragment shader that runs over a rectangle. Its GL context must be current in every call.
class PixelProgram {
 public:
  /// `source` lacks its version line. `outputs` are in the order of the colour attachments.
  PixelProgram(int version, const std::string& source, std::initializer_list<const char*> outputs);
  PixelProgram(const PixelProgram&) = delete;
  PixelProgram& operator=(const PixelProgram&) = delete;
  ~PixelProgram();

  struct Uniform {
    const char* name;
    int value;
  };

  /// Changes the viewport and the current program.
  void run(int x, int y, int width, int height, std::initializer_list<Uniform> uniforms) const;

 private:
  unsigned name_;
};

}  // namespace inventor_cuda
