#include <cstring>
#include <limits>

#include "tests/support/Arrays.h"
#include "tests/support/Messages.h"

using namespace test;

TEST_CASE("a buffer stores every type") {
  const Layout layout{GENERATE(from_range(allTypes())), {5, 3, 2}, GENERATE(1, 4)};
  const Values values = randomValues(layout);
  const Ref<SoCudaBufferObject> buffer = bufferOf(layout, values);
  CHECK(layoutOf(*buffer) == layout);
  CHECK(buffer->getSize() == layout.byteCount());
  CHECK(valuesOf(*buffer) == values);
}

TEST_CASE("a buffer's size comes from its values, and without values it holds zeros") {
  CHECK(layoutOf(TestScene("DEF b SoCudaBufferObject { components 3  values [ 1, 2, 3, 4, 5, 6 ] }").get("b"))
            .dimensions == Dimensions{2, 1, 1});
  CHECK(valuesOf(TestScene("DEF b SoCudaBufferObject { dimensions 3 1 1 }").get("b")) == Values{0, 0, 0});
}

TEST_CASE("writes to a buffer reach what depends on it") {
  const TestScene scene("DEF sum SoCudaReduce { input DEF buffer SoCudaBufferObject { values [ 1, 2, 3 ] } }");
  auto& buffer = scene.get<SoCudaBufferObject>("buffer");
  CHECK(valuesOf(scene.get("sum")) == Values{6});

  const float ten = 10;
  CHECK(buffer.copyFromHost(&ten, sizeof(ten), sizeof(float)));
  CHECK(valuesOf(scene.get("sum")) == Values{14});

  const std::optional<inventor_cuda::Stream> stream = buffer.getStream();
  if (stream) stream->upload(buffer.getLocation(), &ten, sizeof(ten));
  buffer.touch();
  CHECK(valuesOf(scene.get("sum")) == Values{23});

  scene.set("buffer.values", "[ 1, 2, 3 ]");
  CHECK(valuesOf(scene.get("sum")) == Values{6});
}

TEST_CASE("a buffer keeps its contents through a refused write, a bad field and a change of context") {
  const TestScene scene("DEF buffer SoCudaBufferObject { type INT32  dimensions 2 1 1 }");
  auto& buffer = scene.get<SoCudaBufferObject>("buffer");
  const std::array<int, 2> contents{7, -9};
  REQUIRE(buffer.copyFromHost(contents.data(), sizeof(contents)));

  Messages messages;
  CHECK_FALSE(buffer.copyFromHost(contents.data(), sizeof(contents), 1));
  CHECK_THAT(messages.takeOne(), mentions("8 bytes at offset 1"));
  for (const char* size : {"-2 1 1", "1000000 1000000 100"}) {
    scene.set("buffer.dimensions", size);
    CHECK(buffer.getSize() == 0);
    messages.takeOne();
  }
  scene.set("buffer.dimensions", "1 2 1");
  scene.set("buffer.context", "SoCudaContext { device SoCudaDevice { type CPU } }");
  CHECK(valuesOf(buffer) == Values{7, -9});
}

TEST_CASE("saved scenes and copies keep a buffer's contents bit for bit") {
  const std::string type = nameOf(GENERATE(from_range(allTypes())));
  const bool binary = GENERATE(false, true);
  CAPTURE(type, binary);
  const TestScene scene("DEF buffer SoCudaBufferObject { dimensions 7 3 1  type " + type + " }");
  auto& buffer = scene.get<SoCudaBufferObject>("buffer");
  // The floats among these bytes include NaNs with a payload.
  std::vector<unsigned char> bytes(buffer.getSize(), 0xff);
  for (std::size_t index = 9; index < bytes.size(); ++index) bytes[index] = static_cast<unsigned char>(index * 37);
  REQUIRE(buffer.copyFromHost(bytes.data(), bytes.size()));

  const std::string saved = scene.written(binary);
  CHECK(bytesOf(TestScene(saved).get("buffer")) == bytes);
  CHECK(bytesOf(TestScene(TestScene(saved).written(binary)).get("buffer")) == bytes);
  CHECK(bytesOf(buffer) == bytes);
  const Ref<SoCudaNode> copy(static_cast<SoCudaNode*>(buffer.copy()));
  CHECK(bytesOf(*copy) == bytes);
}

TEST_CASE("values are saved as they were typed, unless text would lose them") {
  const TestScene scene("DEF buffer SoCudaBufferObject { type DOUBLE  values [ 1.5, 2 ] }");
  CHECK_THAT(scene.written(), mentions("values [ 1.5"));

  auto& buffer = scene.get<SoCudaBufferObject>("buffer");
  buffer.values.set1Value(1, GENERATE(0.1 + 0.2, std::numeric_limits<double>::quiet_NaN()));
  CHECK(bytesOf(TestScene(scene.written()).get("buffer")) == bytesOf(buffer));
}
