#include <inventor_cuda/SoCpuBufferObject.h>

#include <thread>

#include "tests/support/Arrays.h"
#include "tests/support/TempFolder.h"

using namespace test;

namespace {

float firstOf(const inventor_cuda::ConstArrayView& array) {
  const TestScene other("DEF any SoCudaMemset { }");
  float value = 0;
  if (const auto stream = other.get("any").getStream()) stream->download(&value, array.data, sizeof(value));
  return value;
}

}  // namespace

TEST_CASE("a held output is no copy, and outlasts the node's next run and its end") {
  const TempFolder folder;
  const std::array<float, 2> frames{1, 2};
  for (const int frame : {0, 1})
    REQUIRE(SoCuda::writeArray(folder / (std::to_string(frame) + ".npy"),
                               {&frames[frame], {ElementType::FLOAT, {1, 1, 1}}}));
  const std::string loop = R"(SoCudaIterate { initial SoCudaMemset { dimensions 9 9 1 }  state DEF s SoCudaState { }
                                              next SoCudaCalculator { a USE s  expression "a + 1" } })";
  const auto [text, field, value, next] = GENERATE_COPY(table<std::string, std::string, std::string, double>(
      {{"SoCudaMemset { value 1 }", "value", "2", 2},
       {loop, "steps", "50", 50},
       {loop, "steps", "0", 0},
       {"SoCudaFile { filename \"@0.npy\" }", "filename", "\"@1.npy\"", 2}}));
  const auto placed = [&](std::string words) {
    return words.find('@') == std::string::npos ? words : words.replace(words.find('@'), 1, folder / "");
  };
  const std::int64_t before = SoCuda::getCounters().bytesHeld;
  std::shared_ptr<const inventor_cuda::ConstArrayView> held;
  {
    const TestScene scene("DEF node " + placed(text));
    const void* const address = scene.get("node").getOutput().value_or(inventor_cuda::ConstArrayView()).data;
    held = scene.get("node").holdOutput();
    CHECK(held->data == address);
    scene.set("node." + field, placed(value));
    CHECK(valuesOf(scene.get("node"))[0] == next);
    CHECK(firstOf(*held) == 1);
  }
  CHECK(firstOf(*held) == 1);
  std::thread([&] { held.reset(); }).join();
  CHECK(SoCuda::getCounters().bytesHeld == before);
}

TEST_CASE("a node takes its memory back once the output is no longer held") {
  const TestScene scene("DEF fill SoCudaMemset { value 1 }");
  for (const char* value : {"2", "3"}) {
    CHECK(scene.get("fill").holdOutput() != nullptr);
    scene.set("fill.value", value);
  }
  CHECK(costOf(&Counters::allocations, [&] { scene.get("fill").getOutput(); }) == 0);
}

TEST_CASE("a buffer keeps the application's memory for as long as it or its held output uses that") {
  auto memory = std::make_shared<std::array<float, 4>>(std::array<float, 4>{5, 6, 7, 8});
  const std::weak_ptr<void> watched = memory;
  Ref<SoCpuBufferObject> buffer(new SoCpuBufferObject);
  REQUIRE(buffer->setBuffer(memory, 16) == SoCuda::SO_CUDA_SUCCESS);
  memory = nullptr;
  auto held = buffer->holdOutput();
  CHECK_FALSE(watched.expired());
  buffer.reset();
  CHECK(watched.expired() == onGpu());  // There the output is a copy.
  CHECK(firstOf(*held) == 5);
  held.reset();
  CHECK(watched.expired());
}
