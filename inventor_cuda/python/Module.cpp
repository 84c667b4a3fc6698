#include <Inventor/SoDB.h>
#include <Inventor/fields/SoSFTime.h>
#include <dlfcn.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/scene/Clock.h>
#include <inventor_cuda/toolkit/scene/SceneFile.h>
#include <inventor_cuda/toolkit/scene/TextureFiles.h>

#include <cstdlib>

#include "inventor_cuda/python/Binding.h"
#include "inventor_cuda/python/LazyArray.h"

namespace inventor_cuda::python {
namespace {

std::string version() { return SoCuda::getVersion(); }

using Device = std::tuple<std::string, std::int64_t, std::int64_t>;

Device describe(const DeviceProperties& device) { return {device.name, device.cudaIndex, device.totalMemory}; }

std::vector<Device> devices() {
  std::vector<Device> all;
  for (const DeviceProperties& device : SoCuda::getDevices()) all.push_back(describe(device));
  return all;
}

Device defaultDevice() {
  const DeviceProperties device = SoCuda::getDefaultDevice();
  if (device.name.empty()) throw ReportedFailure();
  return describe(device);
}

void setDevice(std::int64_t type, std::int64_t index) {
  if (SoCuda::setDefaultDevice(static_cast<SoCudaDevice::Type>(type), static_cast<int>(index)) !=
      SoCuda::SO_CUDA_SUCCESS)
    throw ReportedFailure();
}

void setMemoryLimit(std::int64_t bytes) {
  if (bytes < 0) throw UsageError("a memory limit is a count of bytes, or 0 for 80% of what is free");
  SoCuda::setMemoryLimit(bytes);
}

void loadPlugin(Text path) {
  if (!SoCuda::loadPlugin(path)) throw ReportedFailure();
}

std::vector<std::int64_t> counters() {
  const Counters now = SoCuda::getCounters();
  return {now.bytesToDevice, now.bytesToHost, now.handOvers, now.stagedHandOvers,
          now.evaluations,   now.allocations, now.bytesHeld};
}

void startCoin() {
  // Python loads a module's libraries with RTLD_LOCAL, but Coin looks up OpenGL's functions globally, and crashes
  // without them.
  dlopen("libGL.so.1", RTLD_LAZY | RTLD_GLOBAL);
  initClasses();
  SoCudaLazyArray::initClass();
  readTexturesThroughOurFormats();
  // Engines take the time of their creation as their start. A host program's viewer sets the time of day again.
  if (followersOfTime().empty()) static_cast<SoSFTime*>(SoDB::getGlobalField("realTime"))->setValue(SbTime::zero());
}

Functions allFunctions() {
  Functions all{bound<version>("version"),
                bound<devices>("devices"),
                bound<defaultDevice>("default_device"),
                bound<setDevice>("set_device"),
                bound<counters>("counters"),
                bound<loadPlugin>("load_plugin"),
                bound<setMemoryLimit>("set_memory_limit"),
                bound<setSceneTime>("set_time")};
  for (const Functions& some :
       {nodeFunctions(), arrayFunctions(), sceneFunctions(), pictureFunctions(), taskFunctions()})
    all.insert(all.end(), some.begin(), some.end());
  // This is not bound(), which would wait to enter Coin before it had told the other threads to stop.
  const auto stop = [](PyObject* /*module*/, PyObject* /*none*/) {
    return guarded([] { return stopOtherThreads(), shared(Py_None); });
  };
  all.push_back({"stop_other_threads", +stop, METH_NOARGS, nullptr});
  all.emplace_back();
  return all;
}

}  // namespace
}  // namespace inventor_cuda::python

PyMODINIT_FUNC PyInit__native() {  // NOLINT(bugprone-reserved-identifier): Python chooses the name.
  using namespace inventor_cuda::python;
  static Functions functions = (startCoin(), allFunctions());
  static PyModuleDef definition{PyModuleDef_HEAD_INIT, "inventor_cuda._native", nullptr, -1, functions.data()};
  Object module(PyModule_Create(&definition));
  return module && errorType() && PyObject_SetAttrString(module.get(), "Error", errorType()) == 0 ? module.release()
                                                                                                  : nullptr;
}
