#include <Inventor/nodes/SoCoordinate3.h>
#include <Inventor/nodes/SoInfo.h>
#include <Inventor/nodes/SoText2.h>
#include <inventor_cuda/SoCudaConvert.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

#include "tests/support/DataFiles.h"
#include "tests/support/Messages.h"
#include "tests/support/Trust.h"

using namespace test;

namespace {

Ref<SoSeparator> savedAndRead(SoSeparator& root) {
  const TempFolder folder;
  REQUIRE(SoCuda::writeScene(folder / "a.iv", root));
  Ref<SoSeparator> read(SoCuda::readScene(folder / "a.iv"));
  REQUIRE(read);
  return read;
}

}  // namespace

TEST_CASE("integers of 32 bits pass through no float") {
  const std::string type = GENERATE("INT32", "UINT32");
  const std::string node = GENERATE(
      "SoCudaCalculator { a USE ints }", "SoCudaGaussian { input USE ints }", "SoCudaFftFilter { input USE ints }",
      "SoCudaConvolution { input USE ints  kernel SoCudaBufferObject { values 1 } }",
      "SoCudaResample { input USE ints  spacing 0.5 0.5 0 }", "SoCudaReduce { input USE ints  operation MEAN }",
      "SoCudaFft { direction INVERSE  input SoCudaFft { input USE ints } }", "SoCudaSeismic { input USE ints }",
      "SoCudaGradient { magnitude TRUE  input SoCudaMemset { input USE ints  value 0  size 1 0 0 } }",
      "SoCudaMatrixProduct { a SoCudaExtract { input USE ints  size 1 0 0 }  b SoCudaBufferObject { values 1 } }");
  CAPTURE(type, node);
  const TestScene scene("DEF ints SoCudaMemset { type " + type + " dimensions 64 64 1  value 123456789 } DEF result " +
                        node);
  CHECK(valuesOf(scene.get("result")).at(0).real() == Approx(123456789).epsilon(1e-12));
}

TEST_CASE("an iteration from integers rounds no step") {
  const auto blurred = [](const std::string& type) {
    const TestScene scene(
        "DEF result SoCudaIterate { steps 400  state DEF before SoCudaState { }  next SoCudaGaussian { input USE "
        "before }"
        "  initial SoCudaMemset { type " +
        type + " dimensions 64 64 1  value 200  origin 29 29 0  size 7 7 1 } }");
    return valuesOf(scene.get("result"));
  };
  CHECK(relativeError(blurred("UINT8"), blurred("FLOAT")) < 1e-6);

  const TestScene scene(
      R"iv(DEF result SoCudaIterate { steps 3  initial SoCudaMemset { type UINT8  value 200 }  state DEF before SoCudaState { }
    next DEF step SoCudaConvert { input USE before  type UINT8  shift 1 } })iv");
  CHECK(layoutOf(scene.get("result")).type == ElementType::UINT8);
  scene.set("step.type", "INT16");
  scene.set("step.shift", "100");
  CHECK(valuesOf(scene.get("result")) == Values{500});
}

TEST_CASE("an iteration whose kernel is written for integers keeps them") {
  const Trust trust;
  const auto resultOf = [](const std::string& type, const std::string& source) {
    const TestScene scene("DEF result SoCudaIterate { steps 20  initial SoCudaMemset { type " + type +
                          " value 1 }  state DEF before SoCudaState { }"
                          "  next SoCudaKernel { fields [ SFNode S ]  S USE before  source \"" +
                          source + "\" } }");
    CHECK(nameOf(layoutOf(scene.get("result")).type) == type);
    return valuesOf(scene.get("result"));
  };
  CHECK(resultOf("INT32", "out = (S + 2) % 7;") == Values{6});
  if (onGpu())
    CHECK(resultOf("UINT8", "__global__ void f(const unsigned char* S, float* out) { *out = *S + 2; }") == Values{41});
}

TEST_CASE("one huge sample spoils no convolution far from it") {
  const std::string outlier = GENERATE("-9999", "1e9", "1e14");
  const std::string side = GENERATE("21", "49");
  const TestScene scene(
      "DEF plain SoCudaConvolution { input DEF noise SoCudaNoise { dimensions 200 200 1 }"
      "  kernel DEF weights SoCudaNoise { dimensions " +
      side + ' ' + side +
      " 1 } }"
      "DEF spiked SoCudaConvolution { kernel USE weights  input SoCudaMemset { input USE noise  size 1 1 1  origin 70 "
      "3 0  value " +
      outlier + " } }");
  const auto farRowsOf = [&](const char* name) {
    const Values all = valuesOf(scene.get(name));
    return Values(all.begin() + 6000, all.end());
  };
  CHECK(relativeError(farRowsOf("spiked"), farRowsOf("plain")) < 1e-5);
}

TEST_CASE("a long number keeps its digits in a field, a copy and a saved scene") {
  const TestScene scene(R"iv(DEF a SoCudaConvert { input SoCudaMemset { }  type DOUBLE  shift 5400000.123
    matrix 1 0 0 0  0 1 0 0  0 0 1 0  500000.456 0 0 1 })iv");
  const Ref<SoNode> copy(scene.get("a").copy());
  const Ref<SoSeparator> read = savedAndRead(scene.root());
  for (SoNode* node : {static_cast<SoNode*>(&scene.get("a")), copy.get(), read->getChild(0)}) {
    CHECK(valuesOf(dynamic_cast<SoCudaNode&>(*node)) == Values{5400000.123});
    CHECK(layoutOf(dynamic_cast<SoCudaNode&>(*node)).matrix[0][3] == 500000.456);
  }

  scene.set("a.shift", "5400000.124");
  CHECK(valuesOf(scene.get("a")) == Values{5400000.124});
  scene.get<SoCudaConvert>("a").shift = 0.1F;
  CHECK(valuesOf(scene.get("a")) == Values{0.1});
  // As Coin writes 0.3.
  scene.set("a.shift", "0.30000001");
  CHECK(valuesOf(scene.get("a")) == Values{0.3});
}

TEST_CASE("a saved scene keeps every float") {
  const Ref<SoSeparator> root(new SoSeparator);
  auto* points = new SoCoordinate3;
  root->addChild(points);
  std::mt19937 random(1);
  const auto any = [&] { return std::bit_cast<float>(static_cast<std::uint32_t>(random() % 0x7f800000)); };
  for (int index = 0; index < 3000; ++index) points->point.set1Value(index, any(), -any(), any());
  CHECK(dynamic_cast<SoCoordinate3&>(*savedAndRead(*root)->getChild(0)).point == points->point);
}

TEST_CASE("a saved scene keeps backslashes and quotes, or names the string that it cannot") {
  const Ref<SoSeparator> root(new SoSeparator);
  auto* text = new SoText2;
  auto* info = new SoInfo;
  root->addChild(text);
  root->addChild(info);
  std::array strings{"C:\\data\\", "nan", "a\\\"", "\\\\", " inf \\\n", "\\"};
  text->string.setValues(0, strings.size(), strings.data());
  info->string = "b\\";
  info->string.setIgnored(TRUE);
  const Ref<SoSeparator> read = savedAndRead(*root);
  CHECK(dynamic_cast<SoText2&>(*read->getChild(0)).string == text->string);
  CHECK(dynamic_cast<SoInfo&>(*read->getChild(1)).string == info->string);

  info->string = "say \"a\"\nagain";
  const TempFolder folder;
  Messages messages;
  CHECK_FALSE(SoCuda::writeScene(folder / "a.iv", *root));
  CHECK_THAT(messages.takeOne(), mentions("say \"a\""));
}
