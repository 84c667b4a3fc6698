// How our programs find their libraries and the driver, and what they tell Coin.

#include <dlfcn.h>
#include <sys/auxv.h>

#include <cstdlib>
#include <filesystem>

#include "interop/DeviceChoice.h"
#include "interop/RuntimeCompiler.h"
#include "tests/support/Arrays.h"
#include "tests/support/Canvas.h"
#include "tests/support/Process.h"

using namespace test;

TEST_CASE("no library is loaded from the current folder") {
  const TempFolder folder;
  for (const char* name : {"libstdc++.so.6", "libgomp.so.1", "libglfw.so.3"}) folder.write(name, "downloaded");
  const Outcome outcome =
      Process({"env", "-C", folder.path(), ivcudaCommand({}).front(), "devices", "--device", "cpu"}).wait();
  CAPTURE(outcome.out, outcome.err);
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out + outcome.err, !mentions("too short"));
}

TEST_CASE("an NVIDIA card is found without its driver") {
  const TempFolder folder;
  const auto plugIn = [&](const std::string& slot, const std::string& vendor, const std::string& kind) {
    std::filesystem::create_directory(folder / slot);
    folder.write(slot + "/vendor", vendor + '\n');
    folder.write(slot + "/class", kind + '\n');
  };
  plugIn("graphics", "0x8086", "0x030000");
  plugIn("sound", "0x10de", "0x040300");
  CHECK_FALSE(inventor_cuda::hasNvidiaCard(folder.path()));
  CHECK_FALSE(inventor_cuda::hasNvidiaCard(folder / "none"));
  plugIn("card", "0x10de", "0x030200");
  CHECK(inventor_cuda::hasNvidiaCard(folder.path()));
}

TEST_CASE("drawing does not tell the programs that are started later to use EGL") {
  const Canvas canvas;
  CHECK(std::getenv("COIN_EGL") == nullptr);
}

#ifdef INVENTOR_CUDA_HAS_CUDA
TEST_CASE("a driver that is too old is named once, unless the CPU was asked for", "[linker]") {
  const TempFolder folder;
  const std::string source =
      folder.write("old.cpp", R"(extern "C" int cuDriverGetVersion(int* version) { *version = 11040; return 0; })");
  REQUIRE(Process({"c++", "-shared", "-fPIC", source, "-o", folder / "libcuda.so.1"}).wait().status == 0);
  const std::string scene =
      folder.write("a.iv", ivHeader + "SoCudaNoise { } SoCudaNoise { context SoCudaContext { } }");
  const char* const others = std::getenv("LD_LIBRARY_PATH");
  const std::string path = "LD_LIBRARY_PATH=" + folder.path() + (others ? ':' + std::string(others) : "");
  const auto messagesOn = [&](const std::string& device) {
    const Outcome outcome = Process({"env", path, ivcudaCommand({}).front(), "run", scene, "--device", device}).wait();
    CHECK(outcome.status == 0);
    return outcome.err;
  };
  const std::string messages = messagesOn("auto");
  CHECK_THAT(messages, mentions("computing on the CPU") && mentions("driver supports CUDA 11.4"));
  CHECK(std::ranges::count(messages, '\n') == 1);
  CHECK(messagesOn("cpu").empty());
}

TEST_CASE("compiling for Turing", "[alone]") {
  CHECK_FALSE(inventor_cuda::compileFor({.computeMajor = 7, .computeMinor = 5}, "__global__ void idle() {}", "idle", {})
                  .empty());
}

TEST_CASE("kernels compile where the toolkit is not on the system's search path", "[linker]") {
  Dl_info loader{};
  REQUIRE(dladdr(reinterpret_cast<void*>(getauxval(AT_BASE)), &loader) != 0);  // NOLINT(performance-no-int-to-ptr)
  const Outcome outcome = Process({loader.dli_fname, "--inhibit-cache", std::filesystem::read_symlink("/proc/self/exe"),
                                   "compiling for Turing", "--device", "none"})
                              .wait();
  CHECK_THAT(outcome.out, mentions("All tests passed"));
}
#endif
