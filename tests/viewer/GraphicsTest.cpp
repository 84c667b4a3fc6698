#include <GL/glew.h>

#include <Inventor/nodes/SoCamera.h>
#include <inventor_cuda/toolkit/rendering/Cameras.h>
#include <inventor_cuda/toolkit/rendering/HeadlessContext.h>
#include <inventor_cuda/toolkit/rendering/Renderer.h>

#include <climits>

#include "Toolkit.h"
#include "tests/support/Catch.h"
#include "tests/support/TestScene.h"

using namespace test;

TEST_CASE("EGL's devices are matched by their CUDA index, in whatever order they come") {
  std::vector cudaIndices{-1, 0, 1, 2};
  const int wanted = GENERATE(-1, 0, 2);
  do {
    std::vector<int> tried;
    for (const std::size_t device : viewer::rankEglDevices(cudaIndices, wanted)) tried.push_back(cudaIndices[device]);
    CHECK(tried == (wanted == 2 ? std::vector{2, 0, 1, -1} : std::vector{0, 1, 2, -1}));
  } while (std::ranges::next_permutation(cudaIndices).found);
}

TEST_CASE("a picture that OpenGL has no room for leaves no object and no error behind") {
  const viewer::HeadlessContext context;
  GLint longest = 0;
  glGetIntegerv(GL_MAX_RENDERBUFFER_SIZE, &longest);
  // Where no side can be too long, one of less than nothing is refused in the same way.
  const SbVec2s size(longest < SHRT_MAX ? SHRT_MAX : -1, 1);
  CHECK_THROWS_WITH(viewer::Framebuffer(size, 1), mentions("at most " + std::to_string(longest)));
  CHECK(glGetError() == GL_NO_ERROR);
  for (GLuint name = 1; name <= 3; ++name) {
    CHECK_FALSE(glIsFramebuffer(name));
    CHECK_FALSE(glIsRenderbuffer(name));
  }
}

TEST_CASE("what is at the focal distance follows the pointer") {
  const TestScene scene(std::string("DEF camera ") + GENERATE("Perspective", "Orthographic") +
                        "Camera { position 0 0 10  focalDistance 10  farDistance 100 }");
  auto& camera = scene.get<SoCamera>("camera");
  const auto seenAt = [&](const SbVec3f& point) {
    SbVec3f screen;
    camera.getViewVolume(1).projectToScreen(point, screen);
    return SbVec2f(screen[0] - 0.5F, screen[1] - 0.5F);
  };
  constexpr float squaredTolerance = 1e-9F;

  SECTION("a pan moves it by the drag") {
    viewer::pan(camera, {0.25F, -0.1F});
    CHECK(seenAt({0, 0, 0}).equals({0.25F, -0.1F}, squaredTolerance));
  }
  SECTION("a zoom scales it about the middle") {
    const SbVec2f before = seenAt({0.3F, 0.1F, 0});
    viewer::zoom(camera, 2);
    CHECK(seenAt({0.3F, 0.1F, 0}).equals(before * 2, squaredTolerance));
  }
  SECTION("an orbit keeps the middle, and turns the near side with the drag") {
    viewer::orbit(camera, {0.1F, 0.1F}, viewer::verticalOf(camera));
    CHECK(seenAt({0, 1, 0})[0] == Approx(0).margin(1e-5));
    CHECK(seenAt({0, 0, 0}).equals({0, 0}, squaredTolerance));
    CHECK(seenAt({0, 0, 1})[0] > 0.01F);
    CHECK(seenAt({0, 0, 1})[1] > 0.01F);
  }
}
