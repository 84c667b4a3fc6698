#include <malloc.h>

#include "interop/Faults.h"
#include "tests/support/Dft.h"
#include "tests/support/Messages.h"

using namespace test;

namespace {

/// As numpy.fft.fftshift.
Values shifted(const Values& values, const Layout& layout, const Axes& axes) {
  Values result(values.size());
  for (std::int64_t index = 0; index < std::ssize(values); ++index) {
    std::int64_t target = index;
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t length = layout.dimensions[axis];
      const std::int64_t place = index / strideOf(layout, axis) % length;
      if (axes[axis]) target += ((place + length / 2) % length - place) * strideOf(layout, axis);
    }
    result[target] = values[index];
  }
  return result;
}

void checkTransform(const Layout& layout, const Axes& axes, bool inverse, bool centered) {
  CAPTURE(nameOf(layout.type), layout.dimensions, layout.components, axes, inverse, centered);
  const Values values = randomValues(layout);
  const Values given = centered && inverse ? shifted(values, layout, axes) : values;
  const Ref<SoCudaBufferObject> input = bufferOf(layout, given);
  const TestScene scene("DEF fft SoCudaFft { axes " + textOf(axes) + (inverse ? " direction INVERSE" : "") +
                        (centered ? " centered TRUE }" : " }"));
  scene.set("fft.input", input.get());

  const Values transformed = directDft(values, layout, axes, inverse);
  const Values expected = centered && !inverse ? shifted(transformed, layout, axes) : transformed;
  CHECK(layoutOf(scene.get("fft")) == layout.as(complexTypeFor(layout.type)));
  CHECK(relativeError(valuesOf(scene.get("fft")), expected) < toleranceFor(layout.type));
  CHECK((valuesOf(*input) == given));
}

}  // namespace

TEST_CASE("FFTs of odd, even and unequal sizes agree with a direct DFT", "[fft]") {
  const Dimensions size =
      GENERATE(Dimensions{19, 17, 13}, Dimensions{1, 7, 1}, Dimensions{2, 3, 1}, Dimensions{1, 1, 1},
               Dimensions{6, 1, 5}, Dimensions{16, 8, 4}, Dimensions{1009, 1, 1});
  const ElementType type = GENERATE(ElementType::FLOAT, ElementType::DOUBLE, ElementType::COMPLEX_FLOAT);
  checkTransform({type, size}, {true, true, true}, GENERATE(false, true), GENERATE(false, true));
}

TEST_CASE("the FFT of a photograph's size agrees with a direct DFT", "[fft]") {
  checkTransform({ElementType::UINT8, {451, 300, 1}}, {true, true, true}, false, false);
}

TEST_CASE("FFTs take every type", "[fft]") {
  checkTransform({GENERATE(from_range(allTypes())), {10, 9, 1}}, {true, true, true}, GENERATE(false, true), false);
}

TEST_CASE("FFTs run along any choice of axes, each component on its own", "[fft]") {
  const int chosen = GENERATE(range(0, 8));
  const Axes axes{(chosen & 1) != 0, (chosen & 2) != 0, (chosen & 4) != 0};
  const Layout layout{GENERATE(ElementType::FLOAT, ElementType::COMPLEX_DOUBLE), {7, 6, 5}, GENERATE(1, 3)};
  checkTransform(layout, axes, GENERATE(false, true), GENERATE(false, true));
}

TEST_CASE("an impulse of the prime length 65537 has a spectrum of pure phase", "[fft]") {
  const TestScene scene(
      "DEF fft SoCudaFft { input SoCudaMemset { dimensions 65537 1 1  value 1  origin 3 0 0  size 1 1 1 } }");
  Values expected(65537);
  for (int k = 0; k < 65537; ++k) expected[k] = std::polar(1.0, -2 * std::numbers::pi * 3 * k / 65537);
  CHECK(relativeError(valuesOf(scene.get("fft")), expected) < 2e-5);
}

TEST_CASE("500 sizes take bounded memory", "[fft][large]") {
  const TestScene scene("DEF fft SoCudaFft { input DEF ones SoCudaMemset { value 1 } }");
  const auto heapBytes = [] { return static_cast<std::int64_t>(mallinfo2().uordblks); };
  const std::int64_t heapBefore = heapBytes();
  const std::int64_t held = costOf(&Counters::bytesHeld, [&] {
    for (int length = 2; length < 502; ++length) {
      scene.set("ones.dimensions", std::to_string(length) + " 1 1");
      REQUIRE(valuesOf(scene.get("fft"))[0].real() == Approx(length));
    }
  });
  CHECK(held < 1 << 20);
  // The counter knows nothing of FFTW's plans.
  if (!onGpu()) CHECK(heapBytes() - heapBefore < 2 << 20);
}

TEST_CASE("an FFT that runs out of memory says so, and the next one works", "[fft]") {
  const TestScene scene("DEF fft SoCudaFft { input DEF ones SoCudaMemset { dimensions 30 20 1  value 1 } }");
  REQUIRE(scene.get("ones").getOutput());
  Messages messages;
  inventor_cuda::armedFault = inventor_cuda::Fault::ALLOCATE;
  CHECK_FALSE(scene.get("fft").getOutput());
  CHECK_THAT(messages.takeOne(), mentions("SoCudaFft \"fft\"") && mentions("out of memory"));
  scene.get("fft").touch();
  CHECK(valuesOf(scene.get("fft"))[0].real() == Approx(600));
}
