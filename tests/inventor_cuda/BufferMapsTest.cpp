#include "tests/support/Buffers.h"
#include "tests/support/Canvas.h"

using namespace test;
using enum SoCuda::SoCudaError;
using enum SoBufferObject::AccessMode;

TEST_CASE("a map makes the target show a range, and writes it back as its mode says") {
  const Canvas canvas;
  const std::string from = GENERATE("device", "host", "pinned", "gl");
  const std::string to = GENERATE("device", "host");
  const Ref<SoCudaContext> other = GENERATE(false, true) ? makeContext() : Ref<SoCudaContext>();
  CAPTURE(from, to, other);
  const auto source = textBuffer(from, "abcdefgh", other.get());
  const auto target = textBuffer(to, "own");

  REQUIRE(source->map(target.get(), READ_ONLY) == success);
  CHECK(textOf(*target) == "abcdefgh");
  CHECK(layoutOf(*target).dimensions[0] == 8);
  checkRefused(SO_CUDA_LOCKED, "READ_ONLY", [&] { return target->memset("x"); });
  CHECK(source->unmap(target.get()) == success);

  REQUIRE(source->map(target.get(), READ_WRITE, 1, 3) == success);
  CHECK(target->memset("x", 1, 1, 1) == success);
  CHECK(textOf(*target) == "bxd");
  CHECK(source->unmap(target.get()) == success);

  REQUIRE(source->map(target.get(), SET, 6) == success);
  CHECK(target->memset("y") == success);
  CHECK(source->unmap(target.get()) == success);
  CHECK(textOf(*source) == "abxdefyy");
  CHECK(textOf(*target) == "own");
  CHECK(layoutOf(*target).dimensions[0] == 3);
}

TEST_CASE("a map within one context copies nothing") {
  const Ref<SoCudaBufferObject> source = bufferOf({ElementType::FLOAT, {4, 1, 1}}, {1, 2, 3, 4});
  const Ref<SoCudaBufferObject> target(new SoCudaBufferObject);
  const SoCudaMapping mapping(source.get(), target.get(), READ_WRITE, 4);
  CHECK(target->getLocation() == static_cast<float*>(source->getLocation()) + 1);
  CHECK(valuesOf(*target) == Values{2, 3, 4});
}

TEST_CASE("a host buffer wraps the caller's memory, and map gives a pointer") {
  std::array<float, 4> own{1, 2, 3, 4};
  const Ref<SoCpuBufferObject> buffer(new SoCpuBufferObject(own.data(), sizeof(own)));
  CHECK(statisticsOf(*buffer).sum == 10);
  auto* const second = static_cast<float*>(buffer->map(READ_WRITE, sizeof(float)));
  REQUIRE(second == &own[1]);
  *second = 12;
  CHECK(buffer->unmap() == success);
  CHECK(statisticsOf(*buffer).sum == 20);
  CHECK(costOf(&Counters::evaluations, [&] {
          buffer->map(READ_ONLY);
          buffer->unmap();
          statisticsOf(*buffer);
        }) == 0);

  float other = 5;
  CHECK(buffer->setBuffer(&other, sizeof(other)) == success);
  CHECK(valuesOf(*buffer) == Values{5});
  checkRefused(SO_CUDA_INVALID_PARAMETER, "the 4 that are wrapped", [&] { return buffer->setSize(8); });
}

TEST_CASE("pinned memory of a context that maps it is read in place") {
  const bool maps = GENERATE(false, true);
  const auto buffer = textBuffer("pinned", "\1\2\3\4", makeContext(maps).get());
  CHECK(costOf(&Counters::bytesToDevice, [&] { CHECK(statisticsOf(*buffer).sum == 10); }) ==
        (onGpu() && !maps ? 4 : 0));
}

TEST_CASE("an unbalanced or impossible map is refused, and changes nothing") {
  const auto source = textBuffer("device", "abcd");
  const auto target = textBuffer("host", "own");
  const auto third = textBuffer("device", "third");
  checkRefused(SO_CUDA_INVALID_PARAMETER, "not mapped into that target", [&] { return source->unmap(target.get()); });
  checkRefused(SO_CUDA_INVALID_PARAMETER, "not mapped",
               [&] { return static_cast<SoCpuBufferObject&>(*target).unmap(); });
  checkRefused(SO_CUDA_INVALID_PARAMETER, "3 bytes at offset 2", [&] { return source->map(target.get(), SET, 2, 3); });
  checkRefused(SO_CUDA_INVALID_PARAMETER, "into itself", [&] { return source->map(source.get(), SET); });
  checkRefused(SO_CUDA_INVALID_PARAMETER, "has not locked", [&] { return source->unlockBuffer(); });
  {
    const SoCudaMapping mapping(source.get(), target.get(), READ_WRITE);
    checkRefused(SO_CUDA_LOCKED, "in another map", [&] { return third->map(target.get(), SET); });
    checkRefused(SO_CUDA_INVALID_PARAMETER, "not mapped into that target", [&] { return third->unmap(target.get()); });
    checkRefused(SO_CUDA_LOCKED, "locked or mapped", [&] { return source->setSize(1); });
    checkRefused(SO_CUDA_LOCKED, "locked or mapped", [&] { return target->clearInstance(); });
    const SoCudaMapping onwards(target.get(), third.get(), READ_ONLY);
    CHECK(textOf(*third) == "abcd");
    checkRefused(SO_CUDA_LOCKED, "mapped in its turn", [&] { return source->unmap(target.get()); });
  }
  CHECK(textOf(*source) + textOf(*target) + textOf(*third) == "abcdownthird");
}

