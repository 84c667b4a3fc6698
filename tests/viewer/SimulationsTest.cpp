#include <nlohmann/json.hpp>

#include "tests/support/Arrays.h"
#include "tests/support/Rendered.h"

using namespace test;

TEST_CASE("the simulations move, with no allocation and next to nothing for the host in a frame", "[fft]") {
  const std::string scene =
      "data/" + std::string(GENERATE("ocean", "reaction", "fluid", "galaxy", "deconvolve")) + ".iv";
  CAPTURE(scene);
  const TempFolder folder;
  const Outcome outcome = ivcuda({"render", scene, "--trust", "-o", folder / "%d.png", "--size", "192x128", "--frames",
                                  "4", "--fps", "10", "--stats"});
  CHECK(outcome.err.empty());
  REQUIRE(outcome.status == 0);
  const nlohmann::json stats = nlohmann::json::parse(outcome.out);
  CHECK(stats["allocations"] == 0);
  if (onGpu()) CHECK(stats["bytes_to_host"] < 4096);
  CHECK(readPicture(folder / "0.png").differencesFrom(readPicture(folder / "3.png"), 4) > 30);
}

TEST_CASE("deconvolution brings the chart closer to the sharp one") {
  const TempFolder folder;
  Command command{"run", "data/deconvolve.iv", "--set", "restored.iterations=30"};
  for (const std::string name : {"sharp", "blurred", "restored"})
    command.insert(command.end(), {"--save", name + '=' + folder / (name + ".npy")});
  REQUIRE(ivcuda(command).status == 0);
  const auto errorOf = [&](const std::string& name) {
    const std::string files = "a SoCudaFile { filename \"" + folder / "sharp.npy" + "\" } b SoCudaFile { filename \"" +
                              folder / name + "\" }";
    return statisticsOf(
               TestScene("DEF error SoCudaCalculator { expression \"(a - b)**2\" " + files + " }").get("error"))
        .mean;
  };
  CHECK(errorOf("restored.npy") < 0.8 * errorOf("blurred.npy"));
}

TEST_CASE("the scenes of the tutorial and of the kernels' page run") {
  const std::string page = readFile(GENERATE("docs/tutorial.md", "docs/kernels.md"));
  const TempFolder folder;
  int scenes = 0;
  for (std::size_t start = page.find("#Inventor"); start != std::string::npos;
       start = page.find("#Inventor", start + 1)) {
    const std::string scene = page.substr(start, page.find("```", start) - start);
    CAPTURE(scene);
    ++scenes;
    if (scene.find("__global__") != std::string::npos && !onGpu()) continue;
    const Outcome outcome = ivcuda({"run", folder.write("a.iv", scene), "--trust", "--time", "1"});
    CHECK(outcome.err.empty());
    CHECK(outcome.status == 0);
  }
  CHECK(scenes == 3);
}
