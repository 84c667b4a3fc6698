#include <inventor_cuda/SoCudaBufferObject.h>
#include <inventor_cuda/SoCudaGuards.h>

#include <array>
#include <complex>
#include <cstdio>

int main() {
  SoCuda::init();
  auto* signal = new SoCudaBufferObject;
  signal->ref();
  signal->type = SoCudaNode::COMPLEX_FLOAT;
  signal->values.set("[ 1, 0, 2, 0, 3, 0, 4, 0 ]");

  SoCudaFftPlanLock plan(signal->getContext(), {.size = {4, 1, 1}});
  SoCudaBufferLock data(signal, SoBufferObject::READ_WRITE, {}, plan.getError());
  SoCuda::SoCudaError error = data.getError();
  // Or give plan.getHandle() to cuFFT yourself.
  if (data) error = plan.execute(data.getPointer(), data.getPointer());
  error = plan.release(data.release(error));

  std::array<std::complex<float>, 4> spectrum{};
  signal->copyToHost(spectrum.data(), sizeof(spectrum));
  std::printf("first bin: %g\n%s\n", spectrum[0].real(), SoCuda::getErrorString(error));
  signal->unref();
}
