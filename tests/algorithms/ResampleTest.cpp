#include <cmath>

#include "tests/support/DataFiles.h"
#include "tests/support/Messages.h"
#include "tests/support/Properties.h"
#include "tests/support/Trust.h"

using namespace test;

namespace {

/// A row of floats in a NRRD file.
std::string rowIn(const TempFolder& folder, const std::string& name, const std::string& values, double origin,
                  double step, const std::string& more = "space: RAS\n") {
  const auto count = std::ranges::count(values, ' ') + 1;
  const std::string text = "NRRD0004\ntype: uint8\ndimension: 1\nencoding: ascii\nsizes: " + std::to_string(count) +
                           '\n' + more + "space directions: (" + std::to_string(step) + ",0,0)\nspace origin: (" +
                           std::to_string(origin) + ",0,0)\n\n" + values;
  return "SoCudaFile { filename \"" + folder.write(name + ".nrrd", text) + "\" }";
}

/// NaN becomes -1, so that results can be compared.
std::vector<double> resultOf(const std::string& node) {
  const TestScene scene("DEF result " + node);
  std::vector<double> numbers;
  for (const auto value : valuesOf(scene.get("result")))
    numbers.push_back(std::isnan(value.real()) ? -1 : value.real());
  return numbers;
}

using Numbers = std::vector<double>;

}  // namespace

TEST_CASE("resampling gives a polynomial's values, through two oblique matrices") {
  const std::string interpolation = GENERATE("LINEAR", "CUBIC");
  const std::string precision = GENERATE("TRUE", "FALSE");
  const double bend = interpolation == "CUBIC" ? 0.25 : 0;
  const TestScene scene("DEF result SoCudaResample { interpolation " + interpolation +
                        " input SoCudaCalculator { doublePrecision " + precision + " t " + std::to_string(bend) +
                        R"iv( dimensions 40 41 42  matrix 0 2 0 0  -1 0 0 0  0 0 0.5 0  5400020.1 -40 -10 1
      expression [ "3 * x - y + t * z * z", "z" ] }
    like SoCudaNoise { dimensions 9 8 7  matrix 0.6 0.8 0 0  -0.8 0.6 0.1 0  0 0.3 0.7 0  5400000.2 1 -2 1 } })iv");
  const Layout layout = layoutOf(scene.get("result"));
  const Values expected = tabulate(layout, [&](Dimensions at, int component) {
    const auto [i, j, k] =
        std::array{static_cast<double>(at[0]), static_cast<double>(at[1]), static_cast<double>(at[2])};
    const double x = (0.8 * i + 0.6 * j + 0.3 * k + 41) / 2;
    const double y = 19.9 - 0.6 * i + 0.8 * j;
    const double z = (0.1 * j + 0.7 * k + 8) * 2;
    return component == 0 ? 3 * x - y + bend * z * z : z;
  });
  CHECK(layout.dimensions == Dimensions{9, 8, 7});
  CHECK(relativeError(valuesOf(scene.get("result")), expected) < (precision == "TRUE" ? 1e-10 : 1e-6));
}

TEST_CASE("resampling onto a mirrored grid gives the same samples, of any type") {
  Dice dice(GENERATE(range(0, 30)));
  const Source source(dice.layout(5000));
  const auto [width, height, depth] = source.layout.dimensions;
  const std::string grid = std::to_string(width) + ' ' + std::to_string(height) + ' ' + std::to_string(depth);
  const Values mirrored = tabulate(source.layout, [&](Dimensions at, int component) {
    return source.at({source.layout.dimensions[0] - 1 - at[0], at[1], at[2]}, component);
  });
  CHECK(source.through("SoCudaResample { like SoCudaNoise { dimensions " + grid + " matrix -1 0 0 0 0 1 0 0 0 0 1 0 " +
                       std::to_string(width - 1) + " 0 0 1 } }") == mirrored);
}

TEST_CASE("a new spacing keeps the array's place, and smooths before it shrinks") {
  const TestScene scene(R"iv(DEF result SoCudaResample { spacing 6 0 0
    input SoCudaCalculator { dimensions 60 2 1  matrix 2 0 0 0  0 1 0 0  0 0 1 0  11 0 0 1  expression "x % 2" } })iv");
  CHECK(layoutOf(scene.get("result")).dimensions == Dimensions{20, 2, 1});
  checkMatrix(scene.get("result"), {6, 0, 0, 13, 0, 1, 0, 0, 0, 0, 1, 0});
  CHECK(valuesOf(scene.get("result")).at(10).real() == Approx(0.5).margin(0.01));
  scene.set("result.interpolation", "LINEAR");
  CHECK(valuesOf(scene.get("result")).at(10) == 1.0);

  scene.set("result.spacing", "-1 0 0");
  CHECK_THAT(failureOf(scene.get("result")), mentions("spacing: -1"));
  scene.set("result.spacing", "1e-20 0 0");
  CHECK_THAT(failureOf(scene.get("result")), mentions("too small"));
}

TEST_CASE("shrinking averages around scattered holes, and keeps a large one") {
  CHECK(resultOf(R"iv(SoCudaResample { spacing 10 0 0  input SoCudaCalculator { dimensions 60 1 1
    expression "x % 7 == 0 || x >= 40 ? nan : 4" } })iv") == Numbers{4, 4, 4, 4, -1, -1});
}

