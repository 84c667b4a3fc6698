#include "interop/DeviceChoice.h"
#include "interop/HostContext.h"
#include "tests/support/Buffers.h"
#include "tests/support/Canvas.h"

using namespace test;
using enum SoCuda::SoCudaError;

namespace {

const std::vector<std::string> kinds{"device", "host", "pinned", "gl"};

}  // namespace

TEST_CASE("memcpy goes between all kinds of buffer, in one context or two, and never resizes") {
  const Canvas canvas;
  const std::string from = GENERATE(from_range(kinds));
  const std::string to = GENERATE(from_range(kinds));
  const Ref<SoCudaContext> other = GENERATE(false, true) ? makeContext() : Ref<SoCudaContext>();
  CAPTURE(from, to, other);
  const auto source = textBuffer(from, "abcdef", other.get());
  const auto target = textBuffer(to, "........");
  CHECK(target->memcpy(source.get()) == success);
  CHECK(textOf(*target) == "abcdef..");
  CHECK(target->memcpy(source.get(), 6, 4) == success);
  CHECK(target->memcpy(source.get(), 1, 3, 2) == success);
  CHECK(textOf(*target) == "adedefef");
  checkRefused(SO_CUDA_INVALID_PARAMETER, "6 bytes at offset 3 do not fit into the buffer's 8",
               [&] { return target->memcpy(source.get(), 3); });
  CHECK(textOf(*target) == "adedefef");
}

TEST_CASE("a copy within one buffer may overlap") {
  const Canvas canvas;
  const auto buffer = textBuffer(GENERATE(from_range(kinds)), "abcdefgh");
  CHECK(buffer->memcpy(buffer.get(), 2, 0, 6) == success);
  CHECK(textOf(*buffer) == "ababcdef");
  CHECK(buffer->memcpy(buffer.get(), 0, 1) == success);
  CHECK(textOf(*buffer) == "babcdeff");
}

TEST_CASE("memset repeats a value, and leaves the rest") {
  const Canvas canvas;
  const auto buffer = textBuffer(GENERATE(from_range(kinds)), "...........");
  CHECK(buffer->memset("x") == success);
  CHECK(buffer->memset("ab", 2, 2, 2) == success);
  CHECK(buffer->memset("123", 3, 7) == success);
  CHECK(textOf(*buffer) == "xxababx123x");
  CHECK(buffer->memset2DAsync("-+", 2, 0, 4, 1, 3) == success);
  CHECK(textOf(*buffer) == "-+ab-+x1-+x");
}

TEST_CASE("8, 16 and 32-bit fills run on a given stream, linear and pitched") {
  const std::string value = GENERATE("a", "ab", "abcd");
  const Ref<SoCudaBufferObject> buffer(new SoCudaBufferObject);
  buffer->type = value.size() == 1 ? SoCudaNode::UINT8 : value.size() == 2 ? SoCudaNode::UINT16 : SoCudaNode::UINT32;
  REQUIRE(buffer->setPitchedSize(601, 3) == success);
  const std::size_t pitch = buffer->getPitch();
  CHECK(pitch == (601 * value.size() + 511) / 512 * 512);
  CHECK(buffer->getSize() == 3 * pitch);

  const SoCudaStream stream(buffer->getContext());
  CHECK(buffer->memsetAsync("....", value.size(), 0, SO_BUFFER_SIZE_ALL, stream) == success);
  CHECK(buffer->memset2DAsync(value.data(), value.size(), 0, pitch, 601, 3, stream) == success);
  std::string row;
  for (int x = 0; x < 601; ++x) row += value;
  const std::string padded = row + std::string(pitch - row.size(), '.');
  CHECK(textOf(*buffer) == padded + padded + padded);

  const std::vector<unsigned char> array = bytesOf(*buffer);
  CHECK(layoutOf(*buffer).dimensions == Dimensions{601, 3, 1});
  CHECK(std::string(array.begin(), array.end()) == row + row + row);
}

TEST_CASE("asynchronous copies are complete for whoever reads next") {
  const auto host = textBuffer(GENERATE("host", "pinned"), "abcdefghi");
  const auto device = textBuffer("device", "..........");
  const auto back = textBuffer("pinned", "??????????");
  const SoCudaStream stream(device->getContext());
  CHECK(device->memcpy2DAsync(host.get(), 1, 4, 0, 3, 2, 2, stream) == success);
  CHECK(device->memcpyAsync(host.get(), 9, 8, 1, stream) == success);
  CHECK(back->memcpyAsync(device.get(), 0, 0, SO_BUFFER_SIZE_ALL, stream) == success);
  CHECK(textOf(*back) == ".ab..de..i");
}

