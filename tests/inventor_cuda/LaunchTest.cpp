#include <numeric>

#include "tests/support/Buffers.h"
#include "tests/support/Process.h"
#include "tests/support/TestKernels.h"

using namespace test;
using enum SoCuda::SoCudaError;

TEST_CASE("a kernel takes buffers, structs and numbers, and its writes reach the scene") {
  const TestScene scene(R"(
    DEF sum SoCudaReduce { input DEF result SoCudaBufferObject { dimensions 3 1 1 } }
    DEF source SoCudaBufferObject { values [ 1, 2, 3 ] })");
  SoCudaBufferObject* const result = &scene.get<SoCudaBufferObject>("result");
  const SoCudaBufferObject* const source = &scene.get<SoCudaBufferObject>("source");
  CHECK(valuesOf(scene.get("sum")) == Values{0});
  valuesOf(scene.get("source"));

  const Handle handle = testKernel("transform");
  CHECK(SoCudaApi::setParameter(handle.get(), result) == success);
  CHECK(SoCudaApi::setParameter(handle.get(), source) == success);
  CHECK(SoCudaApi::setParameter(handle.get(), Affine{10, 0.5}) == success);
  CHECK(SoCudaApi::setParameter(handle.get(), 3) == success);
  CHECK(SoCudaApi::setBlockShape(handle.get(), 2, 1, 1) == success);
  CHECK(SoCudaApi::launch(handle.get(), 2, 1) == success);
  CHECK(valuesOf(scene.get("sum")) == Values{61.5});
  CHECK(costOf(&Counters::evaluations, [&] { valuesOf(scene.get("source")); }) == 0);

  // The handle follows a buffer to its new memory.
  scene.set("source.values", "[ 0, 0, 1, 5, 5 ]");
  CHECK(SoCudaApi::launch(handle.get(), 2) == success);
  CHECK(valuesOf(*result) == Values{0.5, 0.5, 10.5});
}

TEST_CASE("grids and blocks have three dimensions, and an empty grid does nothing") {
  const Ref<SoCudaBufferObject> places = bufferOf({ElementType::INT32, {6, 4, 10}}, {});
  const Handle handle = testKernel("writePlaces");
  SoCudaApi::setParameters(handle.get(), places.get());
  SoCudaApi::setBlockShape(handle.get(), 3, 1, 2);
  CHECK(SoCudaApi::launch(handle.get(), 0, 4, 5) == success);
  CHECK(statisticsOf(*places).max == 0);
  CHECK(SoCudaApi::launch(handle.get(), 2, 4, 5) == success);
  Values expected;
  for (int index = 0; index < 240; ++index)
    expected.emplace_back(10000 * (index / 24) + 100 * (index / 6 % 4) + index % 6);
  CHECK(valuesOf(*places) == expected);
}

TEST_CASE("a launch is checked before it runs") {
  Ref<SoBufferObject> buffer = textBuffer("device", "abcd");
  const Handle owner = testKernel("writeLate");
  SoCudaHandle* const handle = owner.get();
  const auto refusedWith = [&](SoCuda::SoCudaError error, const char* cause, auto... arguments) {
    SoCudaApi::setParameters(handle, arguments...);
    checkRefused(error, cause, [&] { return SoCudaApi::launch(handle, 1); });
  };
  refusedWith(SO_CUDA_INVALID_PARAMETER, "\"writeLate\": it takes 2 arguments, and 1 are set", buffer.get());
  refusedWith(SO_CUDA_INVALID_PARAMETER, "argument 2 has 8 bytes, and the parameter has 4", buffer.get(), 1.0);
  const auto foreign = makeBuffer("device", 4, makeContext().get());
  refusedWith(SO_CUDA_INVALID_CONTEXT, "argument 1 is a buffer of another context", foreign.get(), 1.0F);

  SoCudaApi::setParameters(handle, buffer.get(), 1.0F);
  checkRefused(SO_CUDA_INVALID_PARAMETER, "a grid of 1 x 70000 x 1",
               [&] { return SoCudaApi::launch(handle, 1, 70000); });
  checkRefused(SO_CUDA_INVALID_PARAMETER, "a grid of -1", [&] { return SoCudaApi::launch(handle, -1); });
  checkRefused(SO_CUDA_INVALID_PARAMETER, "more than 1024 threads",
               [&] { return SoCudaApi::setBlockShape(handle, 64, 64); });
  checkRefused(SO_CUDA_INVALID_PARAMETER, "a block of 0", [&] { return SoCudaApi::setBlockShape(handle, 0); });
  checkRefused(SO_CUDA_INVALID_PARAMETER, "the handle is null", [&] { return SoCudaApi::launch(nullptr, 1); });
  {
    const Ref<SoCudaContext> other = makeContext();
    const SoCudaContextLock lock(other.get());
    checkRefused(SO_CUDA_INVALID_CONTEXT, "another context", [&] { return SoCudaApi::launch(handle, 1); });
    checkRefused(SO_CUDA_INVALID_CONTEXT, "the stream belongs to another",
                 [&] { return SoCudaApi::launch(handle, 1, 1, 1, SoCudaContext::getDefault()->getStream()); });
  }
  CHECK(textOf(*buffer) == "abcd");
  buffer.reset();
  checkRefused(SO_CUDA_INVALID_PARAMETER, "has been deleted", [&] { return SoCudaApi::launch(handle, 1); });
}

