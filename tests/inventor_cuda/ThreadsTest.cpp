// Catch2's assertions are not thread-safe, so the threads return what they saw.
#include <Inventor/SoDB.h>
#include <Inventor/fields/SoSFTime.h>

#include <atomic>
#include <future>
#include <latch>
#include <thread>

#include "tests/support/Buffers.h"
#include "tests/support/TestKernels.h"

using namespace test;
using enum SoCuda::SoCudaError;

namespace {

template <class Work>
auto inThread(Work work) {
  return std::async(std::launch::async, std::move(work));
}

/// Counts a node's notifications, and those among them that came from another thread.
struct Notifications {
  explicit Notifications(SoNode& node) {
    sensor.setFunction([](void* self, SoSensor* /*sensor*/) {
      auto& seen = *static_cast<Notifications*>(self);
      ++(std::this_thread::get_id() == seen.thread ? seen.here : seen.elsewhere);
    });
    sensor.setData(this);
    sensor.setPriority(0);
    sensor.attach(&node);
  }

  std::thread::id thread = std::this_thread::get_id();
  mutable std::atomic<int> here = 0;
  mutable std::atomic<int> elsewhere = 0;
  SoNodeSensor sensor;
};

/// Adds 1 to each value of `device` a round, and takes it through the host each time. Returns the calls that failed.
int countUp(SoCudaContext* context, SoBufferObject* device, SoBufferObject* host, SoCudaHandle* transform, int rounds) {
  const SoCudaContextLock lock(context);
  const SoCudaStream stream(context);
  const float start = 5;
  int failures = device->memsetAsync(&start, sizeof(start), 0, SO_BUFFER_SIZE_ALL, stream) != success;
  SoCudaApi::setBlockShape(transform, 64);
  SoCudaApi::setParameters(transform, device, device, Affine{1, 1}, 256);
  for (int round = 0; round < rounds; ++round) {
    failures += SoCudaApi::launch(transform, 4, 1, 1, stream) != success;
    failures += SoCudaMapping(device, host, SoBufferObject::READ_WRITE).release() != success;
    failures += host->memcpy(device) != success;
    failures += SoCudaBufferLock(device).release() != success;
  }
  return failures;
}

}  // namespace

TEST_CASE("two threads work in two contexts at once, while the scene's thread computes, and call no Coin") {
  const std::array contexts{makeContext(), makeContext()};
  const std::array devices{makeBuffer("device", 1024, contexts[0].get()),
                           makeBuffer("device", 1024, contexts[1].get())};
  const std::array hosts{makeBuffer("pinned", 1024), makeBuffer("host", 1024)};
  const std::array kernels{testKernel("transform"), testKernel("transform")};
  const Notifications notifications(*devices[0]);
  const TestScene scene("DEF noise SoCudaNoise { dimensions 16 16 1 }");

  const auto start = [&](int index, int rounds) {
    return inThread([&, index, rounds] {
      return countUp(contexts[index].get(), devices[index].get(), hosts[index].get(), kernels[index].get(), rounds);
    });
  };
  auto first = start(0, 200);
  auto second = start(1, 300);
  for (int seed = 0; seed < 200; ++seed) {
    scene.set("noise.seed", std::to_string(seed));
    statisticsOf(scene.get("noise"));
  }
  CHECK(first.get() + second.get() == 0);
  CHECK(statisticsOf(*devices[0]).min == 205);
  CHECK(statisticsOf(*hosts[1]).max == 305);
  CHECK(notifications.here > 0);
  CHECK(notifications.elsewhere == 0);
}

TEST_CASE("another thread's writes become one notification in the scene's thread") {
  const auto buffer = textBuffer("device", "\1");
  const Notifications notifications(*buffer);
  inThread([&] { return buffer->memset("\2") + buffer->memset("\3"); }).get();
  CHECK(notifications.here == 0);

  SECTION("when it asks for them") { SoCuda::deliverChanges(); }
  SECTION("when time ticks") { SoDB::getGlobalField("realTime")->touch(); }
  SECTION("when it asks for a result") { buffer->getOutput(); }
  CHECK(notifications.here == 1);
  CHECK(valuesOf(*buffer) == Values{3});
}

