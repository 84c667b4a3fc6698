#include <Inventor/nodes/SoCube.h>
#include <inventor_cuda/SoCudaFftFilter.h>

#include <clocale>
#include <regex>

#include "tests/support/Arrays.h"
#include "tests/support/CommaLocale.h"
#include "tests/support/Messages.h"
#include "tests/support/Process.h"

using namespace test;

namespace {

/// Every class, with every field set.
const std::string everyClass = R"(
  DEF context SoCudaContext { device SoCudaDevice { type CPU  index 0  useGL FALSE }  mapHostMemory TRUE  memoryLimit 500 }
  DEF noise SoCudaNoise { context USE context  matrix 2 0 0 0  0 2 0 0  0 0 2 0  1 2 3 1  dimensions 6 5 1  components 3  seed 4
                          meaning CHANNELS  lengthUnit "um" }
  DEF buffer SoCudaBufferObject { type INT16  dimensions 1 2 1  components 2  values [ 1, 2, 3, 4 ] }
  SoCpuBufferObject { pinned TRUE }
  SoGLBufferObject { }
  SoCudaMatrixProduct { a USE noise  b USE buffer }
  SoCudaFile { filename "an \"odd\" name.npy"  frame 2  channel 1  level 1  array "x"  components 3  type INT16  dimensions 1 2 3  offset 8
    bigEndian TRUE  decimalMark COMMA  inlineByte 9  crosslineByte 21 }
  DEF fill SoCudaMemset { input USE noise  type INT8  dimensions 2 2 2  components 1  value [ 1, 2, 3 ]  origin 1 1 0  size 2 2 1 }
  SoCudaFft { input USE fill  direction INVERSE  centered TRUE  axes 1 0 0 }
  SoCudaFftFilter { input USE fill  mode BAND_STOP  profile IDEAL  cutoff 0.125  highCutoff 0.5  order 3  axes 0 1 0
                    boundary ZERO  units WORLD }
  SoCudaHistogram { input USE fill  bins 7  range 1 2 }
  SoCudaConvert { input USE fill  type INT8  scale 2  shift 3 }
  SoCudaDenoise { input USE fill  method TOTAL_VARIATION  strength 2  iterations 3 }
  SoCudaDeconvolve { input USE fill  psf USE buffer  sigma 1 2 3  units WORLD  iterations 3 }
  SoCudaExtract { input USE fill  origin 1 0 0  size 2 2 1  step 2 1 1 }
  SoCudaResample { input USE fill  like USE noise  spacing 1 2 3  interpolation CUBIC }
  SoCudaGaussian { input USE fill  sigma 1 2 3  units WORLD  boundary WRAP }
  SoCudaConvolution { input USE fill  kernel USE buffer  separable TRUE  boundary NEAREST }
  SoCudaMedian { input USE fill  size 5 1 1  boundary ZERO }
  SoCudaGradient { input USE fill  magnitude TRUE }
  SoCudaSeismic { input USE fill  attribute PHASE  axis Y }
  SoCudaCalculator { a USE fill  b USE fill  c USE fill  d USE fill  t 1  u 2  v 3  expression [ "a * t", "b" ]
                     dimensions 6 5 1  boundary WRAP  doublePrecision TRUE }
  DEF solid SoCudaThreshold { input SoCudaNoise { }  method LI  level 0.5  below TRUE }
  SoCudaMorphology { input USE solid  operation OPEN  footprint BOX  radius 1 2 3  units WORLD }
  SoCudaDistance { input USE solid  units WORLD  isSigned TRUE }
  SoCudaLabel { input USE solid  connectivity EDGE  minSize 2  clearBorder TRUE }
  SoCudaWatershed { input USE solid  seeds USE solid  mask USE solid  depth 2  connectivity CORNER  units WORLD }
  SoCudaRegions { labels USE solid  values USE solid }
  SoCudaRegionMap { labels USE solid  values USE solid  expression "mean" }
  DEF reduced SoCudaReduce { input USE fill  operation MAX  axis Y }
  DEF map SoCudaColorMap { map MAGMA  colors [ 1 0 0, 0 0 1 ]  opacity [ 0, 1 ]  range 1 2  scale LOG
                           legend "a \"title\"" }
  SoCudaTexture2 { input USE noise  colorMap USE map  model DECAL  wrapS CLAMP  wrapT CLAMP }
  SoCudaHeightField { input USE buffer  colorMap USE map  height 3  exaggeration 2 }
  SoCudaShape { shapeType LINES  vertices USE noise  normals USE noise  colors USE noise  colorMap USE map
                colorBinding PER_FACE  texCoords USE noise  indices USE buffer }
  SoCudaVolume { input USE reduced  colorMap USE map  mode AVERAGE  lighting FALSE  thickness 2  bricked TRUE }
  SoCudaSlice { input USE noise  colorMap USE map  channelMaps [ USE map , SoCudaColorMap { } ]  axis Y  index 0  plane 0 1 0 2  interpolation NEAREST
                bricked TRUE  outline TRUE  like SoCudaSlice { input USE noise } }
  SoCudaScaleBar { input USE noise  length 2 }  SoCudaAxes { low 1 2 3  high 4 5 6  titles [ "a", "b" ] }
  SoCudaPanes { layers SoCudaRuler { start 1 2 3  end 3 2 1 }  position 1 1 1  center 2 2 2  zoom 3  shown Y  crosshair FALSE }
  SoCudaIsosurface { input USE reduced  level 0  deviations 2  capped TRUE }
  SoCudaPointCloud { vertices USE noise  colors USE noise  colorMap USE map  depthShading FALSE }
  SoCudaIterate { initial USE noise  state DEF state SoCudaState { }  steps 3  restartOnChange FALSE  timeLimit 2
    next SoCudaKernel { fields [ SFNode Before, SFVec2f Shift ]  Before USE state  Shift 1 2  source "out = 1;"  filename "a.cu"
      type INT8  dimensions 1 2 3  components 2  boundary WRAP  checked TRUE  entry "f"  grid 1 2 3  block 3 2 1  sharedMemory 8
      clear FALSE } }
  DEF cube Cube { width = SoCudaStatistics { input USE buffer } . max })";

