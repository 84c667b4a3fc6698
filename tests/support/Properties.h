#pragma once

#include <random>
#include <sstream>

#include "tests/support/Arrays.h"

/// Random cases for the filters, and what their naive references share.
namespace test {

inline const std::array<std::string, 4> boundaries{"REFLECT", "NEAREST", "WRAP", "ZERO"};

template <class Triple>
std::string wordsOf(const Triple& numbers) {
  std::ostringstream words;
  words << numbers[0] << ' ' << numbers[1] << ' ' << numbers[2];
  return words.str();
}

/// The same draws on every platform, which the standard distributions do not promise.
class Dice {
 public:
  explicit Dice(int seed) : random_(seed) {}

  int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }

  template <class T>
  T oneOf(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
  }

  /// Axes of 1, axes shorter than a filter, and axes longer than a tile.
  Layout layout(std::int64_t mostSamples, ElementType lastType = ElementType::DOUBLE) {
    Layout drawn{
        between(0, 2) == 0 ? ElementType::FLOAT : static_cast<ElementType>(between(0, static_cast<int>(lastType))),
        {},
        oneOf({1, 1, 1, 2, 3, 4})};
    do {
      for (std::int64_t& length : drawn.dimensions)
        length = oneOf({1, between(2, 5), between(6, 40), 4 * between(4, 40), between(60, 200)});
    } while (drawn.sampleCount() > mostSamples);
    return drawn;
  }

 private:
  std::mt19937 random_;
};

/// One wrap or reflection of a place outside the axis, which may leave it outside the other end.
inline std::int64_t stepInside(std::int64_t place, std::int64_t length, char boundaryInitial) {
  if (boundaryInitial == 'N') return place < 0 ? 0 : length - 1;
  if (boundaryInitial == 'W') return place < 0 ? place + length : place - length;
  return place < 0 ? -1 - place : 2 * length - 1 - place;
}

/// Random values, and a node that holds them.
struct Source {
  explicit Source(const Layout& shape, int seed = 1) : Source(shape, randomValues(shape, seed)) {}
  Source(Layout shape, Values elements) : layout(std::move(shape)), values(std::move(elements)) {}

  /// Any index is allowed.
  std::complex<double> at(Dimensions index, int component, const std::string& boundary = "ZERO") const {
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t length = layout.dimensions[axis];
      for (std::int64_t& place = index[axis]; place < 0 || place >= length;) {
        if (boundary[0] == 'Z') return 0;
        place = stepInside(place, length, boundary[0]);
      }
    }
    return values[((index[2] * layout.dimensions[1] + index[1]) * layout.dimensions[0] + index[0]) * layout.components +
                  component];
  }

  /// A scene whose `node` has these values in the field.
  std::unique_ptr<TestScene> into(const std::string& node, const std::string& field = "input") const {
    auto scene = std::make_unique<TestScene>("DEF node " + node);
    scene->set("node." + field, bufferOf(layout, values).get());
    return scene;
  }

  Values through(const std::string& node, const std::string& field = "input") const {
    return valuesOf(into(node, field)->get("node"));
  }

  Layout layout;
  Values values;
};

/// `valueAt(index, component)` for each element, in the order of memory.
template <class Function>
Values tabulate(const Layout& layout, const Function& valueAt) {
  Values values;
  for (std::int64_t z = 0; z < layout.dimensions[2]; ++z) {
    for (std::int64_t y = 0; y < layout.dimensions[1]; ++y) {
      for (std::int64_t x = 0; x < layout.dimensions[0]; ++x) {
        for (int component = 0; component < layout.components; ++component)
          values.emplace_back(valueAt(Dimensions{x, y, z}, component));
      }
    }
  }
  return values;
}

}  // namespace test
