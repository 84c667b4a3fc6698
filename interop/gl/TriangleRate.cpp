#include "interop/gl/TriangleRate.h"

#include "interop/gl/Bindings.h"

#include <chrono>
#include <cmath>
#include <map>
#include <vector>

#include "interop/gl/SharedObjects.h"

namespace inventor_cuda {
namespace {

double timeTriangles() {
  constexpr int side = 128;
  std::vector<float> vertices;
  std::vector<GLushort> indices;
  for (int vertex = 0; vertex < side * side; ++vertex) {
    const auto [y, x] = std::div(vertex, side);
    vertices.insert(vertices.end(),
                    {2.0F * static_cast<float>(x) / side - 1, 2.0F * static_cast<float>(y) / side - 1, 0});
    if (x == 0 || y == 0) continue;
    for (const int back : {0, 1, side + 1, 0, side + 1, side}) indices.push_back(vertex - back);
  }
  std::array<SharedBuffer, 2> buffers;
  buffers[0].resize(vertices.size() * sizeof(float));
  buffers[0].fillFrom(vertices.data());
  buffers[1].resize(indices.size() * sizeof(GLushort));
  buffers[1].fillFrom(indices.data());

  SharedTexture picture;
  picture.resize(side, side);
  const ScratchFramebuffer target;
  glFramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, picture.name(), 0);
  const FlatDrawing flat(GL_TRANSFORM_BIT | GL_CURRENT_BIT);
  glEnable(GL_LIGHTING);
  glDisable(GL_SCISSOR_TEST);
  glViewport(0, 0, side, side);
  for (const GLenum mode : {GL_PROJECTION, GL_MODELVIEW}) {
    glMatrixMode(mode);
    glPushMatrix();
    glLoadIdentity();
  }
  glPushClientAttrib(GL_CLIENT_VERTEX_ARRAY_BIT);
  glBindBuffer(GL_ARRAY_BUFFER, buffers[0].name());
  glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[1].name());
  glEnableClientState(GL_VERTEX_ARRAY);
  glEnableClientState(GL_NORMAL_ARRAY);
  glVertexPointer(3, GL_FLOAT, 0, nullptr);
  glNormalPointer(GL_FLOAT, 0, nullptr);
  const auto millisecondsOf = [&](int times) {
    const auto start = std::chrono::steady_clock::now();
    glDrawElementsInstanced(GL_TRIANGLES, static_cast<GLsizei>(indices.size()), GL_UNSIGNED_SHORT, nullptr, times);
    glFinish();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  };
  // The first draw also waits for earlier OpenGL work, so its time is not used.
  millisecondsOf(1);
  int times = 1;
  while (times < 1024 && millisecondsOf(times) < 0.5) times *= 4;
  const double milliseconds = std::min(millisecondsOf(times), millisecondsOf(times));
  glPopClientAttrib();
  for (const GLenum mode : {GL_PROJECTION, GL_MODELVIEW}) {
    glMatrixMode(mode);
    glPopMatrix();
  }
  return 3e6 * milliseconds / times / static_cast<double>(indices.size());
}

}  // namespace

double millisecondsPerMillionTriangles() {
  // A fixed value, because a measured one would vary from run to run with the load on the CPU.
  if (isSoftwareGl()) return 256;
  static std::map<std::string, double> known;
  double& own = known[glRendererName()];
  if (own == 0) own = std::exp2(std::round(std::log2(timeTriangles())));
  return own;
}

}  // namespace inventor_cuda