TEST_CASE("outside the input there is NaN or the background, and labels are never blended") {
  const std::string like = " like SoCudaNoise { dimensions 8 1 1  matrix 0.5 0 0 0  0 1 0 0  0 0 1 0  -1 0 0 1 } }";
  CHECK(resultOf("SoCudaResample { input SoCudaBufferObject { values [ 2, 4 ] }" + like) ==
        Numbers{-1, 2, 2, 3, 4, 4, -1, -1});
  CHECK(resultOf("SoCudaResample { input SoCudaBufferObject { type UINT32  values [ 4000000001, 7 ]  meaning LABELS }" +
                 like) == Numbers{0, 4000000001, 4000000001, 7, 7, 7, 0, 0});
  CHECK(resultOf("SoCudaResample { input SoCudaCalculator { dimensions 3 1 1  expression \"x == 1 ? nan : 5\" }" +
                 like) == Numbers{-1, 5, 5, -1, -1, -1, 5, 5});
}

TEST_CASE("inputs in one space meet in the world, and all else goes by index") {
  const TempFolder folder;
  const std::string scan = rowIn(folder, "scan", "10 20 30 40", 0, 1);
  const std::string mirrored = rowIn(folder, "mirrored", "1 2 3 4", 3, -1);
  const auto combined = [](const std::string& a, const std::string& b, const std::string& expression = "a + b") {
    return "SoCudaCalculator { a " + a + " b " + b + " expression \"" + expression + "\" }";
  };
  const auto box = [](const std::string& input, int start) {
    return "SoCudaExtract { input " + input + " origin " + std::to_string(start) + " 0 0  size 3 0 0 }";
  };

  CHECK(resultOf(combined(scan, mirrored)) == Numbers{14, 23, 32, 41});
  CHECK(resultOf(combined(mirrored, scan)) == Numbers{41, 32, 23, 14});
  const std::string coarse = rowIn(folder, "coarse", "2 4", 0, 2);
  CHECK(resultOf(combined(scan, "SoCudaConvert { input " + coarse + " }")) == Numbers{12, 23, 34, 44});
  CHECK(resultOf(combined(scan, "SoCudaExtract { meaning LABELS  input " + coarse + " }")) == Numbers{12, 24, 34, 44});
  CHECK_THAT(noticeOf(TestScene("DEF a " + combined(scan, coarse)).get("a")),
             mentions("b: ") && mentions("meaning LABELS"));
  CHECK(resultOf(combined(scan, box(mirrored, 0))) == Numbers{-1, 23, 32, 41});
  CHECK(resultOf(combined(box(scan, 1), scan)) == Numbers{40, 60, 80});

  CHECK(resultOf(combined(box(scan, 1), box("SoCudaMedian { size 1 1 1  input " + scan + " }", 0), "a - b")) ==
        Numbers{10, 10, 10});
  CHECK(resultOf(combined(scan, rowIn(folder, "bare", "1 2 3 4", 3, -1, "space dimension: 3\n"))) ==
        Numbers{11, 22, 33, 44});
  CHECK(resultOf(combined("SoCudaReduce { input " + mirrored + " }", scan)) == Numbers{20, 30, 40, 50});
  CHECK(resultOf(combined(scan, mirrored, "a + sample(b, x)")) == Numbers{11, 22, 33, 44});
  CHECK(resultOf(combined("SoCudaFft { input " + scan + " }", "SoCudaFft { input " + mirrored + " }")).at(0) == 110);

  const TestScene rescaled(
      "DEF result " + combined("DEF first SoCudaConvert { lengthUnit mm  input " + scan + " }",
                               "SoCudaConvert { lengthUnit mm  input " + rowIn(folder, "long", "2 4", 0, 2000) + " }"));
  CHECK(valuesOf(rescaled.get("result")).at(1).real() == Approx(22.001));
  rescaled.set("first.lengthUnit", "m");
  CHECK(valuesOf(rescaled.get("result")).at(1) == 23.0);
  CHECK(resultOf(combined("SoCudaConvert { lengthUnit um  input " + scan + " }", mirrored)) == Numbers{14, 23, 32, 41});

  const Trust trust;
  const auto kernel = [&](const std::string& source) {
    return "SoCudaKernel { fields [ SFNode A, SFNode B ]  A " + scan + " B " + mirrored + " source \"" + source +
           "\" }";
  };
  CHECK(resultOf(kernel("out = A + B;")) == Numbers{14, 23, 32, 41});
  CHECK(resultOf(kernel("out = A + B.at(x);")) == Numbers{11, 22, 33, 44});
  if (onGpu()) {
    CHECK(resultOf(kernel(
              "__global__ void f(const unsigned char* A, const unsigned char* B, float* out) {"
              "  if (threadIdx.x < 4 && threadIdx.y == 0) out[threadIdx.x] = A[threadIdx.x] + B[threadIdx.x]; }")) ==
          Numbers{14, 23, 32, 41});
  }

  const auto onMap = [&](const std::string& space) {
    return rowIn(folder, space, "1 2 3 4", 0, 1, "space dimension: 3\nInventorCuda:={\"space\":\"" + space + "\"}\n");
  };
  CHECK(resultOf(combined(onMap("map"), onMap("EPSG:32632"))) == Numbers{2, 4, 6, 8});
  CHECK_THAT(failureOf(TestScene("DEF a " + combined(onMap("EPSG:32632"), onMap("EPSG:32633"))).get("a")),
             mentions("b: its space is EPSG:32633"));
  CHECK_THAT(failureOf(TestScene("DEF a " + combined(mirrored, onMap("map"))).get("a")), mentions("RAS"));
  CHECK_THAT(noticeOf(TestScene("DEF a " + combined(scan, rowIn(folder, "far", "1 2", 90, 1))).get("a")),
             mentions("apart"));
  CHECK_THAT(noticeOf(TestScene("DEF a " + combined(scan, rowIn(folder, "off", "1 2 3 4", 3, 1))).get("a")),
             mentions("in part"));
}
