#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "tests/support/Catch.h"

namespace {

namespace fs = std::filesystem;

using Names = std::vector<std::string>;

const Names cuda{"<cuda", "<cub/", "<cublas", "<cufft", "<nvrtc", "<nvtx"};
const Names windows{"<GLFW/", "<imgui", "<backends/"};
const Names coin{"<Inventor/", "<inventor_cuda/So"};
const Names openGl{"<GL/", "<EGL/", "\"interop/gl/"};
const Names libraryInsides{"\"interop/", "\"algorithms/", "\"inventor_cuda/"};
const Names viewerParts{"\"viewer/", "\"scene/", "\"editing/", "\"panels/", "\"window/", "\"commands/", "\"Toolkit.h"};

struct Layer {
  std::string folder;
  std::vector<Names> unknown;  ///< The starts of what it may not include.
  Names allowed;               ///< All the same.
};

/// As the tables in docs/architecture.md.
const std::vector<Layer> layers{
    {"interop", {coin, windows, viewerParts, {"\"algorithms/", "\"inventor_cuda/"}}},
    {"algorithms", {coin, openGl, windows, viewerParts, {"\"inventor_cuda/"}}},
    {"inventor_cuda", {cuda, windows, viewerParts, {"\"interop/cuda/"}}},
    {"inventor_cuda/formats",
     {coin, openGl, {"<inventor_cuda/", "\"inventor_cuda/"}},
     {"<inventor_cuda/ArrayView.h>", "\"inventor_cuda/formats/"}},
    {"inventor_cuda/dataflow",
     {coin, openGl, {"<inventor_cuda/", "\"inventor_cuda/", "\"algorithms/"}},
     {"<inventor_cuda/ArrayView.h>", "<inventor_cuda/Stream.h>", "<inventor_cuda/Operation.h>",
      "\"inventor_cuda/dataflow/", "\"algorithms/reduce/", "\"algorithms/convert/"}},
    {"inventor_cuda/toolkit", {libraryInsides}},
    {"viewer", {cuda, libraryInsides}},
    {"viewer/scene", {windows, {"\"editing/", "\"panels/", "\"window/"}}},
    {"viewer/editing", {windows, {"\"panels/", "\"window/"}}},
    {"viewer/panels", {coin}, {"<Inventor/Sb"}},
};

Names includesOf(const fs::path& source) {
  const std::string directive = "#include ";
  Names included;
  std::ifstream file(source);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(directive)) included.push_back(line.substr(directive.size()));
  }
  return included;
}

bool startsWithAny(const std::string& name, const Names& starts) {
  return std::ranges::any_of(starts, [&](const std::string& start) { return name.starts_with(start); });
}

}  // namespace

TEST_CASE("each layer includes only what is below it") {
  for (const Layer& layer : layers) {
    int includes = 0;
    for (const fs::path& source : fs::recursive_directory_iterator(layer.folder)) {
      for (const std::string& name : fs::is_regular_file(source) ? includesOf(source) : Names()) {
        ++includes;
        if (startsWithAny(name, layer.allowed)) continue;
        const auto holdsName = [&](const Names& starts) { return startsWithAny(name, starts); };
        if (std::ranges::any_of(layer.unknown, holdsName) || startsWithAny(name, {"\"../", "\"tests/"}))
          FAIL_CHECK(source.string() << " includes " << name);
      }
    }
    CHECK(includes > 20);
  }
}

TEST_CASE("the public headers include nothing of CUDA's or OpenGL's") {
  const fs::path headers = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "include/inventor_cuda";
  int includes = 0;
  for (const fs::path& header :
       fs::recursive_directory_iterator(headers, fs::directory_options::follow_directory_symlink)) {
    if (header.extension() != ".h") continue;
    for (const std::string& name : includesOf(header)) {
      ++includes;
      if (startsWithAny(name, cuda) || startsWithAny(name, openGl) || startsWithAny(name, libraryInsides))
        FAIL_CHECK(header.filename().string() << " includes " << name);
    }
  }
  CHECK(includes > 50);
}