TEST_CASE("a lock gives the pointer, the layout and the context, for every type") {
  const Layout layout{GENERATE(from_range(allTypes())), {3, 2, 1}};
  const Ref<SoCudaBufferObject> buffer = bufferOf(layout, randomValues(layout));
  SoCudaBufferLock lock(buffer.get());
  REQUIRE(lock);
  CHECK(lock.getPointer() == buffer->getLocation());
  CHECK(lock.getLayout() == layout);
  CHECK(lock.getSize() == layout.byteCount());
  CHECK(lock.getContext() == SoCudaContext::getDefault());
  CHECK(lock.getStream() == SoCudaContext::getDefault()->getStream().getHandle());
  CHECK(lock.release() == success);
  CHECK(lock.getPointer() == nullptr);
}

TEST_CASE("while a buffer is locked, resizing is refused and changes to its fields are put off") {
  const TestScene scene("DEF sum SoCudaReduce { input DEF buffer SoCudaBufferObject { values [ 1, 2 ] } }");
  auto& buffer = scene.get<SoCudaBufferObject>("buffer");
  REQUIRE(buffer.lockBuffer() == success);
  const void* const location = buffer.getLocation();
  checkRefused(SO_CUDA_LOCKED, "locked", [&] { return buffer.setSize(100); });
  scene.set("buffer.values", "[ 10, 20, 30 ]");
  scene.set("buffer.context", "SoCudaContext { }");
  CHECK(valuesOf(scene.get("sum")) == Values{3});
  CHECK(buffer.getLocation() == location);
  CHECK(buffer.unlockBuffer() == success);
  CHECK(valuesOf(scene.get("sum")) == Values{60});
}

TEST_CASE("a scene that is saved while a resize waits for a lock loads with the new size") {
  const TestScene scene("DEF buffer SoCudaBufferObject { dimensions 1 1 1 }");
  auto& buffer = scene.get<SoBufferObject>("buffer");
  buffer.memset("x");
  const SoCudaBufferLock lock(&buffer);
  scene.set("buffer.dimensions", "2 1 1");
  CHECK(valuesOf(TestScene(scene.written()).get("buffer")) == Values{0, 0});
}

TEST_CASE("the array follows memory that was replaced between two looks at it") {
  const TestScene scene(
      "DEF sum SoCudaReduce { input DEF buffer SoCudaBufferObject { type UINT8  dimensions 9 1 1 } }");
  auto& buffer = scene.get<SoBufferObject>("buffer");
  buffer.memset("\1");
  CHECK(valuesOf(scene.get("sum")) == Values{9});
  scene.set("buffer.dimensions", "4 1 1");
  CHECK(buffer.getSize() == 4);
  scene.set("buffer.dimensions", "9 1 1");
  CHECK(valuesOf(scene.get("sum")) == Values{0});
}

TEST_CASE("deleting a buffer that is locked or mapped is put off") {
  Ref<SoBufferObject> source = textBuffer("device", "abcd");
  Ref<SoBufferObject> target = textBuffer("host", "");
  const DeathWatch sourceWatch(*source);
  const DeathWatch targetWatch(*target);
  SoCudaBufferLock lock(source.get());
  SoCudaMapping mapping(source.get(), target.get(), READ_WRITE);
  const SoBufferObject& shown = *target;
  source.reset();
  target.reset();
  CHECK(textOf(shown) == "abcd");
  CHECK(mapping.release() == success);
  CHECK_FALSE(targetWatch.isAlive());
  CHECK(sourceWatch.isAlive());
  CHECK(lock.release() == success);
  CHECK_FALSE(sourceWatch.isAlive());
}

TEST_CASE("an earlier error passes through a guard, and unlocking still happens") {
  const auto buffer = textBuffer("device", "abcd");
  SoCudaBufferLock skipped(buffer.get(), READ_WRITE, {}, SO_CUDA_OUT_OF_MEMORY);
  CHECK_FALSE(skipped);
  CHECK(skipped.release() == SO_CUDA_OUT_OF_MEMORY);

  SoCudaBufferLock lock(buffer.get());
  CHECK(lock.release(SO_CUDA_LAUNCH_FAILED) == SO_CUDA_LAUNCH_FAILED);
  checkRefused(SO_CUDA_INVALID_CONTEXT, "different contexts",
               [&] { return SoCudaBufferLock(buffer.get(), SET, SoCudaStream(makeContext().get())).getError(); });
  CHECK(buffer->setSize(1));
}