TEST_CASE("a bad fill or copy gives its error and leaves the data as it was") {
  const auto buffer = textBuffer(GENERATE("device", "host"), "abcdefgh");
  const auto other = textBuffer("device", "12345678");
  const auto refused = [](const char* cause, const auto& call) {
    checkRefused(SO_CUDA_INVALID_PARAMETER, cause, call);
  };
  refused("4 bytes at offset 6", [&] { return buffer->memset("xx", 2, 6, 2); });
  refused("at offset 9", [&] { return buffer->memset("x", 1, 9); });
  refused("do not fit", [&] { return buffer->memset("xxxx", 4, 0, SIZE_MAX / 2); });
  refused("offset, 2 bytes, is misaligned", [&] { return buffer->memset("xxxx", 4, 2, 1); });
  refused("pitch, 3 bytes, is misaligned", [&] { return buffer->memset2DAsync("xx", 2, 0, 3, 1, 2); });
  refused("pitch, 2 bytes, is smaller than the row of 3", [&] { return buffer->memset2DAsync("x", 1, 0, 2, 3, 2); });
  refused("3 rows, 4 bytes apart, of 1 bytes", [&] { return buffer->memset2DAsync("x", 1, 0, 4, 1, 3); });
  refused("do not fit", [&] { return buffer->memset2DAsync("x", 1, 0, SIZE_MAX / 2 + 1, 1, 3); });
  refused("not 65", [&] { return buffer->memset("x", 65); });
  refused("the value is null", [&] { return buffer->memset(nullptr); });
  refused("the source is null", [&] { return buffer->memcpy(nullptr); });
  refused("2 bytes at offset 7", [&] { return buffer->memcpy(other.get(), 0, 7, 2); });
  refused("smaller than the row", [&] { return buffer->memcpy2DAsync(other.get(), 0, 4, 0, 1, 2, 2); });
  checkRefused(SO_CUDA_OUT_OF_MEMORY, "out of memory", [&] { return buffer->setSize(std::size_t{1} << 50); });
  checkRefused(SO_CUDA_OUT_OF_MEMORY, "out of memory", [&] { return buffer->setSize(SIZE_MAX); });
  CHECK(textOf(*buffer) == "abcdefgh");

  const SoCudaStream foreign(makeContext().get());
  checkRefused(SO_CUDA_INVALID_CONTEXT, "different contexts",
               [&] { return other->memsetAsync("x", 1, 0, 1, foreign); });
  checkRefused(SO_CUDA_INVALID_CONTEXT, "different contexts",
               [&] { return other->memcpyAsync(buffer.get(), 0, 0, 1, foreign); });
  CHECK(textOf(*other) == "12345678");
}

TEST_CASE("any kind of buffer is an input, and its methods, maps and locks redraw") {
  Canvas canvas;
  const auto color = makeBuffer(GENERATE(from_range(kinds)), 3);
  color->type = SoCudaNode::UINT8;
  color->components = 3;
  const TestScene scene(unitView + unlit + "DEF texture SoCudaTexture2 { }" + unitSquare);
  scene.set("texture.input", color.get());
  const auto shown = [&] { return canvas.draw(scene).at(0.5, 0.5); };
  CHECK(shown() == black);

  color->memset("\xff");
  CHECK(shown() == white);
  color->memcpy(textBuffer("host", {'\xff', 0, 0}).get());
  CHECK(shown() == red);
  const auto view = makeBuffer("device", 0);
  {
    const SoCudaMapping mapping(color.get(), view.get(), SoBufferObject::SET);
    view->copyFromHost("\0\xff", 3);
  }
  CHECK(shown() == green);
  {
    const SoCudaBufferLock lock(color.get());
    const bool isOnHost = color->isOfType(SoCpuBufferObject::getClassTypeId());
    const inventor_cuda::Stream stream =
        (isOnHost ? inventor_cuda::hostContext() : inventor_cuda::defaultContext())->stream();
    stream.upload(lock.getPointer(), "\0\0\xff", 3);
  }
  CHECK(shown() == blue);
}

TEST_CASE("setSize keeps dimensions that still describe the buffer, and any number of bytes is saved") {
  const TestScene scene(std::string("DEF buffer ") +
                        GENERATE("SoCudaBufferObject", "SoCpuBufferObject", "SoGLBufferObject") +
                        " { dimensions 3 2 1  values [ 1, 2, 3, 4, 5, 6 ] }");
  auto& buffer = scene.get<SoBufferObject>("buffer");
  CHECK(buffer.setSize(24));
  CHECK(layoutOf(buffer).dimensions == Dimensions{3, 2, 1});
  CHECK(buffer.setSize(26));
  CHECK(buffer.memset("ab", 2) == success);
  CHECK(layoutOf(buffer).dimensions == Dimensions{6, 1, 1});
  buffer.components = 3;
  CHECK(layoutOf(buffer).dimensions == Dimensions{2, 1, 1});
  CHECK(textOf(TestScene(scene.written(GENERATE(false, true))).get<SoBufferObject>("buffer")) ==
        "ababababababababababababab");
}

TEST_CASE("createInstance gives an empty buffer of the same kind, and clearInstance frees the memory") {
  const Ref<SoCudaContext> context = makeContext();
  const auto buffer = textBuffer(GENERATE("device", "pinned"), "abcd", context.get());
  const Ref<SoBufferObject> made(buffer->createInstance());
  CHECK(made->getTypeId() == buffer->getTypeId());
  CHECK(made->getContext() == context.get());
  CHECK(made->type.getValue() == SoCudaNode::UINT8);
  CHECK(made->getSize() == 0);
  CHECK(costOf(&Counters::bytesHeld, [&] { CHECK(buffer->clearInstance() == success); }) == -4);
  CHECK(buffer->getSize() == 0);
}
