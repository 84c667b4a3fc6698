#include "tests/support/Properties.h"

using namespace test;

namespace {

double rounded(double number, ElementType type) {
  if (!isInteger(type)) return isDoublePrecision(type) ? number : static_cast<float>(number);
  const double span = std::ldexp(1, 8 * static_cast<int>(sizeOf(type)));
  const double low = std::string(nameOf(type)).starts_with('U') ? 0 : -span / 2;
  return std::isnan(number) ? 0 : std::clamp(std::nearbyint(number), low, low + span - 1);
}

}  // namespace

TEST_CASE("every type converts to every other, rounded to nearest and saturated") {
  const ElementType from = GENERATE(from_range(allTypes()));
  const ElementType to = GENERATE(from_range(allTypes()));
  const auto [scale, shift] = GENERATE(std::pair{1.0, 0.0}, std::pair{-1.5, 0.25});
  CAPTURE(nameOf(from), nameOf(to), scale);
  const Source source({from, {131, 7, 1}, 3});
  Values expected;
  for (const auto& value : source.values)
    expected.emplace_back(rounded(value.real() * scale + shift, to),
                          isComplex(to) ? rounded(value.imag() * scale, to) : 0);
  CHECK((source.through("SoCudaConvert { type " + std::string(nameOf(to)) + " scale " + std::to_string(scale) +
                        " shift " + std::to_string(shift) + " }") == expected));
}

TEST_CASE("ties go to the even integer, infinities saturate, and NaN gives 0") {
  const double inf = std::numeric_limits<double>::infinity();
  const Source source({ElementType::FLOAT, {7, 1, 1}}, {0.5, 1.5, -2.5, inf, -inf, std::nan(""), 0x1p31});
  CHECK(source.through("SoCudaConvert { type INT8 }") == Values{0, 2, -2, 127, -128, 0, 127});
  CHECK(source.through("SoCudaConvert { type INT32 }") == Values{0, 2, -2, 0x1p31 - 1, -0x1p31, 0, 0x1p31 - 1});
}

TEST_CASE("an extracted box holds the samples that NumPy's slices would") {
  Dice dice(GENERATE(range(0, 80)));
  const Source source(dice.layout(10000, ElementType::COMPLEX_DOUBLE));
  Layout part = source.layout;
  Dimensions origin{};
  Dimensions size{};
  Dimensions step{};
  for (int axis = 0; axis < 3; ++axis) {
    const auto length = static_cast<int>(source.layout.dimensions[axis]);
    const int first = dice.oneOf({0, dice.between(0, length - 1)});
    origin[axis] = first;
    size[axis] = dice.oneOf({0, dice.between(1, length - first)});
    step[axis] = dice.oneOf({1, 1, 2, 7});
    part.dimensions[axis] = ((size[axis] > 0 ? size[axis] : length - first) - 1) / step[axis] + 1;
  }
  CAPTURE(nameOf(part.type), source.layout.dimensions, part.components, origin, size, step);
  const Values expected = tabulate(part, [&](Dimensions at, int component) {
    for (int axis = 0; axis < 3; ++axis) at[axis] = origin[axis] + at[axis] * step[axis];
    return source.at(at, component);
  });
  CHECK((source.through("SoCudaExtract { origin " + wordsOf(origin) + " size " + wordsOf(size) + " step " +
                        wordsOf(step) + " }") == expected));
}

TEST_CASE("an extracted box keeps its place in the world") {
  const TestScene scene(R"(DEF box SoCudaExtract { origin 1 2 3  step 2 1 1
    input SoCudaNoise { dimensions 8 8 8  matrix 0 2 0 0  -3 0 0 0  0 0 4 0  10 20 30 1 } })");
  CHECK(layoutOf(scene.get("box")).matrix ==
        inventor_cuda::Matrix{{{0, -3, 0, 4}, {4, 0, 0, 22}, {0, 0, 4, 42}, {0, 0, 0, 1}}});
}
