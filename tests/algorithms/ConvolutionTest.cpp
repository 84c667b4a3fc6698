#include <fmt/format.h>

#include "tests/support/Properties.h"

using namespace test;

namespace {

/// By the definition. The middle of an even kernel is the later of its two middle weights.
Values convolved(const Source& source, const Source& kernel, const std::string& boundary) {
  const Dimensions& size = kernel.layout.dimensions;
  return tabulate(source.layout, [&](Dimensions at, int component) {
    std::complex<double> sum = 0;
    for (std::int64_t tap = 0; tap < std::ssize(kernel.values); ++tap) {
      const Dimensions from{at[0] + size[0] / 2 - tap % size[0], at[1] + size[1] / 2 - tap / size[0] % size[1],
                            at[2] + size[2] / 2 - tap / size[0] / size[1]};
      sum += kernel.values[tap].real() * source.at(from, component, boundary);
    }
    return sum;
  });
}

Values convolvedAlongAxes(Source source, const std::array<Values, 3>& lines, const std::string& boundary) {
  for (int axis = 0; axis < 3; ++axis) {
    Layout line{ElementType::DOUBLE, {1, 1, 1}};
    line.dimensions[axis] = std::ssize(lines[axis]);
    if (source.layout.dimensions[axis] > 1) source.values = convolved(source, {line, lines[axis]}, boundary);
  }
  return source.values;
}

Values bellOf(double sigma) {
  const auto radius = static_cast<int>(std::lround(4 * sigma));
  Values weights;
  for (int offset = -radius; offset <= radius; ++offset)
    weights.emplace_back(offset == 0 ? 1 : std::exp(-offset * offset / (2 * sigma * sigma)));
  const std::complex<double> sum = std::accumulate(weights.begin(), weights.end(), std::complex<double>());
  for (auto& weight : weights) weight /= sum;
  return weights;
}

/// Smoothing shrinks signed values, and leaves the rounding errors of their former size.
double roomFor(const Layout& layout) { return 10 * toleranceFor(layout.type); }

void checkGaussian(const Layout& layout, const std::array<double, 3>& sigma, const std::string& boundary) {
  CAPTURE(nameOf(layout.type), layout.dimensions, layout.components, sigma, boundary);
  const Source source(layout);
  const auto scene = source.into("SoCudaGaussian { sigma " + wordsOf(sigma) + " boundary " + boundary + " }");
  CHECK(layoutOf(scene->get("node")) == layout.asFloating());
  const Values expected = convolvedAlongAxes(source, {bellOf(sigma[0]), bellOf(sigma[1]), bellOf(sigma[2])}, boundary);
  CHECK(relativeError(valuesOf(scene->get("node")), expected) < roomFor(layout));
}

Values byNode(const Source& source, const Source& kernel, const std::string& fields) {
  const auto scene = source.into("SoCudaConvolution { " + fields + " }");
  scene->set("node.kernel", bufferOf(kernel.layout, kernel.values).get());
  return valuesOf(scene->get("node"));
}

}  // namespace

TEST_CASE("a Gaussian agrees with its definition on random arrays") {
  Dice dice(GENERATE(range(0, 120)));
  const Layout layout = dice.layout(12000, ElementType::COMPLEX_DOUBLE);
  std::array<double, 3> sigma{};
  for (double& along : sigma) along = dice.oneOf({0.0, 0.25, 0.75, 1.0, 1.5, 2.0, 3.25, 11.0});
  checkGaussian(layout, sigma, boundaries.at(dice.between(0, 3)));
}

TEST_CASE("a Gaussian is right across many tiles, for each length of its kernel") {
  const int radius = GENERATE(1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 13, 16, 17, 30);
  const double sigma = radius / 4.0;
  checkGaussian({ElementType::FLOAT, {radius % 2 == 0 ? 260 : 259, 150, 1}}, {sigma, sigma, sigma},
                boundaries.at(radius % 4));
  checkGaussian({ElementType::FLOAT, {36, 17, 70}}, {sigma, sigma, sigma}, boundaries.at((radius + 1) % 4));
}

