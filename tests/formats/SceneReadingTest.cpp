#include <Inventor/actions/SoGetBoundingBoxAction.h>
#include <Inventor/lists/SbStringList.h>
#include <Inventor/nodes/SoCube.h>
#include <Inventor/nodes/SoInfo.h>
#include <Inventor/nodes/SoText2.h>
#include <inventor_cuda/SoCuda.h>
#include <sys/stat.h>

#include <functional>

#include "inventor_cuda/scenes/SceneSurvey.h"
#include "tests/support/Arrays.h"
#include "tests/support/Catch.h"
#include "tests/support/DataFiles.h"
#include "tests/support/Messages.h"
#include "tests/support/Process.h"
#include "tests/support/Repeated.h"
#include "tests/support/TestScene.h"

using namespace test;

namespace {

/// `first` defines n0, and in `next` @ stands for a level's name and % for that of the level before.
std::string levels(const std::string& first, const std::string& next, int count) {
  std::string text = first + '\n';
  for (int level = 1; level <= count; ++level) {
    for (const char letter : next) {
      text += letter == '@' || letter == '%' ? 'n' + std::to_string(letter == '@' ? level : level - 1)
                                             : std::string(1, letter);
    }
    text += '\n';
  }
  return text;
}

std::string nestedGroups(int count) { return repeated("Separator {\n", count) + "Cube { }" + repeated("}", count); }

std::string computeChain(int count) {
  return levels("DEF n0 SoCudaMemset { dimensions 2 1 1 }", "DEF @ SoCudaConvert { input USE %  shift 1 }", count);
}

std::string doublingGroups(int count) { return levels("DEF n0 Cube { }", "DEF @ Group { USE % USE % }", count); }

std::string joinedTransforms(int count) {
  std::string text = vrmlHeader;
  for (int node = 0; node < count; ++node) text += "DEF t" + std::to_string(node) + " Transform { }\n";
  for (int pair = 0; pair < count * count; ++pair) {
    if (pair / count != pair % count)
      text += "ROUTE t" + std::to_string(pair / count) + ".scale_changed TO t" + std::to_string(pair % count) +
              ".set_scale\n";
  }
  return text;
}

std::string doublingEngines(int count) {
  return levels("Sphere { radius = DEF n0 Calculator { a = ElapsedTime { } . timeOut } . oa }",
                "Sphere { radius = DEF @ Calculator { a = USE % . oa  b = USE % . oa } . oa }", count);
}

std::string binaryName(const std::string& name) {
  return stored({static_cast<std::uint32_t>(name.size())}, true) + name + std::string(3 - (name.size() + 3) % 4, '\0');
}

const std::string binaryHeader = "#Inventor V2.1 binary  \n";

std::string binaryCube(const std::string& secondField) {
  const std::string declarations =
      binaryName("SFFloat") + binaryName("width") + binaryName("SFFloat") + binaryName(secondField);
  const std::string value = stored({3.F}, true) + stored({0U}, true);
  return binaryHeader + binaryName("Cube") + stored({0U, 0x4002U}, true) + declarations + binaryName("width") + value +
         binaryName(secondField) + value;
}

/// A node whose one field holds these words.
std::string binaryNode(const std::string& type, const std::string& field, std::initializer_list<int> words) {
  return binaryHeader + binaryName(type) + stored({0, 1}, true) + binaryName(field) + stored(words, true) + stored({0});
}

std::string sumOf(int terms) {
  return ivHeader + "Text2 { string = DEF sum Calculator { a 1  expression \"oa=a" + repeated("+a", terms - 1) +
         "\" } . oa }";
}

Ref<SoSeparator> load(const std::string& path) {
  Ref<SoSeparator> root(SoCuda::readScene(path));
  REQUIRE(root);
  return root;
}

std::string refusalOf(const std::string& path) {
  const int folders = SoInput::getDirectories().getLength();
  Messages messages;
  CHECK_FALSE(SoCuda::readScene(path));
  CHECK(SoInput::getDirectories().getLength() == folders);
  std::string message = messages.takeOne();
  CHECK_THAT(message, mentions("cannot read \"" + path + '"'));
  return message;
}

float widthOf(SoNode& root) {
  SoGetBoundingBoxAction bounds(SbViewportRegion(1, 1));
  bounds.apply(&root);
  return bounds.getBoundingBox().getSize()[0];
}

}  // namespace

