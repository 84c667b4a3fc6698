// SoCuda's other calls are in Plugins.cpp, devices/DeviceCalls.cpp, kernels/Modules.cpp and scenes/.
#include <Inventor/SoDB.h>
#include <Inventor/sensors/SoFieldSensor.h>
#include <inventor_cuda/SoCuda.h>
#include <sys/stat.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "interop/Budget.h"
#include "interop/Tally.h"
#include "inventor_cuda/core/ApiCall.h"
#include "inventor_cuda/core/HeldEngines.h"
#include "inventor_cuda/core/Memo.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/core/SceneThread.h"
#include "inventor_cuda/dataflow/Cache.h"
#include "inventor_cuda/devices/DeviceFields.h"
#include "inventor_cuda/drawing/Bricks.h"
#include "inventor_cuda/files/ReadFiles.h"
#include "inventor_cuda/formats/Sink.h"
#include "inventor_cuda/formats/io/FileNames.h"
#include "inventor_cuda/kernels/Modules.h"

using namespace inventor_cuda;

namespace {

/// Every viewer keeps realTime ticking, so we need no timer of our own, which would keep the application awake.
void deliverOnEveryTick() {
  static auto* const sensor =
      new SoFieldSensor([](void* /*closure*/, SoSensor* /*sensor*/) { runSceneTasks(); }, nullptr);
  sensor->setPriority(0);
  SoField* const realTime = SoDB::getGlobalField("realTime");
  if (realTime && !sensor->getAttachedField()) sensor->attach(realTime);
}

}  // namespace

void SoCuda::init() {
  // Coin tries once to load these libraries, by names that only their development packages have.
  setenv("COIN_ZLIB_LIBNAME", "libz.so.1", 0);
  setenv("COIN_FREETYPE2_LIBNAME", "libfreetype.so.6", 0);
  setenv("COIN_FONTCONFIG_LIBNAME", "libfontconfig.so.1", 0);
  // Up to 4.0.3 Coin knows only GLX, and a build with assertions, as Debian 13 has, aborts in a context of EGL.
  setenv("COIN_GL_NO_CURRENT_CONTEXT_CHECK", "1", 0);
  getClasses();
  claimSceneThread();
  deliverOnEveryTick();
  setPhase(Phase::RUNNING);
}

void SoCuda::finish() {
  if (!isInitialized()) return;
  setPhase(Phase::FINISHED);
  releasingCall("SoCuda::finish", [] {
    runSceneTasks();
    forgetModules();
    if (const std::shared_ptr<Context> context = defaultContextIfOpen()) context->stream().synchronize();
  });
}

bool SoCuda::isInitialized() { return currentPhase() == Phase::RUNNING; }

const char* SoCuda::getVersion() { return INVENTOR_CUDA_VERSION; }

const char* SoCuda::getErrorString(SoCudaError error) {
  constexpr std::array<const char*, SO_CUDA_DEVICE_ERROR + 1> texts{
      "no error",
      "the module cannot be loaded",
      "there is no such function",
      "invalid value",
      "invalid context",
      "not initialised",
      "finished",
      "out of memory",
      "an earlier launch has failed",
      "the object is locked or mapped",
      "this is not the scene's thread",
      "there is no such device",
      "the device or a library has failed",
  };
  return static_cast<std::size_t>(error) < texts.size() ? texts[error] : "unknown error";
}

SoCuda::SoCudaError SoCuda::getLastError() { return std::exchange(lastErrorOfThisThread().value, SO_CUDA_SUCCESS); }

std::string SoCuda::getLastErrorMessage() { return lastErrorOfThisThread().message; }

SoCuda::SoCudaError SoCuda::checkError(const char* where) {
  return apiCall(where ? where : "SoCuda::checkError", [] { currentContext()->stream().synchronize(); });
}

void SoCuda::deliverChanges() { runSceneTasks(); }

Counters SoCuda::getCounters() { return readCounters(); }

void SoCuda::setMemoryLimit(std::size_t bytes) {
  inventor_cuda::setMemoryLimit(bytes);
  Memo::retryFailures();
}

void SoCuda::setKeepsIntermediates(bool keeps) { dataflow::Cache::keepsIntermediates = keeps; }

bool SoCuda::writeArray(const std::string& filename, const ConstArrayView& array) {
  return succeeds("SoCuda::writeArray", [&] { Sink(filename).write(SampleRuns::of(array)); });
}

bool SoCuda::writeBytes(const std::string& filename, std::string_view bytes) {
  return succeeds("SoCuda::writeBytes", [&] { Sink(filename, {}, Sink::BYTES).write(bytes); });
}

namespace {

/// The files that a scene reads. A batch has thousands of inputs and outputs, too many to compare in pairs.
class InputFiles {
 public:
  using Path = std::filesystem::path;

  explicit InputFiles(std::vector<Path> files) : all_(std::move(files)) {
    for (const Path& file : all_)
      zarrFolderOf(file) ? stores_.push_back(file) : static_cast<void>(byInode_.emplace(inodeOf(file), file));
  }

  /// The input files that writing `output` could harm.
  std::vector<Path> near(const Path& output) const {
    std::error_code ignored;
    std::vector<Path> found = is_directory(output, ignored) ? all_ : stores_;
    for (auto [same, end] = byInode_.equal_range(inodeOf(output)); same != end; ++same) found.push_back(same->second);
    return found;
  }

 private:
  static ino_t inodeOf(const Path& path) {
    struct stat state{};
    return stat(path.c_str(), &state) == 0 ? state.st_ino : 0;
  }

  std::vector<Path> all_;
  std::vector<Path> stores_;
  std::multimap<ino_t, Path> byInode_;
};

}  // namespace

bool SoCuda::checkOutputs(const std::vector<Output>& outputs, SoNode* scene) {
  const Sink::Kind usual = scene ? Sink::ARRAY : Sink::EITHER;
  return succeeds("SoCuda::checkOutputs", [&] {
    namespace fs = std::filesystem;
    const InputFiles inputs(scene && !outputs.empty() ? filesReadBy(*scene) : std::vector<fs::path>());
    std::set<fs::path> targets;
    for (const auto& [filename, isMesh, isBytes] : outputs) {
      const Sink sink(filename, inputs.near(filename), isBytes ? Sink::BYTES : isMesh ? Sink::MESH : usual);
      if (!targets.insert(fs::weakly_canonical(fs::absolute(filename))).second)
        throw Error("cannot write \"" + printable(filename) + "\": two outputs have this name");
    }
  });
}

SoCuda::EngineHold::EngineHold() { beginEngineHold(); }

SoCuda::EngineHold::~EngineHold() { endEngineHold(); }

SoCuda::Preview::Preview() { Memo::allowPreviews(true); }

SoCuda::Preview::~Preview() { Memo::allowPreviews(false); }

bool SoCuda::Preview::wasUsed() { return wasUsed_ |= Memo::allowPreviews(true); }

SoCuda::Streaming::Streaming() {
  if (Bricks::streaming.depth++ == 0) Bricks::streaming = {1};
}

SoCuda::Streaming::~Streaming() { --Bricks::streaming.depth; }

bool SoCuda::Streaming::isUnfinished() { return Bricks::streaming.isUnfinished; }

bool SoCuda::Streaming::showsPreview() { return Bricks::streaming.showsPreview; }

bool SoCuda::Streaming::lacksRoom() { return Bricks::streaming.lacksRoom; }
