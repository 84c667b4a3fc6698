// Where a kernel's source comes from, and when it is trusted and compiled.
#include <Inventor/sensors/SoSensorManager.h>

#include <filesystem>

#include "interop/CodeCache.h"
#include "interop/RuntimeCompiler.h"
#include "tests/support/Canvas.h"
#include "tests/support/DataFiles.h"
#include "tests/support/Messages.h"
#include "tests/support/Process.h"
#include "tests/support/Screen.h"
#include "tests/support/TestScene.h"
#include "tests/support/Trust.h"

using namespace test;
namespace fs = std::filesystem;

namespace {

const std::string one = "DEF kernel SoCudaKernel { dimensions 1 1 1  source \"out = 1;\" }";

Outcome runWith(const std::string& variable, const Command& arguments) {
  Command command = ivcudaOnDevice(arguments);
  command.insert(command.begin(), {"env", variable});
  return Process(command).wait();
}

/// Gives this process another cache while it lives.
class Cache {
 public:
  Cache() { setenv("INVENTOR_CUDA_CACHE", path().c_str(), 1); }
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;
  ~Cache() { setenv("INVENTOR_CUDA_CACHE", before_.c_str(), 1); }

  std::string path() const { return folder_ / "new/cache"; }
  fs::path entry() const { return fs::directory_iterator(path())->path(); }

 private:
  std::string before_ = std::getenv("INVENTOR_CUDA_CACHE");
  TempFolder folder_;
};

std::string codeFor(const std::string& key, const std::string& fresh) {
  return inventor_cuda::cachedCode(key, [&] { return fresh; });
}

}  // namespace

TEST_CASE("source that is not trusted is not compiled, the refusal says how to allow it, and the rest draws") {
  const TestScene scene(unitView + unlit + "SoCudaSlice { input " + one + " } BaseColor { rgb 0 1 0 }" + unitSquare);
  Messages messages;
  CHECK(costOf(&Counters::compilations, [&] { CHECK(Canvas().draw(scene).countOf(green) == 64 * 64); }) == 0);
  CHECK_THAT(messages.takeOne(), mentions("--trust") && mentions("INVENTOR_CUDA_TRUST=1") && mentions("setTrusted"));
}

TEST_CASE("trust in a node reaches neither its copy nor its file, and can be taken back") {
  const TestScene scene(one);
  auto& kernel = scene.get<SoCudaKernel>("kernel");
  CHECK_THAT(failureOf(kernel), mentions("was not run"));
  kernel.setTrusted(true);
  CHECK(valuesOf(kernel) == Values{1});
  CHECK_THAT(failureOf(*Ref<SoCudaNode>(static_cast<SoCudaNode*>(kernel.copy()))), mentions("was not run"));
  CHECK_THAT(failureOf(TestScene(scene.written()).get("kernel")), mentions("was not run"));
  kernel.setTrusted(false);
  CHECK_THAT(failureOf(kernel), mentions("was not run"));
}

TEST_CASE("the program may change a trusted node's source, and a file that it reads may not") {
  const TestScene scene(one);
  auto& kernel = scene.get<SoCudaKernel>("kernel");
  kernel.setName("trustedKernel");
  kernel.setTrusted(true);
  kernel.source = "out = 2;";
  CHECK(valuesOf(kernel) == Values{2});
  {
    const std::string stranger =
        "#VRML V2.0 utf8\nDEF o WorldInfo { title \"out = 42;\" } ROUTE o.title TO trustedKernel.source";
    SoInput in;
    in.setBuffer(stranger.data(), stranger.size());
    const Ref<SoSeparator> read(SoDB::readAll(&in));
    REQUIRE(kernel.source.getValue() == "out = 42;");
    CHECK_THAT(failureOf(kernel), mentions("was not run"));
  }
  CHECK_FALSE(kernel.isTrusted());
}

TEST_CASE("ivcuda trusts by its option or by the environment") {
  const TempFolder folder;
  const std::string file = folder.write("a.iv", ivHeader + one);
  CHECK(ivcuda({"run", file}).status == 1);
  CHECK(ivcuda({"run", file, "--trust"}).status == 0);
  CHECK(runWith("INVENTOR_CUDA_TRUST=1", {"run", file}).status == 0);
  CHECK(runWith("INVENTOR_CUDA_TRUST=0", {"run", file}).status == 1);
}

