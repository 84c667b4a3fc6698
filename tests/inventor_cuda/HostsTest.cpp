// Inside programs that we did not write.
#include "interop/gl/Gl.h"
#include <GL/glew.h>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <Inventor/elements/SoGLCacheContextElement.h>
#include <Inventor/misc/SoContextHandler.h>

#include <algorithm>
#include <filesystem>

#include "tests/support/Buffers.h"
#include "tests/support/Screen.h"

using namespace test;
namespace fs = std::filesystem;

namespace {

const std::string everyShape = R"iv(#Inventor V2.1 ascii
  PerspectiveCamera { position 0 0 60  nearDistance 20  farDistance 100 } DirectionalLight { }
  DEF ball SoCudaCalculator { dimensions 16 16 16  expression "8 - hypot(hypot(x - 7.5, y - 7.5), z - 7.5) + u" }
  DEF colors SoCudaColorMap { map VIRIDIS  range 0 8 }
  Translation { translation -27 2 0 } SoCudaVolume { input USE ball  colorMap USE colors }
  Translation { translation 18 0 0 } SoCudaIsosurface { input USE ball  level 2 }
  Translation { translation 18 0 0 } SoCudaSlice { input USE ball  colorMap USE colors }
  Translation { translation 0 -18 0 } SoCudaHeightField { input DEF flat SoCudaReduce { input USE ball  axis Z  operation MAX } }
  Translation { translation -18 0 0 } DrawStyle { pointSize 2 }
  SoCudaPointCloud { vertices SoCudaCalculator { dimensions 8 8 1  expression [ "2 * x", "2 * y", "0" ] } }
  Translation { translation -10 8 0 } SoCudaTexture2 { input USE flat  colorMap USE colors }
  Cube { width 12  depth 1  height = SoCudaStatistics { input USE flat } . max })iv";

fs::path built(const std::string& path) {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / path;
}

std::string deviceSetting() { return onGpu() ? "INVENTOR_CUDA_DEVICE=cuda" : "INVENTOR_CUDA_DEVICE=cpu"; }

Picture drawnByPlainCoin(const std::string& scene, Command settings, std::string& messages) {
  const TempFolder folder;
  const char* const path = std::getenv("LD_LIBRARY_PATH");
  settings.insert(settings.begin(),
                  {"env", deviceSetting(), "LD_LIBRARY_PATH=" + built("lib:").string() + (path ? path : "")});
  settings.insert(settings.end(), {built("bin/plain_coin"), folder.write("scene.iv", scene)});
  const Outcome outcome = Process(settings).wait();
  messages = outcome.err;
  CAPTURE(messages);
  REQUIRE(outcome.status == 0);
  return {200, 150, {outcome.out.end() - 200 * 150 * 3, outcome.out.end()}};
}

const Command inTiles{"COIN_OFFSCREENRENDERER_TILEWIDTH=64", "COIN_OFFSCREENRENDERER_TILEHEIGHT=64"};

/// A context on the display of the current one, which it replaces. Nobody tells Coin of its end.
class HostContext {
 public:
  explicit HostContext(EGLContext sharesWith = EGL_NO_CONTEXT,
                       EGLint profile = EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT) {
    const std::array<EGLint, 7> wanted{
        EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_CONTEXT_OPENGL_PROFILE_MASK, profile, EGL_NONE};
    context_ = eglCreateContext(display_, EGL_NO_CONFIG_KHR, sharesWith, wanted.data());
    makeCurrent();
    target_ = std::make_unique<viewer::Framebuffer>(SbVec2s(200, 150), 1);
  }
  HostContext(const HostContext&) = delete;
  HostContext& operator=(const HostContext&) = delete;
  ~HostContext() {
    makeCurrent();
    target_.reset();
    eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display_, context_);
  }

  EGLContext handle() const { return context_; }
  void makeCurrent() const { eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_); }

  Picture draw(const TestScene& scene, std::uint32_t cacheContext) {
    makeCurrent();
    target_->bind();
    glEnable(GL_DEPTH_TEST);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    action_.setCacheContext(cacheContext);
    action_.setTransparencyType(SoGLRenderAction::SORTED_OBJECT_BLEND);
    action_.apply(&scene.root());
    return {200, 150, target_->readRgb()};
  }

 private:
  EGLDisplay display_ = eglGetCurrentDisplay();
  EGLContext context_;
  SoGLRenderAction action_{SbViewportRegion(200, 150)};
  std::unique_ptr<viewer::Framebuffer> target_;
};

Picture expectedOf(const TestScene& scene) { return Canvas(200, 150).draw(scene); }

void checkAloneOnDevice(const std::string& testCase, Command settings = {}) {
  settings.push_back(deviceSetting());
  checkAlone(testCase, settings);
}

}  // namespace

TEST_CASE("a program that knows only Coin loads each class by its link") {
  for (const SoCuda::ClassInfo& info : SoCuda::getClasses())
    CHECK(fs::equivalent(built("lib/lib" + std::string(info.type.getName().getString()) + ".so"),
                         built("lib/libInventorCuda.so")));
}