/// A kernel needs the line that declares its own.
std::string withoutFieldsLines(const std::string& text) {
  return std::regex_replace(text, std::regex(R"(\b(fields|inputs|outputs) \[(?![^\]]*Before)[^\]]*\])"), "");
}

std::string withOneSpace(const std::string& text) { return std::regex_replace(text, std::regex(R"(\s+)"), " "); }

}  // namespace

TEST_CASE("the scene of these tests has every class, and sets every field") {
  for (const SoCuda::ClassInfo& info : SoCuda::getClasses()) {
    if (!info.type.canCreateInstance()) continue;
    CHECK_THAT(everyClass, mentions(std::string(info.type.getName().getString()) + " {"));
    const Ref<SoFieldContainer> object(static_cast<SoFieldContainer*>(info.type.createInstance()));
    SoFieldList fields;
    for (int index = 0, count = object->getFields(fields); index < count; ++index) {
      SbName name;
      object->getFieldName(fields[index], name);
      if (name != "words" && name != "wordPadding")
        CHECK_THAT(everyClass, mentions(std::string(" ") + name.getString() + ' '));
    }
  }
}

TEST_CASE("every field has a line of help, and a default within its range") {
  for (const SoCuda::ClassInfo& info : SoCuda::getClasses()) {
    if (!info.type.canCreateInstance()) continue;
    const Ref<SoFieldContainer> object(static_cast<SoFieldContainer*>(info.type.createInstance()));
    SoFieldList fields;
    for (int index = 0, count = object->getFields(fields); index < count; ++index) {
      CAPTURE(info.summary, index);
      const inventor_cuda::FieldInfo* declared = inventor_cuda::infoOf(*fields[index]);
      REQUIRE(declared);
      CHECK_FALSE(std::string_view(declared->help).empty());
      if (!declared->isCheckedOnUse) CHECK_NOTHROW(inventor_cuda::requireInRange(*fields[index]));
    }
  }
}