TEST_CASE("a scene that would crash or hang Coin is refused with one message, by the library and by ivcuda") {
  using Text = std::function<std::string()>;
  const auto [name, text, cause] = GENERATE(table<std::string, Text, std::string>({
      {"nested groups", [] { return ivHeader + nestedGroups(100'000); }, "limit of 1000 levels"},
      {"one group too many", [] { return ivHeader + nestedGroups(1000); }, "limit of 1000 levels"},
      {"nested binary groups",
       [] { return binaryHeader + repeated(binaryName("Separator") + stored({2U, 0U, 1U}, true), 100'000); },
       "limit of 1000 levels"},
      {"nested inputs", [] { return ivHeader + repeated("SoCudaConvert { input ", 100'000); }, "limit of 1000 levels"},
      {"nested engines", [] { return ivHeader + "Sphere { radius = " + repeated("Calculator { a = ", 100'000); },
       "limit of 1000 levels"},
      {"nested VRML", [] { return vrmlHeader + repeated("Transform { children ", 100'000); }, "limit of 1000 levels"},
      {"a chain", [] { return ivHeader + computeChain(100'000); }, "limit of 1000 levels, at line 1003 in"},
      {"a chain of nodes that are used before they are whole",
       [] { return ivHeader + levels("DEF n0 SoCudaNoise { }", "DEF @ SoCudaCalculator { t = USE @ . u  a USE % }", 5000); },
       "limit of 1000 levels"},
      {"a long float", [] { return ivHeader + "Cube {\nwidth 0." + std::string(1'000'000, '1') + " }"; },
       "a number is longer than the limit of 400 characters, at line 3 in"},
      {"a long integer", [] { return ivHeader + "Switch { whichChild " + std::string(401, '1') + " }"; }, "a number is longer"},
      {"a long pixel", [] { return ivHeader + "Texture2 { image 1 1 1 0x" + std::string(9000, 'f') + " }"; }, "a number is longer"},
      {"a long byte", [] { return ivHeader + "Odd { fields [ SFVec2b v ] v 1 " + std::string(9000, '1') + " }"; }, "a number is longer"},
      {"a gzipped long number", [] { return gzipped(ivHeader + "Cube { width " + std::string(9000, '1')); }, "a number is longer"},
      {"a binary field that the class lacks", [] { return binaryCube("girth"); }, "Cube has no field \"girth\""},
      {"a damaged count", [] { return binaryNode("Coordinate3", "point", {0x7fffffff}); },
       "it promises 2147483647 values, and has only 68 bytes"},
      {"a damaged count, gzipped", [] { return gzipped(binaryNode("Text2", "string", {50'000'000})); }, "promises 50000000 values"},
      {"a damaged image", [] { return binaryNode("Texture2", "image", {32767, 32767, 4}); }, "promises 1073676289 values"},
      {"an image whose size overflows", [] { return ivHeader + "Texture3 { images 2048 2048 1025 1  0 0 0 }"; },
       "promises 4299161600 values"},
      {"a long sum", [] { return sumOf(300'000); }, "an expression is longer than the limit of 20000 characters, at line 2"},
      {"a broken list of fields", [] { return ivHeader + "Cube { fields [ field SFFloat girth 1 ] }"; }, "expected a list like"},
      {"a file that includes itself", [] { return ivHeader + "Cube { }\nFile { name \"./a.iv\" }"; },
       "\"./a.iv\" includes itself, at line 3"},
      {"VRML that includes itself", [] { return vrmlHeader + "Group { children Inline { url \"a.iv\" } }"; }, "includes itself"},
      {"doubling groups", [] { return ivHeader + doublingGroups(50); }, "Group \"n26\" holds more than the limit of 100000000 nodes"},
      {"arrays of arrays", [] { return ivHeader + repeated("Array { numElements1 1000 numElements2 1000 ", 2) + "Cube { } } }"; },
       "limit of 100000000 nodes"},
      {"doubling engines", [] { return ivHeader + doublingEngines(50); }, "the engine Calculator \"n17\" by more than the limit of 100000 ways"},
      {"engines that double through a node's fields",
       [] {
         return ivHeader + levels("DEF n0 Cube { width = ElapsedTime { } . timeOut }",
                                "DEF @ Cube { width = Calculator { a = USE % . width  b = USE % . width } . oa }", 50);
       },
       "limit of 100000 ways"},
      {"transforms that are all joined", [] { return joinedTransforms(12); }, "its ROUTEs lead on from t"},
      {"ROUTEs that double",
       [] {
         return vrmlHeader + levels("DEF n0 Transform { }", "DEF @ Transform { } ROUTE %.scale TO @.scale  ROUTE %.scale TO @.center  ROUTE @.center TO @.scale", 50);
       },
       "by too many ways"},
      {"doubling PROTOs",
       [] { return vrmlHeader + levels("PROTO n0 [ ] { Group { " + repeated("bboxSize 1 1 1 ", 1000) + "} }", "PROTO @ [ ] { Group { children [ % { } % { } ] } }", 50); },
       "expands to more than the limit"},
      {"a PROTO that uses itself", [] { return vrmlHeader + "PROTO Knot [ ] { Group { children Knot { } } } Knot { }"; },
       "the PROTO Knot uses itself"},
      {"a PROTO that is not closed", [] { return vrmlHeader + "PROTO Open [ ] { Group { } Open { } Open { }"; }, "lacks its closing brace"},
      {"a long name", [] { return ivHeader + "DEF " + std::string(70'000, 'n') + " Cube { }"; }, "a name is longer than the limit of 10000"},
      {"a long class", [] { return ivHeader + std::string(70'000, 'C') + " { }"; }, "a name is longer"},
      {"what Coin refuses in silence", [] { return ivHeader + "Cube { width =\nCalculator { inputs [ MFFloat a ] } . oa }"; },
       "Coin does not support what it found at line 3"},
      {"a gzip bomb", [] { return gzipped(ivHeader) + repeated(gzipped(std::string(1 << 20, ' ')), 10'000); },
       "unpacks to more than 100 times its size"},
      {"a cut gzip file", [] { return gzipped(ivHeader + computeChain(100)).substr(0, 200); }, "truncated"},
      {"a later version", [] { return "#Inventor V9.6 ascii\nCube { }"; }, "Coin does not know the header \"#Inventor V9.6 ascii\""},
      {"no header", [] { return "Cube { }"; }, "a scene starts with the line #Inventor V2.1 ascii"},
      {"nothing", [] { return ""; }, "a scene starts with"},
  }));
  CAPTURE(name);
  const TempFolder folder;
  const std::string path = folder.write("a.iv", text());
  CHECK_THAT(refusalOf(path), mentions(cause));
  const Outcome outcome = ivcuda({"run", path});
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, mentions(cause));
}

TEST_CASE("rings of ROUTEs, and long animations, are read") {
  const std::string animated =
      "DEF @ PositionInterpolator { } DEF moved Transform { } ROUTE n0.fraction_changed TO @.set_fraction ROUTE "
      "@.value_changed TO moved.translation";
  const TempFolder folder;
  for (const std::string& text : {joinedTransforms(5), vrmlHeader + levels("DEF n0 TimeSensor { }", animated, 2000)})
    CHECK(ivcuda({"run", folder.write("a.wrl", text)}).status == 0);
}

TEST_CASE("a typo is not taken for the end of the file") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"Texture2 { image 2 1 1 0xff O }", R"(Unexpected "O" after "image")"},
      {"Texture2 { image 2 1 1 0xff }", R"(Unexpected "}" after "image")"},
      {"Texture2 { image 2 %s%n 1 }", R"(Unexpected "%s%n" after "image")"},
      {"Texture3 { images 1 1 1 1 " + std::string(300, 'z') + " }", '"' + std::string(20, 'z') + R"(" after "images")"},
      {"Texture2 { image 2 1 1 0xff", "Premature end of file"},
      {"Texture2 { image 2 1 1 0xff\n# nothing more\n", "Premature end of file"},
  }));
  const TempFolder folder;
  const std::string path = folder.write("a.iv", ivHeader + text);
  Messages messages;
  CHECK_FALSE(SoCuda::readScene(path));
  CHECK_THAT(messages.takeAll().at(0), mentions(cause) && mentions("a.iv"));
  CHECK(load(folder.write("b.iv", ivHeader + R"(File { name "a.iv" } Cube { })"))->getNumChildren() == 2);
  CHECK_THAT(messages.takeAll().at(0), mentions(cause) && mentions("a.iv"));
}

TEST_CASE("scenes at the limits load and run") {
  const TempFolder folder;
  CHECK(widthOf(*load(folder.write("a.iv", ivHeader + nestedGroups(999)))) == 2);
  CHECK(load(folder.write("a.iv", ivHeader + doublingGroups(24)))->getNumChildren() == 25);
  CHECK(load(folder.write("a.iv", ivHeader + doublingEngines(16)))->getNumChildren() == 17);
  CHECK(widthOf(*load(folder.write("a.iv", ivHeader + "Cube { width 1.5" + std::string(397, '0') + " }"))) == 1.5F);
  const Ref<SoSeparator> sum = load(folder.write("a.iv", sumOf(9999)));
  CHECK(dynamic_cast<SoText2&>(*sum->getChild(0)).string[0] == "9999");

  const std::string nested =
      repeated("SoCudaConvert { shift 1 input ", 998) + "SoCudaMemset { dimensions 2 1 1 }" + repeated("}", 998);
  for (const std::string& chain : {computeChain(998), nested}) {
    const Ref<SoSeparator> root = load(folder.write("a.iv", ivHeader + chain));
    auto& last = dynamic_cast<SoCudaNode&>(*root->getChild(root->getNumChildren() - 1));
    CHECK(last.getStatistics().value_or(inventor_cuda::Statistics()).max == 998);
  }
}

TEST_CASE("sharing that costs Coin nothing is not counted") {
  const TempFolder folder;
  const Ref<SoSeparator> root = load(folder.write(
      "a.iv", ivHeader +
                  levels("DEF n0 Cube { width = ElapsedTime { } . timeOut }",
                         "DEF @ Cube { width = USE % . width  height = USE % . width  depth = USE % . width }", 50) +
                  levels("DEF n0 SoCudaMemset { dimensions 2 1 1  value 1 }",
                         "DEF @ SoCudaCalculator { a USE %  b USE %  expression \"a + b\" }", 50)));
  auto& last = dynamic_cast<SoCudaNode&>(*root->getChild(root->getNumChildren() - 1));
  CHECK(last.getStatistics().value_or(inventor_cuda::Statistics()).max == 0x1p50);
}

TEST_CASE("a large number in a binary file is no count, and a count may fill the file") {
  const TestScene scene(
      "DEF noise SoCudaNoise { dimensions 30000 2 2  seed 2000000000 } IndexedLineSet { coordIndex [ " +
      repeated("2000000000, ", 5000) + "] } Texture2 { image 300 300 1 " + repeated("0 ", 90'000) + '}');
  const TempFolder folder;
  const std::string bytes = scene.written(true);
  const Ref<SoSeparator> root = load(folder.write("a.iv", GENERATE(false, true) ? gzipped(bytes) : bytes));
  REQUIRE(root->getNumChildren() == 3);
  for (int child = 0; child < 3; ++child) CHECK(root->getChild(child)->fieldsAreEqual(scene.root().getChild(child)));
}

TEST_CASE("many digits are no number in a string or a comment") {
  const std::string digits(100'000, '7');
  const TempFolder folder;
  // The numbers then take the careful way, across the ends of Coin's buffer too.
  const Ref<SoSeparator> root = load(
      folder.write("a.iv", ivHeader + "Info { string \"" + digits + "\" }\n# " + digits + "\nCoordinate3 { point [ " +
                               repeated("0.125 0 0,\r\n", 30'000) + "-1.25e+1 0 0]}PointSet{}"));
  CHECK(dynamic_cast<SoInfo&>(*root->getChild(0)).string.getValue().getString() == digits);
  CHECK(widthOf(*root) == 12.625F);
}

TEST_CASE("a scene with no spaces has no long number or name") {
  const TempFolder folder;
  const std::string points = repeated("-1-2-3.5.5.5.5", 1000) + "+3+0+0";
  CHECK(widthOf(*load(folder.write("a.iv", ivHeader + "Coordinate3{point[" + points + "]}PointSet{}"))) == 4);
}

TEST_CASE("a long number is found wherever it lies") {
  const TempFolder folder;
  for (const std::size_t start : {30, 399, 400, 401, 65'135, 65'136, 65'300, 65'535, 65'536}) {
    for (const std::size_t length : {400, 401}) {
      CAPTURE(start, length);
      const std::string text = ivHeader + std::string(start - ivHeader.size(), ' ') + std::string(length, '1');
      for (const char* end : {"", " }"})
        CHECK(inventor_cuda::surveyScene(folder.write("a.iv", text + end)).hasLongWord == (length > 400));
    }
  }
}

TEST_CASE("a declared field that a stock class lacks is ignored unless it is set, and leaves the class whole") {
  const TempFolder folder;
  Messages unknown;
  const Ref<SoSeparator> root = load(folder.write("a.iv", ivHeader + R"(
      Group { fields [ SFBool fresh ] fields [ SFBool fresher ]
        Cube { fields [ SFFloat girth, SFFloat width ] width 3 }
        Sphere { radius = ElapsedTime { fields [ SFFloat girth ] } . timeOut }
        DEF odd Odd { fields [ SFFloat girth ] girth 4 }
        DEF kernel SoCudaKernel { fields [ SFFloat Girth ] Girth 5 }
      })"));
  CHECK_THAT(unknown.takeOne(), mentions("unknown class Odd"));
  CHECK(widthOf(*root) == 3);
  CHECK(static_cast<SoFieldContainer&>(*Ref<SoGroup>(new SoGroup)).getFieldData()->getNumFields() == 0);
  CHECK(SoNode::getByName("odd")->getField("girth"));
  CHECK(SoNode::getByName("kernel")->getField("Girth"));
  CHECK(widthOf(*load(folder.write("a.iv", binaryCube("height")))) == 3);

  Messages messages;
  CHECK_FALSE(SoCuda::readScene(folder.write("a.iv", ivHeader + "Cube { fields [ SFFloat girth ] girth 1 }")));
  CHECK_THAT(messages.takeOne(), mentions("Unknown field \"girth\""));
  CHECK_FALSE(Ref<SoCube>(new SoCube)->getField("girth"));
}

TEST_CASE("included files are read as the first one is") {
  const TempFolder folder;
  const std::string twice = ivHeader + R"(File { name "b.iv" } Translation { translation 5 0 0 } File { name "b.iv" })";
  // A long word makes the reader look ahead, at the ends of files too.
  const std::string comment = '#' + std::string(GENERATE(1, 500), '7');
  const std::string path = folder.write("a.iv", twice + comment);
  folder.write("b.iv", "\xef\xbb\xbf\r\n" + ivHeader + "File { name \"c.iv.gz\" }\r\n");

  folder.write("c.iv.gz", gzipped(ivHeader + "Cube { }\n"));
  CHECK(widthOf(*load(path)) == 7);
  folder.write("c.iv.gz", gzipped(twice));
  CHECK_THAT(refusalOf(path), mentions("\"b.iv\" includes itself") && mentions("c.iv.gz"));
  folder.write("c.iv.gz", ivHeader + "Cube { width " + std::string(9000, '1'));
  CHECK_THAT(refusalOf(path), mentions("a number is longer") && mentions("c.iv.gz"));

  // Opening a pipe would wait for ever.
  std::filesystem::remove(folder / "c.iv.gz");
  REQUIRE(mkfifo((folder / "c.iv.gz").c_str(), 0600) == 0);
  Messages messages;
  CHECK(load(folder / "b.iv")->getNumChildren() == 1);
  CHECK_THAT(messages.takeOne(), mentions("cannot read \"c.iv.gz\": it is not a regular file"));
}

TEST_CASE("files that include each other twice are read up to the limit, and refused beyond it") {
  const TempFolder folder;
  folder.write("0.iv", ivHeader + "Cube { } Translation { translation 1 0 0 }");
  for (int level = 1; level <= 40; ++level) {
    const std::string include = "File { name \"" + std::to_string(level - 1) + ".iv\" }\n";
    folder.write(std::to_string(level) + ".iv", ivHeader + repeated(include, 2));
  }
  CHECK(widthOf(*load(folder / "10.iv")) == 1025);
  CHECK_THAT(refusalOf(folder / "40.iv"), mentions("includes more than the limit of 100000 files"));
}

TEST_CASE("an included file that has moved with the scene is found, with a notice") {
  const std::string name = GENERATE("/usr/people/models/parts/b.iv", "C:\\models\\parts\\B.IV");
  const TempFolder folder;
  std::filesystem::create_directory(folder / "scenes");
  std::filesystem::create_directory(folder / "parts");
  const std::string path = folder.write("scenes/a.iv", ivHeader + "File { name \"" + name + "\" }");
  Messages messages;
  load(path);
  CHECK_THAT(messages.takeOne(), mentions("Could not find"));

  folder.write("scenes/b.iv", ivHeader + "Cube { width 1 }");
  CHECK(widthOf(*load(path)) == 1);
  messages.takeOne();
  // The longer of the two ends counts for more.
  folder.write("parts/b.iv", ivHeader + "Cube { width 5 }");
  CHECK(widthOf(*load(path)) == 5);
  CHECK_THAT(messages.takeOne(), mentions("Coin warning") && mentions("parts/b.iv\" is read"));
}

TEST_CASE("a missing file of the scene's own name is missing, and not the scene") {
  const TempFolder folder;
  Messages messages;
  CHECK(widthOf(*load(folder.write("a.iv", ivHeader + "Cube { } File { name \"coarse/a.iv\" }"))) == 2);
  CHECK_THAT(messages.takeOne(), mentions("Could not find"));
}

TEST_CASE("a named node that only drives a field stays") {
  const TempFolder folder;
  const Ref<SoSeparator> root =
      load(folder.write("a.iv", ivHeader + "Cube { width = DEF source Cube { width 3 } . width }"));
  const Ref<SoCube> source(dynamic_cast<SoCube*>(SoNode::getByName("source")));
  REQUIRE(source);
  source->width = 7;
  CHECK(widthOf(*root) == 7);
}

TEST_CASE("a node that a later value has replaced can still be used") {
  const TempFolder folder;
  const std::string text = "SoCudaFft { input DEF gone Cube { width 6 } input SoCudaNoise { } } USE gone";
  CHECK(widthOf(*load(folder.write("a.iv", ivHeader + text))) == 6);
  CHECK_FALSE(SoNode::getByName("gone"));
}

TEST_CASE("a refused scene computes nothing and leaves nothing") {
  const TempFolder folder;
  const auto before = SoCuda::getCounters().evaluations;
  refusalOf(folder.write(
      "a.iv",
      ivHeader + "Text2 { string = SoCudaStatistics { input DEF first SoCudaNoise { } } . max }" + doublingGroups(50)));
  CHECK(SoCuda::getCounters().evaluations == before);
  CHECK_FALSE(SoNode::getByName("first"));
  CHECK_FALSE(SoNode::getByName("n1"));
}

TEST_CASE("a scene that packs as well as a bomb is written so that it opens again", "[large]") {
  if (!hasRoomFor(1)) return;
  constexpr int lines = 1 << 20;
  const std::vector<SbString> blanks(lines, std::string(100, ' ').c_str());
  const Ref<SoText2> text(new SoText2);
  text->string.setValues(0, lines, blanks.data());
  const TempFolder folder;
  REQUIRE(SoCuda::writeScene(folder / "a.iv.gz", *text));
  CHECK(std::filesystem::file_size(folder / "a.iv.gz") < lines * 2);
  const Ref<SoSeparator> root = load(folder / "a.iv.gz");
  CHECK(dynamic_cast<SoText2&>(*root->getChild(0)).string == text->string);
}