TEST_CASE("a program that knows only Coin draws our shapes off screen, whole or in tiles") {
  std::string messages;
  const Picture whole = drawnByPlainCoin(everyShape, {}, messages);
  CHECK_THAT(messages, !mentions("error"));
  CHECK(whole.countOf(black) < 200 * 120);
  CHECK(whole.differencesFrom(expectedOf(TestScene(everyShape)), 3) < 30);
  CHECK(drawnByPlainCoin(everyShape, inTiles, messages).differencesFrom(whole, 12) < 60);
  CHECK_THAT(messages, !mentions("error"));
}

TEST_CASE("a legend is left out of tiles, which would each have one") {
  const std::string scene = "#Inventor V2.1 ascii\nOrthographicCamera { } SoCudaColorMap { range 0 1  legend \"a\" }";
  std::string messages;
  CHECK(drawnByPlainCoin(scene, {}, messages).countOf(black) < 200 * 149);
  CHECK(drawnByPlainCoin(scene, inTiles, messages).countOf(black) == 200 * 150);
  CHECK_THAT(messages, mentions("tiles"));
}

TEST_CASE("two views in contexts that share their objects and a cache context") {
  const TestScene scene(everyShape);
  const Picture before = expectedOf(scene);
  scene.set("ball.u", "-1");
  const Picture after = expectedOf(scene);
  REQUIRE(after.differencesFrom(before) > 500);
  scene.set("ball.u", "0");

  const Counters start = SoCuda::getCounters();
  const viewer::HeadlessContext display;
  auto first = std::make_unique<HostContext>();
  HostContext second(first->handle());
  const std::uint32_t cacheContext = SoGLCacheContextElement::getUniqueCacheContext();
  CHECK(first->draw(scene, cacheContext).differencesFrom(before) == 0);
  CHECK(costOf(&Counters::allocations, [&] { CHECK(second.draw(scene, cacheContext).differencesFrom(before) == 0); }) ==
        0);
  scene.set("ball.u", "-1");
  CHECK(second.draw(scene, cacheContext).differencesFrom(after) == 0);
  CHECK(first->draw(scene, cacheContext).differencesFrom(after) == 0);
  first.reset();
  scene.set("ball.u", "0");
  CHECK(second.draw(scene, cacheContext).differencesFrom(before) == 0);
  SoContextHandler::destructingContext(cacheContext);
  CHECK(SoCuda::getCounters().registrations == start.registrations);
  CHECK((SoCuda::getCounters().stagedHandOvers == start.stagedHandOvers) == onGpu());
}

TEST_CASE("a host ends cleanly though it never tells Coin that a context has gone") {
  // What such a context held can never be freed.
  checkAloneOnDevice("a silent host", {"INVENTOR_CUDA_TEST_LEAK_CHECK=no"});
}

TEST_CASE("a silent host", "[.][alone]") {
  SoCuda::init();
  const TestScene scene(everyShape);
  for (int round = 0; round < 3; ++round) {
    scene.set("ball.u", std::to_string(-round));
    const Picture expected = expectedOf(scene);
    const viewer::HeadlessContext display;
    HostContext context;
    CHECK(context.draw(scene, SoGLCacheContextElement::getUniqueCacheContext()).differencesFrom(expected) == 0);
  }
}

TEST_CASE("a core profile gets a message") { checkAloneOnDevice("a host with the core profile"); }

TEST_CASE("a host with the core profile", "[.][alone]") {
  SoCuda::init();
  const TestScene scene(everyShape);
  const viewer::HeadlessContext display;
  HostContext core(EGL_NO_CONTEXT, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT);
  Messages messages;
  core.draw(scene, 1);
  const std::vector<std::string> all = messages.takeAll();
  CHECK(std::ranges::any_of(
      all, [](const std::string& text) { return text.find("has the core profile") != std::string::npos; }));
}

// Only Mesa can be made to play an old driver. Any other draws as it always does.
TEST_CASE("OpenGL 3.1 is enough if it has the compatibility extension, and gets a message if not") {
  const std::string lacking = GENERATE("-GL_ARB_ES2_compatibility", "-GL_ARB_compatibility");
  checkAloneOnDevice("a host with OpenGL 3.1",
                     {"MESA_GL_VERSION_OVERRIDE=3.1COMPAT", "MESA_EXTENSION_OVERRIDE=" + lacking});
}

TEST_CASE("a host with OpenGL 3.1", "[.][alone]") {
  SoCuda::init();
  const TestScene scene(unitView + R"(
    SoCudaVolume { input SoCudaMemset { dimensions 2 2 2 }  lighting FALSE
                   colorMap SoCudaColorMap { colors [ 1 0 0, 1 0 0 ]  opacity 1  range 0 1 } }
    Translation { translation 0.5 0 5 })" +
                        unlit + unitSquare);
  Canvas canvas;
  if (!GLEW_ARB_compatibility) {
    Messages messages;
    canvas.draw(scene);
    CHECK_THAT(messages.takeOne(), mentions("has the core profile"));
    return;
  }
  const Picture picture = canvas.draw(scene);
  CHECK(picture.at(0.25, 0.5) == red);
  CHECK(picture.at(0.75, 0.5) == white);
}

