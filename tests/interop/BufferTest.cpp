#include <numeric>

#include "interop/Buffer.h"
#include "interop/DeviceChoice.h"
#include "interop/Error.h"
#include "interop/HostContext.h"
#include "tests/support/Arrays.h"

using namespace inventor_cuda;
using namespace test;

TEST_CASE("a buffer allocates only when its storage no longer fits") {
  Context& context = *defaultContext();
  const std::int64_t heldBefore = SoCuda::getCounters().bytesHeld;
  {
    Buffer buffer;
    const auto allocationsFor = [&](std::size_t bytes) {
      return costOf(&Counters::allocations, [&] { buffer.reserve(context, bytes); });
    };
    CHECK(allocationsFor(1'000'000) == 1);
    CHECK(allocationsFor(1'000'000) == 0);
    CHECK(allocationsFor(500'000) == 0);
    CHECK(allocationsFor(1'000'001) == 1);
    CHECK(allocationsFor(10) == 1);
    CHECK(SoCuda::getCounters().bytesHeld == heldBefore + 10);
  }
  CHECK(SoCuda::getCounters().bytesHeld == heldBefore);
}

TEST_CASE("running out of memory names the bytes, and the next allocation works") {
  Buffer buffer;
  CHECK_THROWS_WITH(buffer.reserve(*defaultContext(), std::size_t{1} << 50),
                    mentions("1125899906842624 bytes (1 PiB)"));
  CHECK_THROWS_AS(buffer.reserve(*defaultContext(), defaultContext()->device().totalMemory + 1), OutOfMemory);
  CHECK(buffer.reserve(*defaultContext(), 64) != nullptr);
}

TEST_CASE("bytes survive a trip through two contexts, and the transfers are counted") {
  const std::shared_ptr<Context> other = openContext(defaultChoice(), {});
  std::vector<int> sent(100'000);
  std::iota(sent.begin(), sent.end(), 7);
  const std::size_t bytes = sent.size() * sizeof(int);
  const auto counted = static_cast<std::int64_t>(onGpu() ? bytes : 0);

  Buffer first;
  Buffer second;
  first.reserve(*defaultContext(), bytes);
  second.reserve(*other, bytes);
  std::vector<int> received(sent.size());
  CHECK(costOf(&Counters::bytesToDevice,
               [&] { transfer(*defaultContext(), first.data(), *hostContext(), sent.data(), bytes); }) == counted);
  transfer(*other, second.data(), *defaultContext(), first.data(), bytes);
  CHECK(costOf(&Counters::bytesToHost,
               [&] { transfer(*hostContext(), received.data(), *other, second.data(), bytes); }) == counted);
  CHECK((received == sent));
}

TEST_CASE("a layout refuses sizes that are negative or overflow") {
  CHECK(Layout{ElementType::COMPLEX_DOUBLE, {65536, 65536, 3}, 4}.byteCount() == std::size_t{3} << 38);
  CHECK(Layout{ElementType::FLOAT, {5, 0, 5}}.byteCount() == 0);
  CHECK_THROWS_WITH((Layout{ElementType::FLOAT, {-1, -1, 1}}.byteCount()), mentions("negative"));
  CHECK_THROWS_WITH((Layout{ElementType::FLOAT, {1 << 30, 1 << 30, 2}}.byteCount()), mentions("overflow"));
}

TEST_CASE("a device that is not there is an error, and only AUTO falls back") {
  CHECK_THROWS_AS(openContext({DeviceType::CUDA, 99}, {}), Error);
  CHECK_THROWS_AS(openContext({DeviceType::AUTO, 99}, {}), Error);
  CHECK(openContext({}, {})->isHost() == !SoCuda::isAvailable());
  CHECK(openContext({DeviceType::CPU}, {})->isHost());
}

TEST_CASE("a GPU that is older than the build's kernels is refused by name") {
  const DeviceProperties pascal{.name = "GTX 1080", .computeMajor = 6, .computeMinor = 1};
  CHECK_THROWS_WITH(requireCapability(pascal, 75), "GTX 1080 has compute capability 6.1, and this build needs 7.5");
  CHECK_NOTHROW(requireCapability({.computeMajor = 7, .computeMinor = 5}, 75));
  CHECK_NOTHROW(requireCapability({.computeMajor = 12}, 75));
}

TEST_CASE("rows may lie further apart than the device's largest pitch", "[large]") {
  if (!hasRoomFor(2)) return;
  Context& context = *defaultContext();
  const std::size_t pitch = context.device().maxPitch + 9;
  Buffer memory;
  memory.reserve(context, pitch + 2);
  std::string text = "....";
  context.copy(context.stream().handle(), memory.data(), pitch, "abcd", 2, {2, 2});
  context.copy(context.stream().handle(), text.data(), 2, memory.data(), pitch, {2, 2});
  context.stream().synchronize();
  CHECK(text == "abcd");
}
