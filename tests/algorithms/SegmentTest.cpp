#include <fmt/format.h>
#include <inventor_cuda/SoCudaThreshold.h>

#include "algorithms/segment/Stitching.h"
#include "tests/support/Budgets.h"
#include "tests/support/Messages.h"
#include "tests/support/Properties.h"

using namespace test;

namespace {

const double hole = std::nan("");

std::string blobsOf(const std::string& size, double level = 0.52, double core = 0.56) {
  return fmt::format(
      "DEF scan SoCudaGaussian {{ input SoCudaNoise {{ dimensions {} }} sigma 1.5 1.5 1.5 }} "
      "DEF mask SoCudaThreshold {{ input USE scan  level {} }} "
      "DEF cores SoCudaThreshold {{ input USE scan  level {} }}",
      size, level, core);
}

std::string maskWhere(const std::string& size, const std::string& expression) {
  return fmt::format("DEF mask SoCudaCalculator {{ dimensions {} expression \"{}\" }}", size, expression);
}

Values rowThrough(const Values& values, const std::string& node, const std::string& field = "input",
                  ElementType type = ElementType::FLOAT) {
  return Source({type, {std::ssize(values), 1, 1}}, values).through(node, field);
}

std::vector<double> columnOf(SoCudaNode& table, const std::string& name) {
  const std::vector<std::string> names = layoutOf(table).description.names;
  const Values cells = valuesOf(table);
  std::vector<double> column;
  for (std::size_t cell = std::ranges::find(names, name) - names.begin(); cell < cells.size(); cell += names.size())
    column.push_back(cells[cell].real());
  return column;
}

const std::vector<std::string> segmentingNodes{
    "SoCudaThreshold { input USE scan }",
    "SoCudaThreshold { input USE scan  method TRIANGLE  below TRUE }",
    "SoCudaLabel { input USE mask }",
    "SoCudaLabel { input USE mask  connectivity CORNER  minSize 30  clearBorder TRUE }",
    "SoCudaMorphology { input SoCudaThreshold { input USE scan  level 0.48 }  operation FILL_HOLES }",
    "SoCudaMorphology { input USE mask  operation CLOSE  radius 2 1.5 1 }",
    "SoCudaMorphology { input USE scan  operation TOP_HAT  footprint BOX  radius 7 1 1 }",
    "SoCudaDistance { input USE mask  isSigned TRUE }",
    "SoCudaRegions { labels SoCudaLabel { input USE mask  minSize 20 }  values USE scan }",
    R"(SoCudaRegionMap { labels SoCudaLabel { input USE mask  minSize 20 }
                         values USE scan  expression "surface * stddev" })",
    "SoCudaWatershed { mask USE cores  depth 0.1 }",
    R"(SoCudaWatershed { input USE scan  mask USE cores
                         seeds SoCudaCalculator { a USE scan  expression "a > 0.57 ? 1 + x % 5 : 0" } })"};

}  // namespace

TEST_CASE("segmenting gives the same bits in tiles, within the budget") {
  const bool isImage = GENERATE(false, true);
  const std::string node = GENERATE(from_range(segmentingNodes));
  const std::string text = (isImage ? blobsOf("131 3000 1", 0.56, 0.63) : blobsOf("45 38 260")) + "DEF node " + node;
  CAPTURE(text);
  const auto expected = copyOf(TestScene(text).get("node"));
  REQUIRE(expected);
  const std::size_t budget = 1'900'000;
  const MemoryLimit limit(budget);
  takePeak();
  CHECK((copyOf(TestScene(text).get("node")) == expected));
  CHECK(takePeak() <= budget);
}

TEST_CASE("segmenting gives the same bits on the CPU") {
  if (!onGpu()) return;
  const std::string size = GENERATE("64 50 45", "2500 61 1", "33 1 70");
  const std::string node = GENERATE(from_range(segmentingNodes));
  const std::string scan = "DEF scan SoCudaMedian { input SoCudaNoise { dimensions " + size + " } ";
  const std::string rest =
      "} DEF mask SoCudaThreshold { input USE scan  level 0.55 } DEF cores SoCudaThreshold { input USE scan  level 0.5 "
      "} DEF node " +
      node;
  CAPTURE(size, node);
  const TestScene onCpu(scan + "context SoCudaContext { device SoCudaDevice { type CPU } }" + rest);
  CHECK((bytesOf(TestScene(scan + rest).get("node")) == bytesOf(onCpu.get("node"))));
}

