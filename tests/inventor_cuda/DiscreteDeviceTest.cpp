// The code that moves and orders data on a GPU, run on a stand-in for one.

#include <inventor_cuda/SoCudaFile.h>
#include <inventor_cuda/SoCudaStream.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "inventor_cuda/devices/DeviceFields.h"
#include "tests/support/Arrays.h"
#include "tests/support/Buffers.h"
#include "tests/support/Canvas.h"
#include "tests/support/DiscreteDevice.h"
#include "tests/support/TempFolder.h"

using namespace test;

/// Gives the next letter for each.
class NextLetters : public SoCudaNode {
  SO_NODE_HEADER(NextLetters);

 public:
  static void initClass();
  NextLetters() {
    SO_NODE_CONSTRUCTOR(NextLetters);
    SO_NODE_ADD_FIELD(input, (nullptr));
  }

  SoSFNode input;

 protected:
  void compute(Evaluation& run) const override {
    const inventor_cuda::ConstArrayView source = run.input(input);
    const auto* const from = static_cast<const char*>(source.data);
    queueKernel(run.stream().handle(), [from, count = source.layout.byteCount(), to = run.output(source.layout).data] {
      std::transform(from, from + count, static_cast<char*>(to), [](char letter) { return letter + 1; });
    });
  }
};

SO_CUDA_NODE_SOURCE(NextLetters, SoCudaNode)

namespace {

SoCudaContext* discreteContext(bool mapsHostMemory = false) {
  return &inventor_cuda::OpenContext::nodeForDefault(openDiscreteDevice({.mapHostMemory = mapsHostMemory}));
}

Ref<NextLetters> nextLetters(SoNode* input, SoCudaContext* context) {
  if (NextLetters::getClassTypeId().isBad()) NextLetters::initClass();
  Ref<NextLetters> node(new NextLetters);
  node->input = input;
  node->context = context;
  return node;
}

std::string lettersOf(SoCudaNode& node) {
  const std::vector<unsigned char> bytes = bytesOf(node);
  return {bytes.begin(), bytes.end()};
}

void queueWrite(const SoCudaStream& stream, void* memory, const std::string& text) {
  queueKernel(stream.getHandle(), [memory, text] { std::ranges::copy(text, static_cast<char*>(memory)); });
}

void* locationOf(const Ref<SoBufferObject>& buffer) { return dynamic_cast<SoCudaBufferObject&>(*buffer).getLocation(); }

}  // namespace

TEST_CASE("the stand-in keeps its memory from the host, and works only when it is waited for") {
  SoCudaContext* const context = discreteContext();
  const Ref<SoBufferObject> buffer = textBuffer("device", "abcd", context);
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  CHECK(write(ends[1], locationOf(buffer), 1) == -1);
  std::ranges::for_each(ends, close);

  bool hasRun = false;
  queueKernel(context->getStream().getHandle(), [&] { hasRun = true; });
  CHECK_FALSE(hasRun);
  REQUIRE(context->getStream().synchronize() == success);
  CHECK(hasRun);
}

TEST_CASE("a queued copy between any two buffers comes before what reads or overwrites either") {
  const Canvas canvas;
  const std::string from = GENERATE("device", "host", "pinned", "gl");
  const std::string to = GENERATE("device", "host", "pinned", "gl");
  const bool mapsHostMemory = GENERATE(false, true);
  const bool isSourceElsewhere = GENERATE(false, true);
  const bool hasOwnStream = GENERATE(false, true);
  CAPTURE(from, to, mapsHostMemory, isSourceElsewhere, hasOwnStream);
  SoCudaContext* const context = discreteContext(mapsHostMemory);
  const Ref<SoBufferObject> source = textBuffer(from, "abcdef", isSourceElsewhere ? discreteContext() : context);
  const Ref<SoBufferObject> target = textBuffer(to, "......", context);
  const bool isDownload = (from == "device" || from == "gl") && (to == "host" || to == "pinned");
  const SoCudaStream stream = hasOwnStream ? SoCudaStream(isDownload ? source->getContext() : context) : SoCudaStream();
  REQUIRE(target->memcpy2DAsync(source.get(), 1, 3, 0, 2, 2, 2, stream) == success);
  REQUIRE(source->copyFromHost("uvwxyz", 6));
  CHECK(lettersOf(*nextLetters(target.get(), context)) == "/bc/de");
  CHECK(textOf(*target) == ".ab.cd");
  CHECK(textOf(*source) == "uvwxyz");
}