TEST_CASE("a handle is freed once") {
  SoCudaHandle* const handle = testKernel("transform").release();
  CHECK(SoCudaApi::freeHandle(handle) == success);
  checkRefused(SO_CUDA_INVALID_PARAMETER, "freed already", [&] { return SoCudaApi::freeHandle(handle); });
}

TEST_CASE("a kernel's write through a READ_ONLY map does not leave the scene stale") {
  const auto source = makeBuffer("device", 4);
  const auto target = makeBuffer("device", 0);
  CHECK(statisticsOf(*source).max == 0);
  const Handle handle = testKernel("writeLate");
  const SoCudaMapping mapping(source.get(), target.get(), SoBufferObject::READ_ONLY);
  SoCudaApi::setParameters(handle.get(), target.get(), 2.0F);
  CHECK(SoCudaApi::launch(handle.get(), 1) == success);
  CHECK(statisticsOf(*source).max == 2);
}

TEST_CASE("an application's node launches on its stream, whatever the caller has bound") {
  class Twos : public SoCudaNode {
    void compute(Evaluation& run) const override {
      auto* const work = static_cast<float*>(run.scratch(sizeof(float)));
      const Handle handle = testKernel("writeLate");
      SoCudaApi::setParameters(handle.get(), work, 2.0F);
      SoCudaApi::launch(handle.get(), 1, 1, 1, run.stream());
      run.stream().copy(run.output({ElementType::FLOAT, {1, 1, 1}}).data, work, sizeof(float));
    }
  };
  const Ref<SoCudaContext> other = makeContext();
  const SoCudaContextLock lock(other.get());
  CHECK(valuesOf(*Ref<SoCudaNode>(new Twos)) == Values{2});
}

TEST_CASE("a kernel reaches host memory only where that is pinned and mapped") {
  const Ref<SoCudaContext> context = makeContext(true);
  const Handle handle = testKernel("writeLate");
  const SoCudaContextLock lock(context.get());
  const auto mapped = makeBuffer("pinned", 4);
  SoCudaApi::setParameters(handle.get(), mapped.get(), 2.0F);
  CHECK(SoCudaApi::launch(handle.get(), 1) == success);
  auto& host = static_cast<SoCpuBufferObject&>(*mapped);
  CHECK(*static_cast<const float*>(host.map(SoBufferObject::READ_ONLY)) == 2);
  host.unmap();

  host.pinned = FALSE;
  if (onGpu())
    checkRefused(SO_CUDA_INVALID_CONTEXT, "is host memory", [&] { return SoCudaApi::launch(handle.get(), 1); });
  CHECK(valuesOf(host) == Values{2});
}

TEST_CASE("the scene waits for a further stream, and streams wait for each other through events") {
  const auto first = makeBuffer("device", 4);
  const auto second = makeBuffer("device", 4);
  const SoCudaStream writer(first->getContext());
  const SoCudaStream reader(first->getContext());
  const Handle late = testKernel("writeLate");
  SoCudaApi::setParameters(late.get(), first.get(), 1.0F);
  SoCudaApi::launch(late.get(), 1, 1, 1, writer);
  CHECK(valuesOf(*first) == Values{1});

  SoCudaEvent start;
  SoCudaEvent written;
  CHECK(written.isDone());
  checkRefused(SO_CUDA_INVALID_PARAMETER, "not been recorded", [&] { return written.getMillisecondsSince(start) > 0; });
  SoCudaApi::setParameters(late.get(), first.get(), 2.0F);
  CHECK(start.record(writer) == success);
  SoCudaApi::launch(late.get(), 1, 1, 1, writer);
  CHECK(written.record(writer) == success);
  CHECK(reader.wait(written) == success);
  CHECK(second->memcpyAsync(first.get(), 0, 0, 4, reader) == success);
  CHECK(valuesOf(*second) == Values{2});
  CHECK(written.synchronize() == success);
  CHECK(written.getMillisecondsSince(start) > 0);
  CHECK(reader.synchronize() == success);
  CHECK((written.isDone() && reader.isDone()));
}