TEST_CASE("a Gaussian's sigma can be in the world's units") {
  const TestScene scene(R"(
    DEF scan SoCudaNoise { dimensions 20 15 9  matrix 0 0.5 0 0  -2 0 0 0  0 0 4 0  7 8 9 1 }
    DEF world SoCudaGaussian { input USE scan  sigma 2 2 2  units WORLD }
    DEF samples SoCudaGaussian { input USE scan  sigma 4 1 0.5 })");
  CHECK(valuesOf(scene.get("world")) == valuesOf(scene.get("samples")));
  CHECK(layoutOf(scene.get("world")) == layoutOf(scene.get("scan")));
}

TEST_CASE("a NaN reaches only as far as the kernel does") {
  Source source({ElementType::FLOAT, {100, 90, 1}});
  source.values[40 * 100 + 50] = std::nan("");
  CHECK(statisticsOf(source.into("SoCudaGaussian { sigma 1.25 0.75 0 }")->get("node")).nanCount == 11 * 7);
  const Values large = byNode(source, Source({ElementType::FLOAT, {31, 29, 1}}), "");
  CHECK(std::ranges::count_if(large, [](auto value) { return std::isnan(value.real()); }) == 31 * 29);
  const Values cross =
      byNode(source, Source({ElementType::FLOAT, {5, 3, 1}}, {0, 0, 1, 0, 0, 1, 1, 0, 1, 1, 0, 0, 1, 0, 0}), "");
  CHECK(std::ranges::count_if(cross, [](auto value) { return std::isnan(value.real()); }) == 6);
}

TEST_CASE("a no-data mark reaches only as far as the kernel does") {
  Source source({ElementType::FLOAT, {100, 90, 1}}, Values(9000, 1));
  source.values[40 * 100 + 50] = GENERATE(-3.4e38, 1e20);
  const Values sums = byNode(source, Source({ElementType::FLOAT, {31, 29, 1}}, Values(899, 1)), "");
  CHECK(std::ranges::count(sums, 899.0) == 9000 - 899);
}

TEST_CASE("a convolution agrees with its definition on random arrays and kernels") {
  Dice dice(GENERATE(range(0, 100)));
  const Source source(dice.layout(5000, ElementType::COMPLEX_DOUBLE));
  Layout box{dice.oneOf({ElementType::FLOAT, ElementType::DOUBLE, ElementType::INT8}), {}};
  for (std::int64_t& side : box.dimensions) side = dice.oneOf({1, 1, 2, 3, 4, 5});
  box.dimensions[dice.between(0, 2)] += dice.oneOf({0, 0, 14});
  const Source kernel(box, 2);
  const std::string& boundary = boundaries.at(dice.between(0, 3));
  CAPTURE(nameOf(source.layout.type), source.layout.dimensions, source.layout.components, box.dimensions, boundary);
  CHECK(relativeError(byNode(source, kernel, "boundary " + boundary), convolved(source, kernel, boundary)) <
        roomFor(source.layout));
}

TEST_CASE("a separable kernel, even or odd, runs along each axis longer than 1") {
  Dice dice(GENERATE(range(0, 50)));
  const Source source(dice.layout(12000));
  const Source line({ElementType::FLOAT, {dice.between(1, 20), 1, 1}}, 2);
  const std::string& boundary = boundaries.at(dice.between(0, 3));
  CAPTURE(nameOf(source.layout.type), source.layout.dimensions, source.layout.components, line.values.size(), boundary);
  CHECK(relativeError(byNode(source, line, "separable TRUE  boundary " + boundary),
                      convolvedAlongAxes(source, {line.values, line.values, line.values}, boundary)) <
        roomFor(source.layout));
}

TEST_CASE("a large kernel goes through the FFT, with the same result", "[fft]") {
  const auto [layout, size] = GENERATE(table<Layout, Dimensions>({
      {{ElementType::DOUBLE, {45, 50, 1}}, {30, 27, 1}},
      {{ElementType::FLOAT, {45, 50, 1}}, {130, 17, 1}},
      {{ElementType::DOUBLE, {700, 2, 1}}, {601, 1, 1}},
      {{ElementType::UINT8, {1, 44, 45}, 2}, {1, 29, 30}},
  }));
  const std::string boundary = GENERATE(from_range(boundaries));
  CAPTURE(size, boundary);
  const Source source(layout);
  const Source kernel({ElementType::FLOAT, size}, 2);
  Values result;
  CHECK(costOf(&Counters::plans, [&] { result = byNode(source, kernel, "boundary " + boundary); }) > 0);
  CHECK(relativeError(result, convolved(source, kernel, boundary)) < roomFor(layout));
}