TEST_CASE("an error gives its line in the scene or in the file beside it, once") {
  const TempFolder folder;
  folder.write("a \"b\".cu", "\xef\xbb\xbfout = 1;\r\nout = typo;\r\n");
  const auto [fields, place] = GENERATE(table<std::string, std::string>({
      {"source\n \"\n out = 1;\n out = typo;\"", "source: line 5 of \"a.iv\""},
      {R"(filename "a \"b\".cu")", R"(filename: line 2 of "a "b".cu")"},
  }));
  const Outcome outcome =
      ivcuda({"run", "--trust", folder.write("a.iv", ivHeader + "SoCudaKernel { dimensions 1 1 1 " + fields + " }")});
  CHECK_THAT(outcome.err, mentions(place) && mentions("    out = typo;\n"));
  CHECK(std::ranges::count(outcome.err, '\n') == 3);
}

TEST_CASE("a failed compile is not tried again as a parameter moves, and correcting the source recovers") {
  const Trust trust;
  const TestScene scene("DEF kernel SoCudaKernel { fields [ SFFloat T ]  dimensions 1 1 1  source \"out = t;\" }");
  CHECK_THAT(failureOf(scene.get("kernel")), mentions("line 1"));
  scene.set("kernel.T", "2");
  CHECK(costOf(&Counters::compilations, [&] { CHECK_FALSE(scene.get("kernel").getOutput()); }) == 0);
  scene.set("kernel.source", "out = T;");
  CHECK(valuesOf(scene.get("kernel")) == Values{2});
}

TEST_CASE("a file is read again when it appears or changes") {
  const Trust trust;
  const TempFolder folder;
  const TestScene scene("DEF kernel SoCudaKernel { dimensions 1 1 1  filename \"" + folder / "a.cu" + "\" }");
  SoCudaNode& kernel = scene.get("kernel");
  CHECK_THAT(failureOf(kernel), mentions("filename: cannot read"));
  for (const int value : {5, 60}) {
    const SbUniqueId before = kernel.getNodeId();
    folder.write("a.cu", "out = " + std::to_string(value) + ';');
    CHECK(eventually([&] {
      SoDB::getSensorManager()->processTimerQueue();
      return kernel.getNodeId() != before;
    }));
    CHECK(valuesOf(kernel) == Values{static_cast<double>(value)});
  }
}

TEST_CASE("with no compiler the CPU says what it needs") {
  const TempFolder folder;
  const Command command = ivcudaCommand({"run", folder.write("a.iv", ivHeader + one), "--trust", "--device", "cpu"});
  for (const std::string variable : {"PATH=/nowhere", "INVENTOR_CUDA_CXX=/no/such/c++"}) {
    Command wrapped{"env", variable};
    wrapped.insert(wrapped.end(), command.begin(), command.end());
    CHECK_THAT(Process(wrapped).wait().err,
               mentions("on the CPU it needs a C++ compiler") && mentions("INVENTOR_CUDA_CXX"));
  }
}

TEST_CASE("what one process has compiled, another loads") {
  const Trust trust;
  const Cache cache;
  const TempFolder folder;
  const std::string scene = ivHeader + "DEF kernel SoCudaKernel { dimensions 1 1 1  source \"out = 41;\" }";
  REQUIRE(ivcuda({"run", "--trust", folder.write("a.iv", scene)}).status == 0);
  CHECK(costOf(&Counters::compilations, [&] { CHECK(valuesOf(TestScene(scene).get("kernel")) == Values{41}); }) == 0);
}

TEST_CASE("a GPU's code is cached under the versions that made it", "[gpu]") {
  const Trust trust;
  const Cache cache;
  REQUIRE(TestScene(one).get("kernel").getOutput());
  CHECK(readFile(cache.entry()).starts_with(inventor_cuda::compilerIdentity(SoCuda::getDefaultDevice())));
}

TEST_CASE("the cache is its user's alone, and what is damaged or open to others is not used") {
  const Cache cache;
  const std::string code("first\0code", 10);
  CHECK(codeFor("key", code) == code);
  CHECK(codeFor("key", "second") == code);
  CHECK(fs::status(cache.path()).permissions() == fs::perms::owner_all);
  CHECK(fs::status(cache.entry()).permissions() == (fs::perms::owner_read | fs::perms::owner_write));

  fs::resize_file(cache.entry(), fs::file_size(cache.entry()) - 1);
  CHECK(codeFor("key", "third") == "third");
  fs::permissions(cache.entry(), fs::perms::others_write, fs::perm_options::add);
  CHECK(codeFor("key", "fourth") == "fourth");
  fs::permissions(cache.path(), fs::perms::group_write, fs::perm_options::add);
  CHECK(codeFor("key", "fifth") == "fifth");
}
