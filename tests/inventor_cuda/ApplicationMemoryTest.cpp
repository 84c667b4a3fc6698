#include <GL/glew.h>

#include "interop/Buffer.h"
#include "interop/DeviceChoice.h"
#include "interop/Faults.h"
#include "tests/support/Buffers.h"
#include "tests/support/Canvas.h"
#include "tests/support/TestKernels.h"

using namespace test;
using enum SoCuda::SoCudaError;

namespace {

/// Device memory that no node owns.
struct OwnMemory {
  explicit OwnMemory(const std::vector<float>& values) : bytes(values.size() * sizeof(float)) {
    const inventor_cuda::Stream stream = inventor_cuda::defaultContext()->stream();
    data = static_cast<float*>(memory.reserve(stream.context(), bytes));
    stream.upload(data, values.data(), bytes);
    stream.synchronize();
  }

  inventor_cuda::Buffer memory;
  std::size_t bytes;
  float* data;
};

std::array<float, 4> boundContents(GLenum target) {
  std::array<float, 4> values{};
  glGetBufferSubData(target, 0, sizeof(values), values.data());
  return values;
}

void doubleInPlace(SoBufferObject& buffer) {
  const Handle transform = testKernel("transform");
  SoCudaApi::setParameters(transform.get(), &buffer, &buffer, Affine{2, 0}, 4);
  REQUIRE(SoCudaApi::launch(transform.get(), 4) == success);
}

}  // namespace

TEST_CASE("the application's device memory is used in place") {
  const OwnMemory own({1, 2, 3, 4});
  const Ref<SoCudaBufferObject> buffer(new SoCudaBufferObject);
  CHECK(costOf(&Counters::allocations, [&] {
          REQUIRE(buffer->wrap(own.data, own.bytes) == success);
          CHECK(buffer->getOutput().value_or(inventor_cuda::ConstArrayView{}).data == own.data);
        }) == 0);
  CHECK(valuesOf(*buffer) == Values{1, 2, 3, 4});
  REQUIRE(buffer->wrap(own.data + 1, 8) == success);
  CHECK(valuesOf(*buffer) == Values{2, 3});
  CHECK(buffer->clearInstance() == success);
  CHECK(buffer->getLocation() == nullptr);
  CHECK(buffer->setSize(16));
  checkRefused(SO_CUDA_INVALID_PARAMETER, "own memory", [&] { return buffer->wrap(buffer->getLocation(), 8); });
}

TEST_CASE("pitched memory is wrapped, and saved without its gaps") {
  const OwnMemory own({1, 2, -1, 3, 4, -1, 5, 6});
  const TestScene scene("DEF buffer SoCudaBufferObject { dimensions 2 3 1 }");
  auto& buffer = scene.get<SoCudaBufferObject>("buffer");
  checkRefused(SO_CUDA_INVALID_PARAMETER, "pitch, 4 bytes, is smaller than the row of 8",
               [&] { return buffer.wrap(own.data, own.bytes, 4); });
  checkRefused(SO_CUDA_INVALID_PARAMETER, "do not fit into the memory's 32",
               [&] { return buffer.wrap(own.data, own.bytes, 16); });
  REQUIRE(buffer.wrap(own.data, own.bytes, 12) == success);
  CHECK(buffer.getLocation() == own.data);
  CHECK(valuesOf(buffer) == Values{1, 2, 3, 4, 5, 6});
  CHECK(valuesOf(TestScene(scene.written()).get("buffer")) == Values{1, 2, 3, 4, 5, 6});
  const std::array<float, 2> row{7, 8};
  CHECK(buffer.copyFromHost(row.data(), sizeof(row), 2 * sizeof(row)));
  CHECK(valuesOf(buffer) == Values{1, 2, 3, 4, 7, 8});
  scene.set("buffer.dimensions", "1 2 1");
  CHECK(valuesOf(*Ref<SoCudaNode>(static_cast<SoCudaNode*>(buffer.copy()))) == Values{1, 3});
  CHECK(valuesOf(buffer) == Values{1, 3});
}

