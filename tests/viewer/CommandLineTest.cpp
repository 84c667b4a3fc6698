#include <nlohmann/json.hpp>

#include "tests/support/Arrays.h"
#include "tests/support/Process.h"
#include "tests/support/TestScene.h"

using namespace test;
using nlohmann::json;

namespace {

const std::string fills =
    ivHeader + "DEF sum SoCudaReduce { input DEF fill SoCudaMemset { dimensions 3 2 1  value 2 } }\n";

std::ptrdiff_t linesIn(const std::string& text) { return std::ranges::count(text, '\n'); }

}  // namespace

TEST_CASE("run prints a node's layout and statistics, after the edits") {
  const TempFolder folder;
  const Outcome outcome = ivcuda({"run", folder.write("a.iv", fills), "--print", "fill", "--set", "fill.value=[1, 3]",
                                  "--set", "fill.matrix=2 0 0 0  0 1 0 0  0 0 1 0  7 8 9 1"});
  CHECK(outcome.status == 0);
  CHECK(outcome.err.empty());
  CHECK(linesIn(outcome.out) == 1);
  CHECK(json::parse(outcome.out) == json::parse(R"({
    "node": "fill", "type": "FLOAT", "dimensions": [3, 2, 1], "components": 2,
    "matrix": [[2, 0, 0, 7], [0, 1, 0, 8], [0, 0, 1, 9], [0, 0, 0, 1]],
    "hasMatrix": true, "meaning": "VALUES", "axisUnits": ["", "", ""], "space": "", "names": [],
    "frames": 1, "channels": 2, "levels": 1,
    "min": 1, "max": 3, "sum": 24, "mean": 2, "stddev": 1, "count": 12, "nanCount": 0, "integral": 48})"));
}

TEST_CASE("run saves an array, which opens as a data file and beside a scene in another folder") {
  const TempFolder folder;
  REQUIRE(ivcuda({"run", folder.write("a.iv", fills), "--save", "sum=" + folder / "Größe 1.npy"}).status == 0);
  CHECK(json::parse(ivcuda({"run", folder / "Größe 1.npy", "--print", "data"}).out)["max"] == 12);
  const std::string scene = folder.write("b.iv", ivHeader + "DEF file SoCudaFile { filename \"Größe 1.npy\" }");
  CHECK(json::parse(ivcuda({"run", scene, "--print", "file"}).out)["max"] == 12);
}

TEST_CASE("scenes open as editors save them") {
  const std::string body = "DEF sum SoCudaReduce {\r\n\tinput SoCudaMemset { value 12 } # twelve\r\n}";
  const std::string start =
      GENERATE("#Inventor V2.1 ascii\r\n", "\xef\xbb\xbf#Inventor V2.1 ascii\n", "\n \n#Inventor V2.1 ascii\n");
  const TempFolder folder;
  const Outcome outcome = ivcuda({"run", folder.write("scene.txt", start + body), "--print", "sum"});
  CHECK(outcome.err.empty());
  CHECK(json::parse(outcome.out)["sum"] == 12);
}

TEST_CASE("edits apply before anything is computed") {
  const TempFolder folder;
  const std::string scene =
      ivHeader + "Text2 { string = SoCudaStatistics { input DEF file SoCudaFile { filename \"none\" } } . max }";
  const Outcome outcome = ivcuda({"run", folder.write("a.iv", scene), "--set", "file.filename=data/chart.png"});
  CHECK(outcome.err.empty());
  CHECK(outcome.status == 0);
}

TEST_CASE("a file or a node that fails gives one message and status 1") {
  const auto [contents, cause] = GENERATE(table<std::string, std::string>({
      {"", "starts with the line #Inventor"},
      {"Separator { }", "starts with the line #Inventor"},
      {ivHeader + "Separator {\n SoCudaNoise { sead 1 } }", "unknown field \"sead\""},
      {ivHeader + "Separator {\n SoCudaFft { input SoCudaNoise { seed many } } }", "SoCudaNoise: seed: it takes a"},
      {ivHeader + "DEF blur SoCudaGaussian { sigma 2 }", "\"blur\": sigma: it takes three numbers"},
      {ivHeader + "SoCudaFft { centered true }", "centered"},
      {ivHeader + "SoCudaConvolution { kernel [ 1 2 1 ] }", "kernel: it takes a node, such as SoCudaBufferObject"},
      {ivHeader + "SoCudaCalculator { b SoCudaStatistics { input SoCudaNoise { } } . mean }", "such as SoCudaReduce"},
      {ivHeader + "SoCudaCalculator { t 1 = SoCudaStatistics { input USE nobody } . mean }", "nobody"},
      {ivHeader + "Separator { SoCudaStatistics { input SoCudaNoise { } } }", "not derived from"},
      {ivHeader + "Separator {\n SoCudaNois { } }", "SoCudaNois"},
      {ivHeader + "Separator {\n SoCudaFft { direction BACK } }",
       "direction: BACK is none of FORWARD INVERSE, at line 3"},
      {ivHeader + "SoCudaFft { input \"a.npy\" }", "input: it takes a node, such as SoCudaFile"},
      {ivHeader + "DEF loop Separator { Cube { } USE loop }", "\"loop\" holds itself"},
      {ivHeader + "Separator {\n SoCudaFft { input USE nobody } }", "nobody"},
      {ivHeader + "Separator {\n SoCudaNoise {", "line 3"},
      {ivHeader + "SoCudaFft { input DEF noise SoCudaNoise { dimensions -1 1 1 } }",
       "SoCudaNoise \"noise\": dimensions"},
      {ivHeader + "DEF loop SoCudaFft { input USE loop }", "cycle"},
  }));
  CAPTURE(contents);
  const TempFolder folder;
  const Outcome outcome = ivcuda({"run", folder.write("a.iv", contents)});
  CAPTURE(outcome.err);
  CHECK(outcome.status == 1);
  CHECK(outcome.out.empty());
  CHECK(linesIn(outcome.err) == 1);
  CHECK_THAT(outcome.err, mentions("ivcuda: error: ") && mentions(cause));
}