TEST_CASE("morphology is the extreme of its footprint on random arrays") {
  Dice dice(GENERATE(range(0, 60)));
  Layout layout = dice.layout(1500);
  const bool isMask = dice.between(0, 2) == 0;
  if (isMask) layout = {ElementType::UINT8, layout.dimensions};
  if (dice.between(0, 9) == 0) layout.dimensions = {4500, 1, 1};
  Source source(layout);
  const bool erodes = dice.between(0, 1) == 0;
  for (auto& value : isMask ? std::span(source.values) : std::span(source.values).first(0))
    value = (value.real() < 4) != erodes ? 1 : 0;
  const bool isBall = dice.between(0, 1) == 0;
  const int alongX = dice.oneOf({0, 1, 5, 40});
  const Dimensions radius{alongX, dice.between(0, alongX < 40 ? 3 : 1), dice.between(0, alongX < 5 ? 2 : 1)};
  CAPTURE(nameOf(layout.type), layout.dimensions, layout.components, radius, isBall, isMask, erodes);

  std::vector<Dimensions> offsets;
  tabulate(
      {ElementType::FLOAT, {2 * radius[0] + 1, 2 * radius[1] + 1, 2 * radius[2] + 1}}, [&](Dimensions offset, int) {
        double length = 0;
        for (int axis = 0; axis < 3; ++axis) {
          offset[axis] -= radius[axis];
          length += std::pow(static_cast<double>(offset[axis]) / std::max(static_cast<double>(radius[axis]), 1.0), 2);
        }
        if (!isBall || length < 1 + 1e-9) offsets.push_back(offset);
        return 0;
      });
  const double sign = erodes ? -1 : 1;
  const std::string edges = "REFLECT";
  const Values expected = tabulate(layout, [&](const Dimensions& at, int component) {
    double best = -std::numeric_limits<double>::infinity();
    for (const auto& [x, y, z] : offsets)
      best = std::max(best, sign * source.at({at[0] + x, at[1] + y, at[2] + z}, component, edges).real());
    return sign * best;
  });
  CHECK(
      (source.through(fmt::format("SoCudaMorphology {{ operation {} footprint {} radius {} }}",
                                  erodes ? "ERODE" : "DILATE", isBall ? "BALL" : "BOX", wordsOf(radius))) == expected));
}

TEST_CASE("a distance is exact far from any border") {
  const bool isSigned = GENERATE(false, true);
  const Layout layout{ElementType::UINT8,
                      GENERATE(Dimensions{37, 90, 70}, Dimensions{1, 300, 5}, Dimensions{150, 1, 99})};
  const std::vector<Dimensions> points{{0, 0, 3}, {layout.dimensions[0] - 1, layout.dimensions[1] / 2, 0}};
  const Source mask(layout, tabulate(layout, [&](const Dimensions& at, int) {
                      return (std::ranges::count(points, at) > 0) == isSigned;
                    }));
  const Values expected = tabulate(layout, [&](const Dimensions& at, int) {
    double least = INFINITY;
    for (const auto& [x, y, z] : points)
      least = std::min(least, std::sqrt(std::pow(x - at[0], 2) + std::pow(y - at[1], 2) + std::pow(z - at[2], 2)));
    return static_cast<float>(!isSigned ? least : least == 0 ? 1 : -least);
  });
  CHECK((mask.through(isSigned ? "SoCudaDistance { isSigned TRUE }" : "SoCudaDistance { }") == expected));
}

TEST_CASE("an empty mask, a full one and a single sample are segmented") {
  const Dimensions size =
      GENERATE(Dimensions{1, 1, 1}, Dimensions{32, 1, 1}, Dimensions{1, 9, 1}, Dimensions{33, 4, 5});
  const double fill = GENERATE(0, 1);
  CAPTURE(size, fill);
  const Layout layout{ElementType::UINT8, size};
  const Source mask(layout, Values(layout.sampleCount(), fill));
  CHECK(mask.through("SoCudaLabel { }") == mask.values);
  CHECK(mask.through("SoCudaWatershed { }", "mask") == mask.values);
  CHECK(mask.through("SoCudaMorphology { operation OPEN }") == mask.values);
  CHECK(mask.through("SoCudaMorphology { operation FILL_HOLES }") == mask.values);
  CHECK(mask.through("SoCudaRegionMap { expression \"count > 0 ? label : 0\" }", "labels") == mask.values);
  CHECK(mask.through("SoCudaThreshold { }") == Values(layout.sampleCount(), 0));
  CHECK(mask.through("SoCudaDistance { }") == Values(layout.sampleCount(), fill > 0 ? INFINITY : 0));
  CHECK(columnOf(mask.into("SoCudaRegions { }", "labels")->get("node"), "count") ==
        std::vector<double>(static_cast<std::size_t>(fill), static_cast<double>(layout.sampleCount())));
}

