#include <algorithm>
#include <set>

#include "interop/DeviceChoice.h"
#include "tests/support/Buffers.h"
#include "tests/support/Canvas.h"
#include "tests/support/Process.h"
#include "tests/support/TestKernels.h"

using namespace test;
using enum SoCuda::SoCudaError;

TEST_CASE("binds nest, and must be undone in order") {
  const Ref<SoCudaContext> outer = makeContext();
  const Ref<SoCudaContext> inner = makeContext();
  CHECK(SoCudaContext::getCurrent() == nullptr);
  CHECK(outer->bind() == success);
  CHECK(inner->bind() == success);
  CHECK(inner->bind() == success);
  CHECK((inner->isCurrent() && !outer->isCurrent()));
  checkRefused(SO_CUDA_INVALID_CONTEXT, "bound last", [&] { return outer->unbind(); });
  CHECK(inner->unbind() == success);
  CHECK(inner->unbind() == success);
  CHECK(SoCudaContext::getCurrent() == outer.get());
  CHECK(outer->unbind() == success);
  checkRefused(SO_CUDA_INVALID_CONTEXT, "bound last", [&] { return outer->unbind(); });
  CHECK(outer->isCompatible(outer.get()));
  CHECK_FALSE(outer->isCompatible(inner.get()));
}

TEST_CASE("a buffer belongs to the context that was bound when it was made") {
  const Ref<SoCudaContext> context = makeContext();
  const auto outsider = textBuffer("device", "abcd");
  CHECK(outsider->getContext() == SoCudaContext::getDefault());
  {
    const SoCudaContextLock lock(context.get());
    const auto insider = textBuffer("device", "1234");
    CHECK(insider->getContext() == context.get());
    CHECK(TestScene("DEF read SoCudaBufferObject { }").get("read").context.getValue() == nullptr);
    checkRefused(SO_CUDA_INVALID_CONTEXT, "belongs to another context", [&] { return outsider->memset("x"); });
    checkRefused(SO_CUDA_INVALID_CONTEXT, "belongs to another context", [&] { return outsider->setSize(1); });
    CHECK(insider->memcpy(outsider.get(), 0, 0, 2) == success);
    CHECK(textOf(*insider) == "ab34");
  }
  CHECK(textOf(*outsider) == "abcd");
}

TEST_CASE("a context that has been bound never moves, and its deletion waits for the unbind") {
  auto* const device = new SoCudaDevice;
  Ref<SoCudaContext> context(new SoCudaContext(device));
  const DeathWatch watch(*context);
  SoCudaContextLock lock(context.get());
  CHECK((lock.getDriverContext() != nullptr) == onGpu());
  CHECK(lock.getStream() == context->getStream().getHandle());
  {
    Messages messages;
    device->type = SoCudaDevice::CPU;
    CHECK(context->getProperties().isCuda() == onGpu());
    CHECK_THAT(messages.takeOne(), mentions("keeps its device"));
  }
  context.reset();
  CHECK(watch.isAlive());
  CHECK(lock.release() == success);
  CHECK_FALSE(watch.isAlive());
}

TEST_CASE("a context on a device that is not there cannot be bound") {
  auto* const device = new SoCudaDevice;
  device->index = 99;
  const Ref<SoCudaContext> context(new SoCudaContext(device));
  checkRefused(SO_CUDA_NO_DEVICE, "no CUDA device", [&] { return context->bind(); });
  CHECK(SoCudaContext::getCurrent() == nullptr);
  Messages messages;
  const SoCudaStream stream(context.get());
  CHECK_FALSE(stream.isValid());
  CHECK(stream.synchronize() == SO_CUDA_INVALID_CONTEXT);
  CHECK(messages.takeAll().size() == 2);
}