TEST_CASE("a buffer that is freed waits for the copy that reads it") {
  SoCudaContext* const context = discreteContext();
  const Ref<SoBufferObject> target = textBuffer("device", "....", context);
  const SoCudaStream stream(context);
  REQUIRE(target->memcpyAsync(textBuffer(GENERATE("device", "pinned"), "abcd", context).get(), 0, 0, 4, stream) ==
          success);
  CHECK(textOf(*target) == "abcd");
}

TEST_CASE("a kernel reads its input before that is written again") {
  SoCudaContext* const context = discreteContext(GENERATE(false, true));
  const Ref<SoBufferObject> input = textBuffer(GENERATE("device", "host", "pinned"), "abcd", context);
  const Ref<NextLetters> node = nextLetters(input.get(), context);
  const std::shared_ptr<const inventor_cuda::ConstArrayView> first = node->holdOutput();
  const SoCudaStream stream(context);
  REQUIRE(input->memcpyAsync(textBuffer("pinned", "stuv", context).get(), 0, 0, 4, stream) == success);
  REQUIRE(stream.synchronize() == success);
  CHECK(lettersOf(*node) == "tuvw");
  std::string held = "....";
  inventor_cuda::contextOf(*context)->stream().download(held.data(), first->data, 4);
  CHECK(held == "bcde");
}

TEST_CASE("a chain through two devices waits for each, and moves its bytes once") {
  const TestScene scene(
      "DEF back SoCudaConvert { type UINT8  context DEF cpu SoCudaContext { device SoCudaDevice { type CPU } } }");
  const Ref<SoBufferObject> input = textBuffer("host", "abcd", &scene.get<SoCudaContext>("cpu"));
  const Ref<NextLetters> last = nextLetters(nextLetters(input.get(), discreteContext()).get(), discreteContext());
  CHECK(costOf(&Counters::bytesToDevice, [&] { CHECK(lettersOf(*last) == "cdef"); }) == 4);
  REQUIRE(input->copyFromHost("mnop", 4));
  scene.set("back.input", last.get());
  CHECK(costOf(&Counters::bytesToHost, [&] { CHECK(lettersOf(scene.get("back")) == "opqr"); }) == 4);
}

TEST_CASE("the application's stream comes before our use of its memory, and an event orders two streams") {
  SoCudaContext* const context = discreteContext();
  const Ref<SoBufferObject> owner = textBuffer("device", "....", context);
  REQUIRE(context->getStream().synchronize() == success);
  const SoCudaStream writer(context);
  queueWrite(writer, locationOf(owner), "abcd");
  const Ref<SoCudaBufferObject> wrapper(new SoCudaBufferObject);
  wrapper->context = context;
  wrapper->type = SoCudaNode::UINT8;
  REQUIRE(wrapper->wrap(locationOf(owner), 4, 0, writer) == success);
  CHECK(lettersOf(*nextLetters(wrapper.get(), context)) == "bcde");

  queueWrite(writer, locationOf(owner), "wxyz");
  SoCudaEvent written;
  REQUIRE(written.record(writer) == success);
  CHECK_FALSE(written.isDone());
  REQUIRE(context->getStream().wait(written) == success);
  CHECK(textOf(*owner) == "wxyz");
}

TEST_CASE("a map on the host shows a kernel's work, and writes back") {
  SoCudaContext* const context = discreteContext();
  const Ref<SoBufferObject> buffer = textBuffer("device", "....", context);
  queueWrite(context->getStream(), locationOf(buffer), "abcd");
  const Ref<SoCpuBufferObject> shown(new SoCpuBufferObject);
  REQUIRE(buffer->map(shown.get(), SoBufferObject::READ_WRITE, 1, 2) == success);
  auto* const letters = static_cast<char*>(shown->map(SoBufferObject::READ_WRITE));
  CHECK(std::string(letters, 2) == "bc");
  letters[1] = 'X';
  REQUIRE(shown->unmap() == success);
  REQUIRE(buffer->unmap(shown.get()) == success);
  CHECK(textOf(*buffer) == "abXd");
}

TEST_CASE("a file goes to the device, and a result from there into a file") {
  const TempFolder folder;
  REQUIRE(SoCuda::writeArray(folder / "in.npy", {"abcd", {ElementType::UINT8, {4, 1, 1}}}));
  const Ref<SoCudaFile> file(new SoCudaFile);
  file->filename = (folder / "in.npy").c_str();
  SoCudaContext* const context = discreteContext();
  file->context = context;
  REQUIRE(nextLetters(file.get(), context)->save(folder / "out.npy"));
  CHECK(readFile(folder / "out.npy").ends_with("\nbcde"));
}