TEST_CASE("an array without samples is segmented") {
  const auto [node, field] = GENERATE(table<std::string, std::string>({{"Threshold", "input"},
                                                                       {"Morphology", "input"},
                                                                       {"Distance", "input"},
                                                                       {"Label", "input"},
                                                                       {"Watershed", "mask"},
                                                                       {"Regions", "labels"},
                                                                       {"RegionMap", "labels"}}));
  CHECK(rowThrough({}, "SoCuda" + node + " { }", field).empty());
}

TEST_CASE("NaN is in no mask, no footprint, no basin and no statistics") {
  CHECK(rowThrough({1, hole, 9, 0}, "SoCudaThreshold { }") == Values{0, 0, 1, 0});
  CHECK(rowThrough({1, hole, 9, 0}, "SoCudaThreshold { level 1  below TRUE }") == Values{1, 0, 0, 1});
  CHECK(rowThrough({hole, hole}, "SoCudaThreshold { }") == Values{0, 0});
  CHECK(rowThrough({-1, hole, 9, 0}, "SoCudaLabel { }") == Values{1, 0, 2, 0});
  CHECK(rowThrough({5, hole, -hole, -2}, "SoCudaMorphology { }") == Values{5, 5, -2, -2});
  CHECK(rowThrough({1, 2, hole, 2, 1}, "SoCudaWatershed { }") == Values{1, 1, 0, 2, 2});

  const auto scene = Source({ElementType::FLOAT, {6, 1, 1}}, {1, 1, 1, hole, 2, 3}).into("SoCudaRegions { }", "labels");
  scene->set("node.values", bufferOf({ElementType::FLOAT, {6, 1, 1}}, {2, hole, 4, 7, hole, INFINITY}).get());
  CHECK(columnOf(scene->get("node"), "count") == std::vector<double>{3, 1, 1});
  CHECK(columnOf(scene->get("node"), "sum") == std::vector<double>{6, 0, INFINITY});
  CHECK(columnOf(scene->get("node"), "stddev")[0] == 1);
  CHECK(std::isnan(columnOf(scene->get("node"), "mean")[1]));
}

TEST_CASE("a threshold compares in the input's own precision, and tells its level") {
  CHECK(rowThrough({0.1F, 0.100001}, "SoCudaThreshold { level 0.1 }") == Values{0, 1});
  CHECK(rowThrough({2e9, 2e9 + 1}, "SoCudaThreshold { level 2000000000.5 }", "input", ElementType::INT32) ==
        Values{0, 1});
  CHECK(rowThrough({9, 10}, "SoCudaThreshold { level 9.9999999999 }", "input", ElementType::UINT8) == Values{0, 1});
  const auto scene = Source({ElementType::INT16, {4, 1, 1}}, {-3, -2, 8, 9}).into("SoCudaThreshold { }");
  CHECK(scene->get<SoCudaThreshold>("node").getLevel() == -2);
  CHECK(rowThrough({1, 51, 51, 51, 100, 100}, "SoCudaThreshold { }", "input", ElementType::INT32) ==
        Values{0, 0, 0, 0, 1, 1});
}

TEST_CASE("a checkerboard has an object in every other sample, and a spiral is one") {
  const MemoryLimit limit(GENERATE(0, 1'000'000));
  const TestScene board(maskWhere("61 60 90", "(x + y + z) % 2") + "DEF labels SoCudaLabel { input USE mask }" +
                        "DEF joined SoCudaLabel { input USE mask  connectivity EDGE }");
  CHECK(statisticsOf(board.get("labels")).max == 61 * 30 * 90);
  CHECK(statisticsOf(board.get("joined")).max == 1);
  const TestScene spiral(
      maskWhere(
          "601 601 1",
          "r = hypot(x - 300, y - 300); r < 295 && r > 9 && fract(r / 6 - atan2(y - 300, x - 300) / 2 / pi) < 0.5") +
      "DEF labels SoCudaLabel { input USE mask  minSize 30 }");
  CHECK(statisticsOf(spiral.get("labels")).max == 1);
}