TEST_CASE("a host's settings for pixels and indices change no picture, and stay as they were") {
  const TestScene scene(everyShape + R"( Texture2 { } Material { transparency 0.5 } DrawStyle { pointSize 20 }
    SoCudaShape { vertices SoCudaMemset { value [ 0, 0, 9 ] }  colors SoCudaMemset { value [ 1, 0, 0 ] } })");
  const Picture expected = expectedOf(scene);
  Canvas canvas(200, 150);
  const std::array<std::pair<GLenum, int>, 6> settings{{{GL_PACK_SWAP_BYTES, 1},
                                                        {GL_UNPACK_SWAP_BYTES, 1},
                                                        {GL_UNPACK_ALIGNMENT, 8},
                                                        {GL_UNPACK_ROW_LENGTH, 3},
                                                        {GL_UNPACK_SKIP_PIXELS, 1},
                                                        {GL_UNPACK_SKIP_ROWS, 2}}};
  for (const auto& [name, value] : settings) glPixelStorei(name, value);
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
  glPrimitiveRestartIndex(77777);
  glEnable(GL_PRIMITIVE_RESTART);

  CHECK(canvas.draw(scene).differencesFrom(expected) == 0);
  using inventor_cuda::glInteger;
  for (const auto& [name, value] : settings) CHECK(glInteger(name) == value);
  CHECK(glInteger(GL_PIXEL_UNPACK_BUFFER_BINDING) == static_cast<GLint>(buffer));
  CHECK(glInteger(GL_PRIMITIVE_RESTART_INDEX) == 77777);
  CHECK(glIsEnabled(GL_PRIMITIVE_RESTART));
}

TEST_CASE("nor do its sampler objects, or its scales for pixels that are sent") {
  // Without the texture, which follows the host's sampler as a stock one does.
  const TestScene scene(everyShape.substr(0, everyShape.find("Translation { translation -10 8 0 }")));
  const Picture expected = expectedOf(scene);
  Canvas canvas(200, 150);
  GLuint sampler = 0;
  glGenSamplers(1, &sampler);
  const bool hasSamplers = GENERATE(true, false);
  for (const GLuint unit : {0, 1}) glBindSampler(unit, hasSamplers ? sampler : 0);
  glPixelTransferi(GL_ALPHA_SCALE, hasSamplers ? 1 : 0);

  CHECK(canvas.draw(scene).differencesFrom(expected) == 0);
  CHECK(inventor_cuda::glInteger(GL_SAMPLER_BINDING) == static_cast<GLint>(hasSamplers ? sampler : 0));
  CHECK(inventor_cuda::glInteger(GL_ALPHA_SCALE) == (hasSamplers ? 1 : 0));
}

TEST_CASE("a new context is not taken for one that has gone, though it may have the same handle") {
  checkAloneOnDevice("a silent host with buffers");
}

TEST_CASE("a silent host with buffers", "[.][alone]") {
  SoCuda::init();
  const viewer::HeadlessContext display;
  std::vector<Ref<SoGLBufferObject>> earlier;
  for (int round = 0; round < 40; ++round) {
    display.makeCurrent();
    const HostContext context;
    GLuint own = 0;
    glGenBuffers(1, &own);
    glBindBuffer(GL_ARRAY_BUFFER, own);
    glBufferData(GL_ARRAY_BUFFER, 4, "mine", GL_STATIC_DRAW);
    for (const auto& old : earlier)
      checkRefused(SoCuda::SO_CUDA_INVALID_CONTEXT, "not current", [&] { return old->memset("x"); });

    // The next context gives the host's buffer the same name.
    REQUIRE(earlier.emplace_back(new SoGLBufferObject)->wrap(own) == success);
  }
}

#ifdef HAS_SOQT
TEST_CASE("two SoQt viewers follow a slider", "[fft]") {
  const Screen screen;
  Process program(screen.command({"env", "-u", "COIN_EGL", deviceSetting(), built("bin/soqt_views")}));
  const std::string window = screen.findWindow("^Two views");
  const auto middles = [&] {
    const Picture all = screen.capture(window);
    return std::array{all.at(0.25, 0.55), all.at(0.75, 0.55)};
  };
  std::array<Rgb, 2> first{};
  REQUIRE(eventually([&] {
    return (first = middles())[0] != black && first[1] != black && screen.capture(window).at(0.05, 0.9) == black;
  }));
  screen.xdotool({"mousemove", "--window", window, "700", "422", "click", "1"});
  CHECK(eventually([&] { return middles()[0] != first[0] && middles()[1] != first[1]; }));
  screen.xdotool({"windowfocus", window, "key", "ctrl+q"});
  const Outcome outcome = program.wait();
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, !mentions("Coin"));
}
#endif