TEST_CASE("a device node describes its device") {
  const Ref<SoCudaDevice> device(new SoCudaDevice);
  CHECK(device->getDeviceName() == SoCuda::getDefaultDevice().name.c_str());
  CHECK(device->getCudaDeviceId() == (onGpu() ? 0 : -1));
  CHECK(device->getAvailableMemory() > 0);
  CHECK(device->getAvailableMemory() <= device->getTotalMemory());
  CHECK(device->getLogicalUnits() > 0);
  CHECK(device->getMaxGridSize() == SbVec3i32(0x7fffffff, 65535, 65535));
  CHECK(device->getMaxBlockSize() == SbVec3i32(1024, 1024, 64));
  CHECK(device->getMaxThreads() == 1024);
  CHECK(device->getMemPitch() >= 0x7fffffff);
  CHECK(device->getProperties().canMapHostMemory);
  CHECK((device->getMaxSharedMemoryPerBlock() >= 65536) == onGpu());
  CHECK((device->getComputingVersion() >= 7.5F) == onGpu());
  CHECK((device->getDriverVersion().getLength() >= 4) == onGpu());
  constexpr int warpSizeAttribute = 10;
  if (onGpu()) CHECK(device->getAttribute(warpSizeAttribute) == 32);

  CHECK(SoCudaDevice::getDevicesCount() == SoCuda::getDevices().size() - 1);
  CHECK((SoCudaDevice::findFirstAvailableDevice() != nullptr) == SoCuda::isAvailable());
  if (onGpu()) CHECK(SoCudaDevice::getDevice(0) == SoCudaDevice::getDevice(-1));
  checkRefused(SO_CUDA_NO_DEVICE, "no CUDA device", [] { return SoCudaDevice::getDevice(99); });
  checkRefused(SO_CUDA_NO_DEVICE, "no CUDA device", [] { return SoCuda::setThreadDevice(99); });
  CHECK(SoCuda::getThreadDevice() == (SoCuda::isAvailable() ? 0 : -1));
}

TEST_CASE("the device behind OpenGL is found, and interop is tried") {
  CHECK(SoCudaDevice::findGLDevice() == nullptr);
  CHECK_THAT(SoCuda::checkInterop().problem, mentions("no OpenGL context"));
  const Canvas canvas;
  CHECK((SoCudaDevice::findGLDevice() != nullptr) == SoCuda::isAvailable());
  const SoCuda::Interop interop = SoCuda::checkInterop();
  CHECK_FALSE(interop.renderer.empty());
  CHECK(interop.works == SoCuda::isAvailable());
  CHECK(interop.problem.empty() == interop.works);
}

TEST_CASE("every error has a text of its own") {
  std::set<std::string> texts;
  for (int error = 0; error <= SO_CUDA_DEVICE_ERROR + 1; ++error)
    texts.insert(SoCuda::getErrorString(static_cast<SoCuda::SoCudaError>(error)));
  CHECK(texts.size() == SO_CUDA_DEVICE_ERROR + 2);
  CHECK(SoCuda::checkError("test") == success);
}

TEST_CASE("calls before init and after finish are refused") { checkAlone("the life of the module"); }

TEST_CASE("the life of the module", "[.][alone]") {
  CHECK_FALSE(SoCuda::isInitialized());
  checkRefused(SO_CUDA_NOT_INITIALIZED, "SoCuda::init()", [] { return SoCuda::findFunction("a", "b"); });
  SoCuda::init();
  CHECK(SoCuda::isInitialized());
  CHECK(inventor_cuda::defaultContextIfOpen() == nullptr);

  const Ref<SoCudaContext> context = makeContext();
  const Handle handle = testKernel("writeLate");
  SoCudaContextLock bound(context.get());
  const auto buffer = textBuffer("device", "abcd");
  SoCudaBufferLock locked(buffer.get());
  SoCuda::finish();
  CHECK_FALSE(SoCuda::isInitialized());
  checkRefused(SO_CUDA_FINISHED, "finish()", [&] { return buffer->memset("x"); });
  checkRefused(SO_CUDA_FINISHED, "finish()", [&] { return buffer->setSize(1); });
  checkRefused(SO_CUDA_FINISHED, "finish()", [&] { return context->bind(); });
  checkRefused(SO_CUDA_FINISHED, "finish()", [&] { return SoCudaApi::launch(handle.get(), 1); });
  CHECK(locked.release() == success);
  CHECK(bound.release() == success);

  SoCuda::init();
  CHECK(textOf(*buffer) == "abcd");
  checkRefused(SO_CUDA_MODULE_FUNCTION_ERROR, "no module", [] { return SoCuda::findFunction("tests", "writeLate"); });
}