TEST_CASE("a missing function or a corrupt module says what is wrong") {
  testKernel("transform");
  checkRefused(SO_CUDA_MODULE_FUNCTION_ERROR, "transform, writeLate",
               [] { return SoCuda::findFunction("tests", "transfrom"); });
  checkRefused(SO_CUDA_MODULE_FUNCTION_ERROR, "no module is named \"none\"",
               [] { return SoCuda::findFunction("none", "f"); });
  checkRefused(SO_CUDA_MODULE_LOAD_ERROR, "none.cubin\": No such file",
               [] { return SoCuda::loadBinaryModule("none.cubin", "bad"); });
  checkRefused(SO_CUDA_MODULE_LOAD_ERROR, "nvcc -fatbin",
               [] { return SoCuda::loadBinaryModule("tests/support/TestKernels.cu", "bad"); });
  checkRefused(SO_CUDA_MODULE_LOAD_ERROR, "for the host", [] { return SoCuda::loadBinaryModule("/bin/sh", "bad"); });
  checkRefused(SO_CUDA_MODULE_LOAD_ERROR, "cut short", [] { return SoCuda::loadBinaryModule("\177ELF", 4, "bad"); });
  for (const std::string_view image : {moduleImage("cubin"), moduleImage("fatbin")}) {
    for (std::size_t size = 8; size < image.size(); size += image.size() / 7) {
      checkRefused(SO_CUDA_MODULE_LOAD_ERROR, "cut short",
                   [&] { return SoCuda::loadBinaryModule(image.data(), size, "tests"); });
    }
  }
  if (!onGpu())
    checkRefused(SO_CUDA_NO_DEVICE, "on the CPU", [] { return SoCuda::loadBinaryModule(".version 8.0", 12, "bad"); });
  CHECK(testKernel("transform"));
}

TEST_CASE("cubin, fatbin and PTX load from memory and from files", "[gpu]") {
  const std::string form = GENERATE("cubin", "fatbin", "ptx");
  const int capability = 10 * SoCuda::getDefaultDevice().computeMajor + SoCuda::getDefaultDevice().computeMinor;
  const std::string image(moduleImage(form));
  const TempFolder folder;
  const bool fromFile = GENERATE(false, true);
  const auto load = [&] {
    return fromFile ? SoCuda::loadBinaryModule(folder.write("k", image).c_str(), "loaded")
                    : SoCuda::loadBinaryModule(image.data(), image.size(), "loaded");
  };
  if (form == "cubin" && cubinCapability() != 0 && cubinCapability() / 10 != capability / 10) {
    return checkRefused(SO_CUDA_MODULE_LOAD_ERROR, "no kernel image", load);
  }
  REQUIRE(load() == success);
  const Handle handle(SoCuda::findFunction("loaded", "mangled"), SoCudaApi::freeHandle);
  REQUIRE(load() == success);
  const Ref<SoCudaBufferObject> value = bufferOf({ElementType::INT32, {1, 1, 1}}, {0});
  SoCudaApi::setParameters(handle.get(), value.get());
  CHECK(SoCudaApi::launch(handle.get(), 1) == success);
  CHECK(valuesOf(*value) == Values{7});
  checkRefused(SO_CUDA_MODULE_FUNCTION_ERROR, "name one of _Z10overloadedPf",
               [] { return SoCuda::findFunction("loaded", "overloaded"); });
}

TEST_CASE("PTX that does not compile gives the compiler's log", "[gpu][api-errors]") {
  const std::string ptx = ".version 8.0\n.target sm_75\n.address_size 64\n.entry f() {\n  nonsense;\n}\n";
  checkRefused(SO_CUDA_MODULE_LOAD_ERROR, "line 5",
               [&] { return SoCuda::loadBinaryModule(ptx.data(), ptx.size(), "bad"); });
}

TEST_CASE("a kernel gets as much shared memory as the device has", "[gpu]") {
  const int count = GENERATE(100, 16'000);
  Values values(count);
  std::iota(values.begin(), values.end(), 0);
  const Ref<SoCudaBufferObject> buffer = bufferOf({ElementType::INT32, {count, 1, 1}}, values);
  const Handle handle = testKernel("reverseThroughSharedMemory");
  SoCudaApi::setParameters(handle.get(), buffer.get(), count);
  SoCudaApi::setBlockShape(handle.get(), 256);
  CHECK(SoCudaApi::setSharedMemorySize(handle.get(), count * sizeof(int)) == success);
  CHECK(SoCudaApi::launch(handle.get(), 1) == success);
  CHECK((valuesOf(*buffer) == Values(values.rbegin(), values.rend())));
  SoCudaApi::setSharedMemorySize(handle.get(), 1 << 20);
  checkRefused(SO_CUDA_INVALID_PARAMETER, "1048576 bytes of shared memory",
               [&] { return SoCudaApi::launch(handle.get(), 1); });
}

// Nothing runs this but a person: OpenGL can hang on a GPU after such a fault.
TEST_CASE("a kernel faults", "[.][alone][gpu]") {
  SoCuda::init();
  SoCuda::setDefaultDevice(SoCudaDevice::CUDA);
  const auto buffer = textBuffer("device", "abcd");
  const Handle handle = testKernel("writeLate");
  SoCudaApi::setParameters(handle.get(), nullptr, 1.0F);
  CHECK(SoCudaApi::launch(handle.get(), 1) == success);
  checkRefused(SO_CUDA_LAUNCH_FAILED, "an earlier launch had failed", [] { return SoCuda::checkError("my step"); });
  CHECK_THAT(SoCuda::getLastErrorMessage(), mentions("my step: "));
  checkRefused(SO_CUDA_LAUNCH_FAILED, "illegal memory access", [&] { return buffer->copyFromHost("x", 1); });
  checkRefused(SO_CUDA_LAUNCH_FAILED, "illegal memory access", [&] { return SoCudaApi::launch(handle.get(), 1); });
}