TEST_CASE("every node survives being written and read, with or without its fields line") {
  const TestScene original(everyClass);
  const std::string saved = original.written();
  CHECK_THAT(saved, mentions("fields ["));
  for (const char* line :
       {"seed 4", "useGL FALSE", "highCutoff 0.5", "scale LOG", "wrapT CLAMP", "indices USE buffer"}) {
    CHECK_THAT(withOneSpace(saved), mentions(line));
  }

  const std::string form = GENERATE("text", "text without declarations", "binary");
  CAPTURE(form);
  const TestScene again(form == "binary" ? original.written(true) : form == "text" ? saved : withoutFieldsLines(saved));
  CHECK(withOneSpace(again.written()) == withOneSpace(saved));
  CHECK(layoutOf(again.get("reduced")) == layoutOf(original.get("reduced")));
  CHECK(valuesOf(again.get("reduced")) == valuesOf(original.get("reduced")));
  again.set("buffer.values", "[ 9, 2, 3, 4 ]");
  CHECK(again.get<SoCube>("cube").width.getValue() == 9);
}

TEST_CASE("a connection into a compute node survives being written and read") {
  const TestScene scene(
      R"(DEF filter SoCudaFftFilter { cutoff = DEF half Calculator { a 0.5  expression "oa = a / 2" } . oa })");
  const TestScene again(scene.written(GENERATE(false, true)));
  again.set("half.a", "0.25");
  CHECK(again.get<SoCudaFftFilter>("filter").cutoff.getValue() == 0.125F);
}

TEST_CASE("a node field that was cleared can be saved and read") {
  const TestScene scene(R"(
    DEF reduce SoCudaReduce { input SoCudaNoise { } }
    DEF surface SoCudaHeightField { colorMap SoCudaColorMap { } }
    Cube { width = DEF figures SoCudaStatistics { input SoCudaNoise { } } . max })");
  scene.set("reduce.input", nullptr);
  scene.set("surface.colorMap", nullptr);
  scene.set("figures.input", nullptr);
  Messages messages;
  CHECK(TestScene(scene.written(GENERATE(false, true))).root().getNumChildren() == 3);
  for (const std::string& message : messages.takeAll()) CHECK_THAT(message, mentions("the field is empty"));
}

TEST_CASE("a field from a later release is ignored unless it is set") {
  const std::string declared = "fields [ SFInt32 seed, SFFloat novelty ]";
  const TestScene scene("DEF noise SoCudaNoise { " + declared + " dimensions 2 1 1 }" +
                        "DEF cube Cube { width = SoCudaStatistics { inputs [ SFNode input, SFBool novelty ]" +
                        " outputs [ SFFloat count, SFFloat median ] input USE noise } . count }");
  CHECK(scene.get<SoCube>("cube").width.getValue() == 2);
  CHECK_THAT(scene.written(), !mentions("novelty"));

  Messages messages;
  CHECK_THROWS(TestScene("SoCudaNoise { " + declared + " novelty 1 }"));
  CHECK_THAT(messages.takeAll().at(0),
             mentions("unknown field \"novelty\"") && mentions("dimensions, components, seed"));
}

TEST_CASE("a decimal-comma locale changes neither scenes nor messages") {
  const CommaLocale locale;
  REQUIRE(std::string(std::localeconv()->decimal_point) == ",");
  const TestScene scene(
      "DEF fill SoCudaMemset { type DOUBLE  value 1234.5 } DEF filter SoCudaFftFilter { cutoff 1234.5 }");
  const TestScene again(scene.written());
  CHECK(valuesOf(again.get("fill")) == Values{1234.5});
  Messages messages;
  CHECK_FALSE(again.get("filter").getOutput());
  CHECK_THAT(messages.takeOne(), mentions("1234.5 is out of range"));
}