TEST_CASE("the count of wrapped points varies down to 0 and up again, and nothing is allocated") {
  constexpr int capacity = 300'000;
  const OwnMemory own(std::vector<float>(3 * capacity, 0.5F));
  const TestScene scene(unitView + unlit + R"(DrawStyle { pointSize 4 }
    SoCudaShape { vertices SoCudaMemset { value 0.5  input DEF points SoCudaBufferObject { components 3 } }  colors USE points })");
  auto& points = scene.get<SoCudaBufferObject>("points");
  REQUIRE(points.wrap(own.data, own.bytes) == success);
  Canvas canvas;
  canvas.draw(scene);
  scene.bounds();
  CHECK(costOf(&Counters::allocations, [&] {
          for (const int count : {10, 0, 1, 200'000, 7, capacity}) {
            CAPTURE(count);
            if (count % 2 == 0) {
              points.dimensions.setValue(count, 1, 1);
            } else {
              points.setSize(count * sizeof(SbVec3f));
            }
            CHECK(canvas.draw(scene).countOf(black) == 64 * 64 - (count > 0 ? 16 : 0));
            CHECK(scene.bounds().isEmpty() == (count == 0));
          }
        }) == 0);

  Messages messages;
  points.dimensions.setValue(capacity + 1, 1, 1);
  CHECK_FALSE(points.getOutput());
  CHECK_THAT(messages.takeOne(), mentions("dimensions: 300001 x 1 x 1 samples do not fit"));
}

TEST_CASE("the scene reads wrapped memory after the application's stream has written it") {
  const OwnMemory own({0, 0});
  const SoCudaStream stream(SoCudaContext::getDefault());
  const Ref<SoCudaBufferObject> buffer(new SoCudaBufferObject);
  REQUIRE(buffer->wrap(own.data, own.bytes, 0, stream) == success);
  const Handle late = testKernel("writeLate");
  SoCudaApi::setBlockShape(late.get(), 2);
  for (const float value : {3.0F, 4.0F}) {
    SoCudaApi::setParameters(late.get(), own.data, value);
    SoCudaApi::launch(late.get(), 1, 1, 1, stream);
    buffer->touch();
    CHECK(valuesOf(*buffer) == Values{value, value});
  }
}

TEST_CASE("a kernel writes the application's own OpenGL buffer, through a map or as an argument") {
  const Canvas canvas;
  GLuint id = 0;
  glGenBuffers(1, &id);
  glBindBuffer(GL_ARRAY_BUFFER, id);
  const std::array<float, 4> values{1, 2, 3, 4};
  glBufferData(GL_ARRAY_BUFFER, sizeof(values), values.data(), GL_DYNAMIC_DRAW);
  {
    const Ref<SoGLBufferObject> buffer(new SoGLBufferObject);
    REQUIRE(buffer->wrap(id) == success);
    CHECK(buffer->getId() == id);
    const auto view = makeBuffer("device", 0);
    const std::int64_t bytesToHost = costOf(&Counters::bytesToHost, [&] {
      doubleInPlace(*buffer);
      const SoCudaMapping mapping(buffer.get(), view.get(), SoBufferObject::READ_WRITE);
      doubleInPlace(*view);
      checkRefused(SO_CUDA_LOCKED, "unmap it first", [&] { return buffer->bind(); });
    });
    CHECK((bytesToHost == 0) == onGpu());
    CHECK(boundContents(GL_ARRAY_BUFFER) == std::array<float, 4>{4, 8, 12, 16});

    glBufferData(GL_ARRAY_BUFFER, 4, nullptr, GL_DYNAMIC_DRAW);
    checkRefused(SO_CUDA_INVALID_PARAMETER, "wrap it again", [&] { return buffer->memset("x"); });
    checkRefused(SO_CUDA_INVALID_PARAMETER, "names no buffer", [&] { return buffer->wrap(id + 100); });
  }
  CHECK(glIsBuffer(id));
  CHECK(SoCuda::getCounters().registrations == 0);
}

TEST_CASE("an OpenGL buffer with immutable storage is written too, and one that OpenGL has mapped is refused") {
  const Canvas canvas;
  GLuint id = 0;
  glGenBuffers(1, &id);
  glBindBuffer(GL_ARRAY_BUFFER, id);
  const std::array<float, 4> values{1, 2, 3, 4};
  glBufferStorage(GL_ARRAY_BUFFER, sizeof(values), values.data(), GL_MAP_READ_BIT);
  const Ref<SoGLBufferObject> buffer(new SoGLBufferObject);
  REQUIRE(buffer->wrap(id) == success);
  doubleInPlace(*buffer);
  CHECK(buffer->copyFromHost(values.data(), sizeof(float), 2 * sizeof(float)));
  CHECK(boundContents(GL_ARRAY_BUFFER) == std::array<float, 4>{2, 4, 1, 8});

  glMapBuffer(GL_ARRAY_BUFFER, GL_READ_ONLY);
  checkRefused(SO_CUDA_LOCKED, "glUnmapBuffer", [&] { return buffer->memset("x"); });
  glUnmapBuffer(GL_ARRAY_BUFFER);
  CHECK(glGetError() == GL_NO_ERROR);
}

TEST_CASE("an OpenGL buffer binds to its target, and keeps its name and what was written before") {
  const Canvas canvas;
  const Ref<SoGLBufferObject> buffer(new SoGLBufferObject(SoGLBufferObject::STATIC_READ));
  buffer->values.set("[ 1, 2, 3, 4 ]");
  buffer->setTarget(SoGLBufferObject::PIXEL_PACK_BUFFER);
  REQUIRE(buffer->bind() == success);
  CHECK(boundContents(GL_PIXEL_PACK_BUFFER) == std::array<float, 4>{1, 2, 3, 4});
  GLint usage = 0;
  glGetBufferParameteriv(GL_PIXEL_PACK_BUFFER, GL_BUFFER_USAGE, &usage);
  CHECK(usage == GL_STATIC_READ);
  const float nine = 9;
  glBufferSubData(GL_PIXEL_PACK_BUFFER, 0, sizeof(nine), &nine);
  CHECK(buffer->unbind() == success);
  GLint bound = -1;
  glGetIntegerv(GL_PIXEL_PACK_BUFFER_BINDING, &bound);
  CHECK(bound == 0);
  CHECK(valuesOf(*buffer) == Values{9, 2, 3, 4});
  checkRefused(SO_CUDA_INVALID_PARAMETER, "not bound", [&] { return buffer->unbind(); });

  const SbUniqueId version = buffer->getNodeId();
  CHECK(buffer->bind(SoBufferObject::READ_ONLY) + buffer->unbind() == success);
  CHECK(buffer->getNodeId() == version);
  checkRefused(SO_CUDA_OUT_OF_MEMORY, "out of memory", [&] { return buffer->setSize(std::size_t{1} << 50); });
  const float five = 5;
  CHECK(buffer->memsetAsync(&five, sizeof(five), 4, 1, SoCudaStream(buffer->getContext())) == success);
  CHECK(valuesOf(*buffer) == Values{9, 5, 3, 4});

  const unsigned id = buffer->getId();
  CHECK(buffer->setSize(1000));
  CHECK(buffer->getId() == id);
}

TEST_CASE("an OpenGL buffer shows another buffer to OpenGL") {
  const Canvas canvas;
  std::array<float, 4> values{1, 2, 3, 4};
  const Ref<SoCpuBufferObject> host(new SoCpuBufferObject(values.data(), sizeof(values)));
  const Ref<SoGLBufferObject> gl(new SoGLBufferObject);
  REQUIRE(host->map(gl.get(), SoBufferObject::READ_WRITE) == success);
  REQUIRE(gl->bind() == success);
  CHECK(boundContents(GL_ARRAY_BUFFER) == values);
  glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof(float), &values[3]);
  CHECK(gl->unbind() + host->unmap(gl.get()) == success);
  CHECK(values == std::array<float, 4>{4, 2, 3, 4});
  CHECK(gl->getSize() == 0);
}

