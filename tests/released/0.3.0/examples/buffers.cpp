#include <inventor_cuda/SoCpuBufferObject.h>
#include <inventor_cuda/SoCudaBufferObject.h>
#include <inventor_cuda/SoCudaGuards.h>

#include <cstdio>
#include <thread>

namespace {

void printSum(const char* step, SoCudaNode* node) {
  if (const auto figures = node->getStatistics()) std::printf("%s: %g\n", step, figures->sum);
}

}  // namespace

int main() {
  SoCuda::init();
  auto* context = new SoCudaContext;
  context->ref();
  auto* buffer = new SoCudaBufferObject;
  buffer->ref();
  buffer->context = context;
  buffer->setSize(8 * sizeof(float));
  const float three = 3;
  buffer->memset(&three, sizeof(three));
  printSum("filled", buffer);

  auto* host = new SoCpuBufferObject;
  host->ref();
  {
    const SoCudaMapping mapping(buffer, host, SoBufferObject::READ_WRITE);
    const SoCudaBufferLock lock(host);
    if (lock) lock.getPointer<float>()[0] = 10;
  }
  printSum("mapped", buffer);

  // Stands for memory from your own cudaMalloc.
  void* memory = buffer->getLocation();
  const std::size_t capacity = buffer->getSize();
  auto* particles = new SoCudaBufferObject;
  particles->ref();
  particles->context = context;
  particles->wrap(static_cast<float*>(memory) + 4, capacity / 2);
  particles->dimensions.setValue(1, 1, 1);
  printSum("wrapped", particles);
  particles->unref();

  std::thread worker([=] {
    const SoCudaContextLock bound(context);
    const float one = 1;
    buffer->memset(&one, sizeof(one));
  });
  worker.join();
  printSum("thread", buffer);

  host->unref();
  buffer->unref();
  context->unref();
}