TEST_CASE("a pasted character that stops the reader is named, with its line") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"DEF\u00a0noise SoCudaNoise\u00a0{ seed 1 }", "a no-break space"},
      {"SoCudaCalculator { expression \u201cx + y\u201d }", "a curly quote"},
      {"SoCudaCalculator { t \u22121 }", "a character that is not ASCII"},
  }));
  const TempFolder folder;
  const std::string harmless = "# caf\u00e9 \"\nInfo { string \"\\\" \u00a0#\n\u00e9\" }\n";
  const Outcome outcome = ivcuda({"run", folder.write("a.iv", "\n" + ivHeader + harmless + text)});
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, mentions("a.iv\": line 6 holds " + cause));
}

TEST_CASE("what is not there gives status 1") {
  const auto [command, cause] = GENERATE(table<Command, std::string>({
      {ivcudaCommand({"run", "no-such.iv"}), "no-such.iv\": No such file"},
      {ivcudaCommand({"run", "data/terrain.iv", "--device", "99"}), "no CUDA device"},
      {ivcudaCommand({"run", "data/terrain.iv", "--save", "noise=/no/such/folder/a.npy"}), "/no/such/folder/a.npy"},
      {{"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", ivcudaCommand({})[0], "data/terrain.iv"}, "use ivcuda render"},
  }));
  const Outcome outcome = Process(command).wait();
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, mentions(cause));
}

TEST_CASE("wrong usage gives status 2") {
  const std::string scene = "data/terrain.iv";
  const auto [arguments, cause] = GENERATE_COPY(table<Command, std::string>({
      {Command(), "name a file"},
      {{"render", scene}, "--output"},
      {{"render", scene, "-o", "a.jpg"}, ".png"},
      {{"render", scene, "-o", "a.png", "--size", "0x5"}, "WxH"},
      {{"render", scene, "-o", "a.png", "--background", "mauve"}, "#RRGGBB"},
      {{"render", scene, "-o", "a.png", "--frames", "2", "--sweep", "terrain.mode=0:1"}, "one number"},
      {{"render", scene, "-o", "a.png", "--sweep", "terrain.cutoff=0.1:0.2"}, "needs --frames"},
      {{"rendr", scene}, "none of the commands"},
      {{"run", scene, "--colour"}, "--colour"},
      {{"run", scene, "--device", "tpu"}, "auto, cpu, cuda or an index"},
      {{"run", scene, "--print", "nobody"}, "colors, noise"},
      {{"run", scene, "--print", "colors"}, "has no array"},
      {{"run", scene, "--set", "terrain.cutof=1"}, "cutoff, highCutoff"},
      {{"run", scene, "--set", "terrain.cutoff=0,5"}, "\"0,5\" is no value"},
      {{"run", scene, "--set", "terrain.mode=LOW"}, "one of LOW_PASS"},
      {{"run", scene, "--set", "terrain.cutoff=" + std::string(9000, '1')}, "is no value"},
      {{"nodes", "Teapot"}, "no class"},
  }));
  CAPTURE(arguments);
  const Outcome outcome = Process(ivcudaCommand(arguments)).wait();
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, mentions(cause));
}

TEST_CASE("devices and nodes list what there is") {
  const json listed = json::parse(Process(ivcudaCommand({"devices", "--json"})).wait().out);
  const json& devices = listed["devices"];
  CHECK(devices[0]["free_memory"] > 0);
  CHECK(devices[0]["free_memory"] <= devices[0]["total_memory"]);
  CHECK(listed["headless"]["renderer"].is_string());
  CHECK(listed["headless"]["interop"] == SoCuda::isAvailable());
  CHECK(listed["headless"]["problem"].is_string() == !SoCuda::isAvailable());
  CHECK(devices.size() == SoCuda::getDevices().size());
  CHECK(devices.back()["type"] == "CPU");
  CHECK_THAT(Process(ivcudaCommand({"devices"})).wait().out, mentions(SoCuda::getDefaultDevice().name));
  CHECK_THAT(Process(ivcudaCommand({"nodes"})).wait().out,
             mentions("SoCudaHeightField") && !mentions("SoCudaMeshShape"));
  CHECK_THAT(Process(ivcudaCommand({"nodes", "SoCudaFftFilter"})).wait().out,
             mentions("highCutoff") && mentions("BAND_STOP"));
}

TEST_CASE("the examples are listed, and found by their names") {
  CHECK_THAT(Process(ivcudaCommand({"examples"})).wait().out, mentions("example:reaction    Gray-Scott"));
  CHECK(ivcuda({"run", "example:edges"}).status == 0);
  CHECK_THAT(ivcuda({"run", "example:none"}).err, mentions("ivcuda examples lists them"));
}
