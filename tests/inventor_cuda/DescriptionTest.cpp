#include <fmt/format.h>
#include <inventor_cuda/Evaluation.h>
#include <inventor_cuda/Fields.h>

#include "tests/support/DataFiles.h"

using namespace test;
using inventor_cuda::Description;
using inventor_cuda::Meaning;
using inventor_cuda::Unit;

namespace {

Description after(const std::string& node, const std::string& fields) {
  const TestScene scene("DEF source SoCudaMemset { type UINT8  dimensions 4 4 1  lengthUnit \"um\"  " + fields +
                        " }\nDEF result " + node);
  return layoutOf(scene.get("result")).description;
}

}  // namespace

/// Gives `b` as a node that combines it with `a` would see it.
class SecondOnFirstGrid : public SoCudaNode {
  SO_NODE_HEADER(SecondOnFirstGrid);

 public:
  static void initClass();
  SecondOnFirstGrid() {
    SO_NODE_CONSTRUCTOR(SecondOnFirstGrid);
    SO_NODE_ADD_FIELD(a, (nullptr));
    SO_NODE_ADD_FIELD(b, (nullptr));
  }

  SoSFNode a;
  SoSFNode b;

 protected:
  void compute(Evaluation& run) const override {
    const inventor_cuda::ConstArrayView second = run.inputsOnOneGrid({&a, &b})[1];
    run.stream().copy(run.output(second.layout).data, second.data, second.layout.byteCount());
  }
};

SO_CUDA_NODE_SOURCE(SecondOnFirstGrid, SoCudaNode)

TEST_CASE("labels stay labels only where their values are kept") {
  const auto [node, meaning] = GENERATE(table<std::string, Meaning>({
      {"SoCudaExtract { input USE source  step 2 2 1 }", Meaning::LABELS},
      {"SoCudaMedian { input USE source }", Meaning::LABELS},
      {"SoCudaConvert { input USE source  type UINT32 }", Meaning::LABELS},
      {"SoCudaResample { input USE source  spacing 2 2 0 }", Meaning::LABELS},
      {"SoCudaReduce { input USE source  operation MAX  axis Y }", Meaning::LABELS},
      {"SoCudaReduce { input USE source  operation MEAN  axis Y }", Meaning::VALUES},
      {"SoCudaConvert { input USE source  scale 2 }", Meaning::VALUES},
      {"SoCudaGaussian { input USE source }", Meaning::VALUES},
      {"SoCudaCalculator { a USE source  expression \"a / 2\" }", Meaning::VALUES},
      {"SoCudaGradient { input USE source }", Meaning::VECTORS},
  }));
  CAPTURE(node);
  const Description said = after(node, "meaning LABELS");
  CHECK(said.meaning == meaning);
  CHECK(said.world.axisUnits == std::array{Unit::MICROMETER, Unit::MICROMETER, Unit::MICROMETER});
}

TEST_CASE("channels stay channels until they are mixed") {
  const std::string channels = "components 2  meaning CHANNELS";
  CHECK(after("SoCudaGaussian { input USE source }", channels).meaning == Meaning::CHANNELS);
  CHECK(after("SoCudaCalculator { a USE source  expression \"2 * a\" }", channels).meaning == Meaning::CHANNELS);
  CHECK(after("SoCudaCalculator { a USE source  expression \"a.x + a.y\" }", channels).meaning == Meaning::VALUES);
  CHECK(after("SoCudaHistogram { input USE source }", channels) == Description());
}

TEST_CASE("an input that has a matrix gives it, though one without comes first") {
  const TestScene scene(R"iv(DEF sum SoCudaCalculator { a SoCudaNoise { }  expression "a + b"
    b SoCudaNoise { matrix 2 0 0 0  0 2 0 0  0 0 2 0  0 0 0 1 } })iv");
  CHECK(layoutOf(scene.get("sum")).spacing(0) == 2);
}

TEST_CASE("a column that is called a table has no names for its new columns") {
  const TempFolder folder;
  const TestScene scene(R"iv(DEF a SoCudaExtract { input SoCudaFile { array "z"  meaning TABLE  filename ")iv" +
                        folder.write("a.csv", "x,y,z\n1,2,3\n4,5,6\n") + "\" } }");
  CHECK(layoutOf(scene.get("a")).description.names.empty());
}

TEST_CASE("a meaning or a unit that cannot be is refused") {
  CHECK_THAT(failureOf(TestScene("DEF a SoCudaNoise { components 3  meaning LABELS }").get("a")),
             mentions("meaning: LABELS needs one"));
  CHECK_THAT(failureOf(TestScene("DEF a SoCudaNoise { lengthUnit \"cm\" }").get("a")),
             mentions("lengthUnit: \"cm\" is none of"));
}

TEST_CASE("an application's node gets its inputs on one grid") {
  if (SecondOnFirstGrid::getClassTypeId().isBad()) SecondOnFirstGrid::initClass();
  const TempFolder folder;
  const auto line = [&](const std::string& name, int count, int spacing, const std::string& values) {
    return folder.write(name,
                        fmt::format("NRRD0004\ntype: float\ndimension: 3\nsizes: {} 1 1\nencoding: ascii\nspace: RAS\n"
                                    "space directions: ({},0,0) (0,1,0) (0,0,1)\nspace origin: (7,0,0)\n\n{}",
                                    count, spacing, values));
  };
  const TestScene scene(fmt::format(
      R"(DEF both SecondOnFirstGrid {{ a SoCudaFile {{ filename "{}" }} b SoCudaFile {{ filename "{}" }} }})",
      line("fine.nrrd", 5, 2, "0 0 0 0 0"), line("coarse.nrrd", 3, 4, "10 20 40")));
  CHECK(valuesOf(scene.get("both")) == Values{10, 15, 20, 30, 40});
}
