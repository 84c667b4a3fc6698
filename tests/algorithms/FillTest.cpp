#include "algorithms/fill/Fill.h"
#include "interop/Buffer.h"
#include "interop/DeviceChoice.h"
#include "tests/support/Arrays.h"

using namespace inventor_cuda;
using namespace test;

TEST_CASE("a fill writes its rows and not a byte beside them") {
  const std::int64_t patternBytes = GENERATE(1, 2, 3, 4, 8, 12, 16, 64);
  const std::int64_t patternsPerRow = GENERATE(1, 7, 515, 16411);
  const std::int64_t gap = GENERATE(0, 1, 5);
  const std::int64_t rows = GENERATE(1, 3);
  CAPTURE(patternBytes, patternsPerRow, gap, rows);

  std::vector<std::byte> pattern(patternBytes);
  for (std::size_t index = 0; index < pattern.size(); ++index) pattern[index] = static_cast<std::byte>(index + 1);
  const std::int64_t offset = (gap + 1) * patternBytes;
  algorithms::PitchedRegion region{.rowBytes = patternsPerRow * patternBytes, .rows = rows, .slices = 2};
  region.rowPitch = region.rowBytes + gap * patternBytes;
  region.slicePitch = region.rowPitch * (rows + gap);

  std::vector<std::byte> expected(2 * offset + 2 * region.slicePitch, std::byte{0xee});
  const Stream stream = defaultContext()->stream();
  Buffer memory;
  stream.upload(memory.reserve(stream.context(), expected.size()), expected.data(), expected.size());
  region.start = static_cast<std::byte*>(memory.data()) + offset;
  algorithms::fill(stream, region, pattern);

  for (std::int64_t row = 0; row < 2 * rows; ++row) {
    const std::int64_t start = offset + row / rows * region.slicePitch + row % rows * region.rowPitch;
    for (std::int64_t byte = 0; byte < region.rowBytes; ++byte) expected[start + byte] = pattern[byte % patternBytes];
  }
  std::vector<std::byte> actual(expected.size());
  stream.download(actual.data(), memory.data(), actual.size());
  CHECK((actual == expected));
}

TEST_CASE("SoCudaMemset fills a box of a copy of its input, for every type") {
  const Layout layout{GENERATE(from_range(allTypes())), {9, 5, 4}, GENERATE(1, 3)};
  CAPTURE(nameOf(layout.type), layout.components);
  const Values original = randomValues(layout);
  const Ref<SoCudaBufferObject> input = bufferOf(layout, original);
  const TestScene scene("DEF fill SoCudaMemset { value 7  origin 2 1 1  size 4 0 2 }");
  scene.set("fill.input", input.get());

  Values expected = original;
  for (std::int64_t index = 0; index < layout.elementCount(); ++index) {
    const std::int64_t sample = index / layout.components;
    const std::int64_t x = sample % 9;
    const std::int64_t z = sample / 45;
    if (x >= 2 && x < 6 && sample / 9 % 5 >= 1 && z >= 1 && z < 3) expected[index] = 7;
  }
  CHECK(layoutOf(scene.get("fill")) == layout);
  CHECK(valuesOf(scene.get("fill")) == expected);
  CHECK(valuesOf(*input) == original);
}

TEST_CASE("SoCudaMemset makes a new array") {
  const auto [fields, expected] = GENERATE(table<std::string, Values>({
      {"dimensions 4 1 1  value 0.5  origin 1 0 0  size 2 1 1", {0, 0.5, 0.5, 0}},
      {"type UINT8  dimensions 2 1 1  value [ -5, 2.5, 300 ]", {0, 2, 255, 0, 2, 255}},
      {"type INT32  value [ 3e10, -3e10 ]", {2147483647.0, -2147483648.0}},
      {"type UINT32  value 4294967295", {4294967295.0}},
      {"type DOUBLE  components 2  value 0.1", {0.1, 0.1}},
      {"type COMPLEX_FLOAT  dimensions 1 2 1  value [ 1, -2 ]", {{1, -2}, {1, -2}}},
      {"type COMPLEX_DOUBLE  components 2  value 3", {3, 3}},
      {"dimensions 3 0 1", {}},
  }));
  CAPTURE(fields);
  CHECK(valuesOf(TestScene("DEF fill SoCudaMemset { " + fields + " }").get("fill")) == expected);
}