TEST_CASE("sparse labels take memory by their number") {
  const TestScene scene(R"iv(
    DEF labels SoCudaCalculator { dimensions 300 200 1  doublePrecision TRUE
                                  expression "4294967295 - 70001 * (floor(x / 2) + 150 * y)" }
    DEF table SoCudaRegions { labels USE labels }
    DEF picked SoCudaRegionMap { labels USE labels  expression "label * (firstY == 0)" })iv");
  takePeak();
  const std::vector<double> labels = columnOf(scene.get("table"), "label");
  CHECK(takePeak() < 20'000'000);
  REQUIRE(labels.size() == 30000);
  CHECK(std::ranges::is_sorted(labels));
  CHECK(labels.back() == 4294967295);
  CHECK(columnOf(scene.get("table"), "count") == std::vector<double>(30000, 2));
  Values expected = valuesOf(scene.get("labels"));
  std::fill(expected.begin() + 300, expected.end(), 0);
  CHECK((valuesOf(scene.get("picked")) == expected));
}

TEST_CASE("a large region's sums carry beyond 64 bits") {
  const TestScene scene(R"(DEF table SoCudaRegions { labels SoCudaMemset { dimensions 100 70 60  value 3 }
    values SoCudaCalculator { dimensions 100 70 60  doublePrecision TRUE  expression "z % 2 * 4e9 - 1e9" } })");
  CHECK(columnOf(scene.get("table"), "sum") == std::vector<double>{420000 * 1e9});
  CHECK(columnOf(scene.get("table"), "stddev") == std::vector<double>{2e9});
  CHECK(columnOf(scene.get("table"), "centroidY") == std::vector<double>{34.5});
}

TEST_CASE("more objects than UINT32 numbers are an error") {
  inventor_cuda::algorithms::Stitching stitching({});
  stitching.add(2, {}, {}, {});
  CHECK_THROWS_WITH(stitching.add(UINT32_MAX - 1, {}, {}, {}), mentions("more than 4294967295 objects"));
}

TEST_CASE("a region map gives labels only where its expression can give nothing else") {
  const Source labels({ElementType::UINT8, {6, 1, 1}}, {7, 7, 0, 3, 0, 7});
  CHECK(labels.through("SoCudaRegionMap { expression \"a = count > 1; a ? label : 0\" }", "labels") ==
        Values{7, 7, 0, 0, 0, 7});
  const auto scene = labels.into("SoCudaRegionMap { expression \"count > 1 ? label : 1\" }", "labels");
  CHECK(layoutOf(scene->get("node")).type == ElementType::FLOAT);
  const Values mapped = valuesOf(scene->get("node"));
  CHECK(mapped[0] == 7.0);
  CHECK(std::isnan(mapped[2].real()));
  CHECK(mapped[3] == 1.0);
}

TEST_CASE("what cannot be segmented is refused with the field and the cause") {
  const auto [node, cause] = GENERATE(table<std::string, std::string>(
      {{"Label { input SoCudaNoise { components 3 } }", "input: it has 3 components"},
       {"Threshold { input SoCudaFft { input USE noise } }", "input: the array must be real"},
       {"Regions { labels SoCudaBufferObject { values [ 1, 2.5 ] } }", "labels: it holds 2.5"},
       {"Watershed { mask USE noise  seeds SoCudaMemset { dimensions 9 9 9  type INT8  value -1 } }",
        "seeds: it holds -1"},
       {"Regions { labels SoCudaLabel { input USE noise }  values SoCudaNoise { dimensions 9 9 8 } }",
        "values: its size"},
       {"Regions { values USE noise }", "labels: the field is empty"},
       {"Watershed { seeds USE noise }", "mask: the field is empty"},
       {"RegionMap { labels USE noise  expression \"size\" }", "is unknown; there are label, count"},
       {"RegionMap { labels USE noise  expression \"mean\" }", "values: the field is empty"},
       {"Morphology { input SoCudaNoise { dimensions 1 900 900 }  radius 1 400 400 }",
        "radius: the ball is 801 by 801"},
       {"Distance { units WORLD  input SoCudaNoise { dimensions 9 9 9  matrix 1 0 0 0  0.3 1 0 0  0 0 1 0  0 0 0 1 "
        "} }",
        "units: the array's x and y axes are not at a right angle"}}));
  const TestScene scene("DEF noise SoCudaNoise { dimensions 9 9 9 } DEF node SoCuda" + node);
  Messages messages;
  CHECK_FALSE(scene.get("node").getOutput());
  CHECK_THAT(messages.takeOne(), mentions("\"node\"") && mentions(cause));
}

TEST_CASE("a clump that is too large to flood is named before any flooding") {
  const MemoryLimit limit(1'000'000);
  const TestScene scene(maskWhere("90 80 70", "x < 50") + "DEF node SoCudaWatershed { mask USE mask }");
  Messages messages;
  CHECK_FALSE(scene.get("node").getStatistics());
  CHECK_THAT(messages.takeOne(), mentions("\"node\"") && mentions("in a box of 51 x 80 x 70"));
}
