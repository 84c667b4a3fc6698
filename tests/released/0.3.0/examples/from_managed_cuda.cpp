#include <Inventor/errors/SoDebugError.h>
#include <inventor_cuda/SoCudaBufferObject.h>

#include <cstdint>
#include <cstdio>

int main() {
  SoCuda::init();
  auto* image = new SoCudaBufferObject;
  image->ref();

  image->type = SoCudaNode::UINT16;
  image->setPitchedSize(30, 20);
  const SoCudaStream stream(image->getContext());
  const std::uint16_t value = 7;
  image->memset2DAsync(&value, sizeof(value), 0, image->getPitch(), 30, 20, stream);
  if (const auto figures = image->getStatistics()) std::printf("sum: %g\n", figures->sum);

  // This program looks at the error values itself.
  SoDebugError::setHandlerCallback([](const SoError* /*error*/, void* /*closure*/) {}, nullptr);
  std::printf("misaligned: %s\n", SoCuda::getErrorString(image->memsetAsync(&value, sizeof(value), 1, 10, stream)));
  image->unref();
}