TEST_CASE("the device is chosen by the environment, and over that by the arguments") {
  checkAlone("the environment chooses the CPU", {"INVENTOR_CUDA_DEVICE=cpu"});
  checkAlone("the arguments overrule a bad variable", {"INVENTOR_CUDA_DEVICE=tpu"});
  const Outcome viewer =
      Process({"env", "INVENTOR_CUDA_DEVICE=99", ivcudaCommand({})[0], "run", "data/terrain.iv"}).wait();
  CHECK(viewer.status == 1);
  CHECK_THAT(viewer.err, mentions("no CUDA device"));
}

TEST_CASE("the environment chooses the CPU", "[.][alone]") {
  SoCuda::init();
  CHECK(SoCuda::getDefaultDevice().name == SoCuda::getDevices().back().name);
}

TEST_CASE("the arguments overrule a bad variable", "[.][alone]") {
  SoCuda::init();
  checkRefused(SO_CUDA_INVALID_PARAMETER, "INVENTOR_CUDA_DEVICE takes", [] { return SoCudaContext::getDefault(); });

  std::vector<std::string> words{"program", "--device", "cpu", "file", "-map-host-memory", "--device=99"};
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  int argc = 6;
  checkRefused(SO_CUDA_NO_DEVICE, "no CUDA device", [&] { return SoCuda::init(argc, argv.data()); });
  CHECK(argc-- == 6);
  CHECK(SoCuda::init(argc, argv.data()) == success);
  CHECK(Command(argv.begin(), argv.begin() + argc) == Command{"program", "file"});
  CHECK(argv[2] == nullptr);
  CHECK_FALSE(SoCuda::getDefaultDevice().isCuda());
  CHECK(inventor_cuda::defaultContext()->options().mapHostMemory);
}

TEST_CASE("a lent FFT plan transforms, is kept, and holds its context", "[fft]") {
  Ref<SoCudaContext> context = makeContext();
  const DeathWatch watch(*context);
  const SoCudaFftPlanLock::Shape shape{.kind = SoCudaFftPlanLock::FROM_REAL, .size = {4, 1, 1}, .batch = 2};
  CHECK(costOf(&Counters::plans, [&] { CHECK(SoCudaFftPlanLock(context.get(), shape)); }) == 1);
  checkRefused(SO_CUDA_INVALID_PARAMETER, "no FFT of",
               [&] { return SoCudaFftPlanLock(context.get(), {.batch = 0}).getError(); });
  CHECK(costOf(&Counters::plans, [&] {
          const SoCudaFftPlanLock plan(context.get(), shape);
          context.reset();
          CHECK((plan.getHandle() >= 0) == onGpu());
          CHECK(plan.getContext()->isCurrent());
          const auto signal = bufferOf({ElementType::FLOAT, {4, 2, 1}}, {1, 1, 1, 1, 0, 1, 0, -1});
          const auto spectrum = bufferOf({ElementType::COMPLEX_FLOAT, {3, 2, 1}}, {});
          CHECK(plan.execute(signal->getLocation(), spectrum->getLocation()) == success);
          CHECK(valuesOf(*spectrum) == Values{4, 0, 0, 0, {0, -2}, 0});
        }) == 0);
  CHECK_FALSE(watch.isAlive());
}

TEST_CASE("cuBLAS is loaded on first use") {
  checkAlone("nothing has used cuBLAS yet", {onGpu() ? "INVENTOR_CUDA_DEVICE=cuda" : "INVENTOR_CUDA_DEVICE=cpu"});
}

TEST_CASE("nothing has used cuBLAS yet", "[.][alone]") {
  SoCuda::init();
  const auto isLoaded = [] { return readFile("/proc/self/maps").find("libcublas") != std::string::npos; };
  statisticsOf(TestScene("DEF noise SoCudaNoise { }").get("noise"));
  CHECK_FALSE(isLoaded());
  const Ref<SoCudaContext> context = makeContext();
  const SoCudaBlasLock blas(context.get());
  CHECK(blas);
  CHECK((blas.getHandle() != nullptr) == onGpu());
  CHECK(isLoaded() == onGpu());
}
