#include "inventor_cuda/drawing/Ticks.h"
#include "tests/support/Arrays.h"
#include "tests/support/Canvas.h"

using namespace test;

namespace {

std::string labelsOf(double low, double high, bool isLogarithmic = false) {
  const inventor_cuda::algorithms::ScaleRule rule{low, high, false, isLogarithmic};
  std::string labels;
  for (const inventor_cuda::Tick& tick : inventor_cuda::ticksOf(rule.resolve(nullptr, 1), 6))
    labels += tick.label + ' ';
  return labels;
}

/// The rows of a bar of one colour, times its width.
constexpr int barPixels = 80 * 12;

const std::string noise = " SoCudaNoise { dimensions 4 4 1  components 1 } ";
const std::string aside = unitView + "Translation { translation -100 0 0 }";
const std::string redMap = " DEF map SoCudaColorMap { colors 1 0 0  legend \"Heat\" } ";

}  // namespace

TEST_CASE("a legend's labels are round numbers within the range") {
  CHECK(labelsOf(0, 1) == "0 0.2 0.4 0.6 0.8 1 ");
  CHECK(labelsOf(-0.31F, 0.3F) == "-0.2 0 0.2 ");
  CHECK(labelsOf(-1024, 3071) == "-1000 0 1000 2000 3000 ");
  CHECK(labelsOf(5000000.25, 5000001.5) == "5000000.5 5000001 5000001.5 ");
  CHECK(labelsOf(1e-3F, 1e6, true) == "0.01 1 100 10000 1e+06 ");
  CHECK(labelsOf(2, 9, true) == "2 4 6 8 ");
  CHECK(labelsOf(3, 3).empty());
}

TEST_CASE("every node that draws with a titled map shows its legend, in front of the scene") {
  const std::string node =
      GENERATE("SoCudaTexture2 { input", "SoCudaHeightField { input", "SoCudaSlice { input", "SoCudaVolume { input",
               "SoCudaShape { vertices SoCudaNoise { dimensions 16 1 1  components 3 } colors",
               "SoCudaPointCloud { vertices SoCudaNoise { dimensions 16 1 1  components 3 } colors");
  const TestScene scene(
      unitView + "Separator { renderCulling OFF  Translation { translation 0 0 -5 } ClipPlane { plane 0 0 1 -9 }" +
      node + noise + "colorMap" + redMap + "} }" + unlit + "BaseColor { rgb 0 0 1 }" + unitSquare);
  Canvas canvas(240, 240);
  const Picture picture = canvas.draw(scene);
  CHECK(picture.countOf(red) == barPixels);
  CHECK(picture.pixel(100, 200) == blue);
  scene.set("map.legend", "");
  CHECK(canvas.draw(scene).countOf(blue) == 240 * 240);
}

TEST_CASE("a legend is drawn once, and different ones stand side by side") {
  const std::string ranged = "DEF map SoCudaColorMap { colors 1 0 0  range 0 1  legend \"Heat\" }";
  const Picture picture = Canvas(320, 240).draw(
      TestScene(aside + ranged + "SoCudaSlice { input" + noise +
                "colorMap USE map } SoCudaColorMap { colors 0 1 0  range 0 5  legend \"Cold\" }"));
  CHECK(picture.countOf(red) == barPixels);
  CHECK(picture.countOf(green) == barPixels);
}

TEST_CASE("a legend follows the data's range") {
  const TestScene scene(aside + "SoCudaSlice { input DEF data SoCudaConvert { input" + noise + "} colorMap" + redMap +
                        "}");
  Canvas canvas(240, 240);
  const Picture before = canvas.draw(scene);
  scene.set("data.scale", "70");
  CHECK(canvas.draw(scene).differencesFrom(before) > 20);
}
