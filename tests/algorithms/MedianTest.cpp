#include "tests/support/Properties.h"

using namespace test;

namespace {

void checkMedian(const Source& source, Dimensions window, const std::string& boundary) {
  const Layout& layout = source.layout;
  CAPTURE(nameOf(layout.type), layout.dimensions, layout.components, window, boundary);
  const auto scene = source.into("SoCudaMedian { size " + wordsOf(window) + " boundary " + boundary + " }");
  for (int axis = 0; axis < 3; ++axis) window[axis] = layout.dimensions[axis] == 1 ? 1 : window[axis];
  Dimensions sides = layout.dimensions;
  for (int axis = 0; axis < 3; ++axis) sides[axis] += window[axis] - 1;
  const Values padded = tabulate(layout.sized(sides), [&](Dimensions at, int component) {
    return source.at({at[0] - window[0] / 2, at[1] - window[1] / 2, at[2] - window[2] / 2}, component, boundary);
  });
  const std::int64_t count = window[0] * window[1] * window[2];
  std::vector<std::int64_t> offsets(count);
  for (std::int64_t k = 0; k < count; ++k)
    offsets[k] = ((k / window[0] / window[1] * sides[1] + k / window[0] % window[1]) * sides[0] + k % window[0]) *
                 layout.components;
  std::vector<double> box(count);
  const Values expected = tabulate(layout, [&](Dimensions at, int component) {
    const auto* const first = &padded[((at[2] * sides[1] + at[1]) * sides[0] + at[0]) * layout.components + component];
    for (std::int64_t k = 0; k < count; ++k) box[k] = first[offsets[k]].real();
    std::nth_element(box.data(), box.data() + count / 2, box.data() + count);
    return box[count / 2];
  });
  CHECK(layoutOf(scene->get("node")) == layout);
  CHECK((valuesOf(scene->get("node")) == expected));
}

}  // namespace

TEST_CASE("a median is exact on random arrays and boxes") {
  Dice dice(GENERATE(range(0, 150)));
  Source source(dice.layout(3000));
  if (dice.between(0, 3) == 0) {
    for (auto& value : source.values) value = std::fmod(std::trunc(value.real()), 3);
  }
  Dimensions window{};
  for (std::int64_t& side : window) side = dice.oneOf({1, 1, 2, 3, 3, 3, 4, 5, 7});
  checkMedian(source, window, boundaries.at(dice.between(0, 3)));
}

TEST_CASE("the usual boxes are exact in every real type") {
  const auto type = static_cast<ElementType>(GENERATE(range(0, 8)));
  const std::string boundary = GENERATE(from_range(boundaries));
  checkMedian(Source({type, {9, 4, 67}}), {3, 3, 3}, boundary);
  checkMedian(Source({type, {35, 67, 1}, 2}), {3, 3, 3}, boundary);
  checkMedian(Source({type, {20, 11, 1}}), {5, 5, 5}, boundary);
  checkMedian(Source({type, {20, 11, 1}}), {9, 9, 9}, boundary);
  checkMedian(Source({type, {7, 6, 5}}), {5, 5, 5}, boundary);
}

TEST_CASE("a median sorts NaN last, wherever it sits") {
  const double nan = std::copysign(std::nan(""), GENERATE(-1, 1));
  const double inf = std::numeric_limits<double>::infinity();
  const ElementType type = GENERATE(ElementType::FLOAT, ElementType::DOUBLE);
  const Values result = Source({type, {7, 1, 1}}, {nan, -inf, 2, nan, inf, 1, 0}).through("SoCudaMedian { }");
  CHECK(std::isnan(result[0].real()));
  CHECK(Values(result.begin() + 1, result.end()) == Values{2, 2, inf, inf, 1, 0});
}

TEST_CASE("squares and cubes are exact at every size around a tile's, with ties too") {
  const std::int64_t side = GENERATE(5, 7, 9, 11);
  Source source(
      {GENERATE(ElementType::FLOAT, ElementType::UINT8), {GENERATE(2, 3, 14), GENERATE(3, 4, 13), 2}, GENERATE(1, 3)});
  if (source.layout.type == ElementType::UINT8) {
    for (auto& value : source.values) value = std::fmod(value.real(), 4);
  }
  checkMedian(source, {side, side, 1}, "WRAP");
  if (side == 5) checkMedian(source, {5, 5, 5}, "REFLECT");
}

TEST_CASE("large boxes of small integers are exact, in noise and on a slope") {
  Dice dice(GENERATE(range(0, 24)));
  const auto type = static_cast<ElementType>(dice.between(0, 3));
  const auto [size, window] = dice.oneOf<std::pair<Dimensions, Dimensions>>(
      {{{20, 9, 70}, {7, 7, 7}}, {{40, 300, 1}, {15, 14, 1}}, {{700, 2, 1}, {131, 1, 1}}, {{90, 6, 5}, {40, 2, 3}}});
  Source source({type, size, dice.between(1, 2)});
  const bool isSlope = dice.between(0, 1) == 1;
  for (std::size_t index = 0; isSlope && index < source.values.size(); ++index)
    source.values[index] = static_cast<double>(index / 7 % (sizeOf(type) == 1 ? 120 : 3000) + index % 5);
  checkMedian(source, window, boundaries.at(dice.between(0, 3)));
}