TEST_CASE("the scene reads and saves buffers between a worker's calls") {
  const TestScene scene(R"(
    DEF a SoCudaBufferObject { type UINT8  dimensions 4000 1 1 }
    DEF b SoCudaBufferObject { type UINT8  dimensions 4000 1 1 })");
  auto& a = scene.get<SoBufferObject>("a");
  auto& b = scene.get<SoBufferObject>("b");
  REQUIRE(a.getSize() == b.getSize());
  const auto step = [&](char value) { return a.memset(&value) + b.memcpy(&a) + a.memcpy(&b); };
  CHECK(inThread([&] { return step(1); }).get() == 0);

  auto worker = inThread([&] {
    int failures = 0;
    for (int round = 0; round < 300; ++round) failures += step(static_cast<char>(round));
    return failures;
  });
  for (int round = 0; round < 20; ++round) {
    a.touch();
    scene.set("a.dimensions", "4000 1 1");
    CHECK(statisticsOf(a).stddev == 0);
    CHECK(statisticsOf(TestScene(scene.written()).get("b")).stddev == 0);
  }
  CHECK(worker.get() == 0);
}

TEST_CASE("a second bind waits, and other threads' calls are refused meanwhile") {
  const Ref<SoCudaContext> context = makeContext();
  const auto buffer = textBuffer("device", "a", context.get());
  REQUIRE(context->bind() == success);
  CHECK(inThread([&] { return buffer->memset("x"); }).get() == SO_CUDA_INVALID_CONTEXT);
  CHECK(inThread([&] { return context->unbind(); }).get() == SO_CUDA_INVALID_CONTEXT);
  auto waiting = inThread([&] {
    const SoCudaContextLock lock(context.get());
    return buffer->memset("c");
  });
  CHECK(waiting.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout);

  Messages messages;
  CHECK(buffer->memset("b") == success);
  CHECK(context->unbind() == success);
  CHECK(waiting.get() == success);
  CHECK(textOf(*buffer) == "c");
  SoCuda::deliverChanges();
  CHECK_THAT(messages.takeAll().at(0), mentions("another thread has the buffer's context bound"));
}

TEST_CASE("a buffer is not resized while another thread has its context bound") {
  const Ref<SoCudaContext> context = makeContext();
  const auto buffer = textBuffer("device", "a", context.get());
  std::latch bound(1);
  std::latch tried(1);
  const std::jthread worker([&] {
    const SoCudaContextLock lock(context.get());
    bound.count_down();
    tried.wait();
  });
  bound.wait();
  checkRefused(SO_CUDA_INVALID_CONTEXT, "another thread has", [&] { return buffer->setSize(9); });
  tried.count_down();
}

TEST_CASE("a thread that ends gives its contexts back") {
  const Ref<SoCudaContext> context = makeContext();
  std::thread([&] { context->bind(); }).join();
  CHECK(SoCudaContextLock(context.get()));
}

TEST_CASE("lockBuffer keeps other threads out") {
  const auto counter = makeBuffer("host", sizeof(int));
  const auto count = [&] {
    for (int round = 0; round < 500; ++round) ++*SoCudaBufferLock(counter.get()).getPointer<int>();
  };
  auto other = inThread(count);
  count();
  other.get();

  const SoCudaBufferLock lock(counter.get());
  CHECK(*lock.getPointer<int>() == 1000);
  Messages messages;
  CHECK(inThread([&] { return counter->memset("x"); }).get() == SO_CUDA_LOCKED);
  CHECK(inThread([&] { return counter->unlockBuffer(); }).get() == SO_CUDA_INVALID_PARAMETER);
  const auto view = makeBuffer("host", 0);
  const SoCudaMapping mapping(counter.get(), view.get(), SoBufferObject::READ_WRITE);
  CHECK(inThread([&] { return view->memset("x"); }).get() == SO_CUDA_LOCKED);
  SoCuda::deliverChanges();
  CHECK(messages.takeAll().size() == 3);
}

TEST_CASE("what would touch the scene is refused in another thread") {
  const Ref<SoCudaBufferObject> fresh(new SoCudaBufferObject);
  Messages messages;
  CHECK(inThread([&] { return fresh->setSize(4) ? success : SoCuda::getLastError(); }).get() == SO_CUDA_WRONG_THREAD);
  CHECK(inThread([&] { return fresh->memset("x"); }).get() == SO_CUDA_WRONG_THREAD);
  CHECK(messages.takeAll().empty());
  SoCuda::deliverChanges();
  CHECK(messages.takeAll().size() == 2);
}

TEST_CASE("a buffer that another thread unlocks last is deleted in the scene's thread") {
  Ref<SoBufferObject> buffer = textBuffer("device", "abcd");
  const DeathWatch watch(*buffer);
  std::promise<void> locked;
  std::promise<void> dropped;
  auto worker = inThread([&, raw = buffer.get()] {
    SoCudaBufferLock lock(raw);
    locked.set_value();
    dropped.get_future().wait();
    return lock.release(raw->memset("x"));
  });
  locked.get_future().wait();
  buffer.reset();
  dropped.set_value();
  CHECK(worker.get() == success);
  CHECK(watch.isAlive());
  SoCuda::deliverChanges();
  CHECK_FALSE(watch.isAlive());
}