TEST_CASE("a GPU takes a flat kernel of a middling size in tiles, with the same result", "[gpu]") {
  const auto [layout, size] = GENERATE(table<Layout, Dimensions>({
      {{ElementType::FLOAT, {110, 201, 1}}, {17, 16, 1}},
      {{ElementType::FLOAT, {210, 215, 1}}, {30, 27, 1}},
      {{ElementType::UINT8, {50, 9, 3}, 3}, {19, 18, 1}},
      {{ElementType::COMPLEX_FLOAT, {33, 20, 2}}, {80, 71, 1}},
      {{ElementType::INT16, {60, 130, 1}}, {3, 100, 1}},
  }));
  const std::string boundary = GENERATE(from_range(boundaries));
  CAPTURE(size, boundary);
  const Source source(layout);
  const Source kernel({ElementType::FLOAT, size}, 2);
  Values result;
  CHECK(costOf(&Counters::plans, [&] { result = byNode(source, kernel, "boundary " + boundary); }) == 0);
  CHECK(relativeError(result, convolved(source, kernel, boundary)) < roomFor(layout));
}

TEST_CASE("the FFT method follows a change of the kernel, the input or the boundary", "[fft]") {
  const TestScene scene(R"(DEF node SoCudaConvolution { input DEF image SoCudaNoise { dimensions 40 36 1 }
                                                       kernel DEF kernel SoCudaNoise { dimensions 32 32 1 } })");
  scene.set("kernel.dimensions", GENERATE("32 32 1", "130 20 1"));
  const auto sourceOf = [&](const char* name) { return Source(layoutOf(scene.get(name)), valuesOf(scene.get(name))); };
  for (const char* target : {"node.boundary", "kernel.seed", "image.seed"}) {
    scene.get("node").getOutput();
    scene.set(target, target[0] == 'n' ? "WRAP" : "5");
    CHECK(relativeError(valuesOf(scene.get("node")), convolved(sourceOf("image"), sourceOf("kernel"), "WRAP")) < 1e-5);
  }
}

TEST_CASE("a large volume's Gaussian, which a GPU makes in one pass, is that of its axes one by one", "[gpu]") {
  const auto [size, type, sigma, boundary] =
      GENERATE(table<std::string, std::string, std::array<double, 3>, std::string>(
          {{"256 128 130", "FLOAT", {2, 2, 2}, "REFLECT"},
           {"181 217 111", "INT16", {1, 3, 0.6}, "ZERO"},
           {"70 17 4000", "UINT8", {0, 0.3, 3}, "WRAP"},
           {"1030 1025 4", "UINT16", {2.9, 0, 2}, "NEAREST"}}));
  CAPTURE(size);
  const auto gaussian = [edges = boundary](const std::string& widths, const std::string& input) {
    return " SoCudaGaussian { boundary " + edges + " sigma " + widths + " input " + input + " }";
  };
  const std::string noise =
      "DEF noise SoCudaConvert { scale 100  type " + type + " input SoCudaNoise { dimensions " + size + " } }";
  const std::string inPlanes =
      gaussian(fmt::format("{} {} 0", sigma[0], sigma[1]), "SoCudaConvert { type DOUBLE  input USE noise }");
  const TestScene scene("DEF error SoCudaCalculator { expression \"abs(a - b)\"  a" +
                        gaussian(fmt::format("{} {} {}", sigma[0], sigma[1], sigma[2]), noise) + " b" +
                        gaussian(fmt::format("0 0 {}", sigma[2]), inPlanes) + " }");
  CHECK(statisticsOf(scene.get("error")).nanCount == 0);
  CHECK(statisticsOf(scene.get("error")).max < 1e-4);
}