TEST_CASE("an OpenGL buffer needs its OpenGL context, and outlives it") {
  auto first = std::make_unique<Canvas>();
  const auto buffer = textBuffer("gl", "abcd");
  auto doomed = textBuffer("gl", "efgh");
  {
    const Canvas second;
    checkRefused(SO_CUDA_INVALID_CONTEXT, "OpenGL context is not current", [&] { return buffer->memset("x"); });
    doomed.reset();
    const TestScene scene("");
    scene.root().addChild(buffer.get());
    Messages messages;
    const TestScene saved(scene.written());
    CHECK_THAT(messages.takeOne(), mentions("OpenGL context is not current"));
    CHECK_FALSE(dynamic_cast<SoCudaNode&>(*saved.root().getChild(0)).getOutput());
    CHECK_THAT(messages.takeOne(), mentions("could not be read when this scene was saved"));
  }
  first.reset();
  CHECK(SoCuda::getCounters().registrations == 0);
  CHECK(textOf(*buffer) == "abcd");
  checkRefused(SO_CUDA_INVALID_CONTEXT, "no OpenGL context",
               [&] { return static_cast<SoGLBufferObject&>(*buffer).getId(); });
}

TEST_CASE("an OpenGL buffer that cannot be shared goes through the host, with one notice", "[gpu][api-errors]") {
  const Canvas canvas;
  Messages messages;
  inventor_cuda::armedFault = GENERATE(inventor_cuda::Fault::REGISTER, inventor_cuda::Fault::MAP);
  const auto buffer = makeBuffer("gl", 16);
  const std::array<float, 4> values{1, 2, 3, 4};
  buffer->copyFromHost(values.data(), sizeof(values));
  doubleInPlace(*buffer);
  CHECK(valuesOf(*buffer) == Values{2, 4, 6, 8});
  CHECK_THAT(messages.takeOne(), mentions("__NV_PRIME_RENDER_OFFLOAD"));
}
