#include <Sonames.h>

#include <set>

#include "tests/support/DataFiles.h"
#include "tests/support/Process.h"

using namespace test;
using namespace std::string_literals;

namespace {

using Names = std::set<std::string>;

/// Those of the libraries that are loaded on first use which the dynamic linker opens for this command.
Names lateLibrariesOf(const Command& arguments, int status = 0) {
  Command command = ivcudaOnDevice(arguments);
  command.insert(command.begin(), {"env", "LD_DEBUG=files"});
  const Outcome outcome = Process(command).wait();
  CHECK(outcome.status == status);
  REQUIRE(outcome.err.find("file=libInventorCuda.so") != std::string::npos);
  Names found;
  for (const std::string name : {"bz2", "cublas", "cufft", "fftw3", "fftw3f", "fontconfig", "freetype", "glfw", "jpeg",
                                 "nifti2", "nvrtc", "openblas", "stb", "tiff", "zip"}) {
    if (outcome.err.find("file=lib" + name + ".so") != std::string::npos) found.insert(name);
  }
  return found;
}

std::string sceneIn(const TempFolder& folder, const std::string& nodes) {
  return folder.write("scene.iv", "#Inventor V2.1 ascii\n" + nodes);
}

std::string savedAs(const std::string& path) {
  REQUIRE(bufferOf({ElementType::UINT8, {2, 2, 1}}, {1, 2, 3, 4})->save(path));
  return path;
}

}  // namespace

TEST_CASE("a small scene's picture loads no library for files, transforms or windows", "[linker]") {
  const TempFolder folder;
  const std::string scene = sceneIn(folder, "SoCudaHeightField { input SoCudaNoise { dimensions 16 16 1 } }");
  CHECK(lateLibrariesOf({"render", scene, "-o", folder / "a.png", "--size", "32x32"}).empty());
}

TEST_CASE("a file loads the library of its format", "[linker]") {
  const TempFolder folder;
  CHECK(lateLibrariesOf({"run", savedAs(folder / "a.npy"), "--print", "data"}).empty());
  CHECK(lateLibrariesOf({"run", folder / "a.npy", "--save", "data=" + folder / "a.nii"}) == Names{"nifti2"});
  CHECK(lateLibrariesOf({"run", savedAs(folder / "a.tif"), "--print", "data"}).contains("tiff"));
  CHECK(lateLibrariesOf({"run", folder.write("a.jpg", "\xff\xd8\xff"), "--print", "data"}, 1) == Names{"jpeg"});
}

TEST_CASE("an FFT loads the library of its device and precision", "[fft][linker]") {
  const TempFolder folder;
  const std::string scene = sceneIn(folder, "DEF fft SoCudaFft { input SoCudaNoise { dimensions 16 16 1 } }");
  const Names names = lateLibrariesOf({"run", scene, "--print", "fft"});
  CHECK(names.contains("cufft") == onGpu());
  CHECK(names.contains("fftw3f") == !onGpu());
  CHECK_FALSE(names.contains("fftw3"));
}

TEST_CASE("a matrix product on the CPU loads OpenBLAS", "[linker]") {
  const TempFolder folder;
  const std::string scene =
      sceneIn(folder, "DEF product SoCudaMatrixProduct { a DEF a SoCudaNoise { dimensions 16 16 1 } b USE a }");
  CHECK(lateLibrariesOf({"run", scene, "--print", "product"}).contains("openblas") == !onGpu());
}

TEST_CASE("a library that cannot be loaded is named with what needs it", "[linker]") {
  using namespace inventor_cuda;
  const auto [soname, contents, purpose] = GENERATE(table<std::string, std::string, std::string>({
      {sonames::tiff, "II*\0"s, "TIFF files"},
      {sonames::jpeg, "\xff\xd8\xff", "JPEG files"},
      {sonames::zip, "PK\3\4", "npz files"},
      {sonames::bzip2, "NRRD0004\ntype: uchar\ndimension: 1\nsizes: 1\nencoding: bzip2\n\nBZh", "bzip2 data"},
  }));
  const TempFolder folder;
  folder.write(soname, "");
  Command command = ivcudaOnDevice({"run", folder.write("scan", contents), "--print", "data"});
  command.insert(command.begin(), {"sh", "-c", R"(LD_LIBRARY_PATH=$0:$LD_LIBRARY_PATH exec "$@")", folder.path()});
  const Outcome outcome = Process(command).wait();
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, mentions("scan") && mentions("cannot load " + soname + ", which is needed for " + purpose));
}

TEST_CASE("a program without its window still lists the devices, and says why it cannot view") {
  const TempFolder folder;
  const std::filesystem::path original = ivcudaCommand({})[0];
  std::filesystem::create_directory(folder / "bin");
  std::filesystem::create_directory(folder / "lib");
  std::filesystem::copy_file(original, folder / "bin/ivcuda");
  for (const auto& file : std::filesystem::directory_iterator(original.parent_path() / "../lib")) {
    if (!file.is_directory()) std::filesystem::create_symlink(file, folder / ("lib" / file.path().filename()));
  }
  const Outcome devices = Process({folder / "bin/ivcuda", "devices"}).wait();
  CHECK(devices.status == 0);
  CHECK_THAT(devices.out, mentions("OpenGL for view: none"));
  const Outcome view = Process({folder / "bin/ivcuda", sceneIn(folder, "Cube { }")}).wait();
  CHECK(view.status == 1);
  CHECK_THAT(view.err, mentions("cannot open a window") && mentions("window.so"));
}
