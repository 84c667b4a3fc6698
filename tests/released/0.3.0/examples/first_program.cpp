#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaBufferObject.h>
#include <inventor_cuda/SoCudaReduce.h>

#include <array>
#include <cstdio>

int main() {
  SoCuda::init();

  auto* samples = new SoCudaBufferObject;
  samples->dimensions.setValue(3, 2, 1);
  auto* columnSums = new SoCudaReduce;
  columnSums->ref();
  columnSums->input = samples;
  columnSums->axis = SoCudaReduce::Y;

  std::array<float, 6> values{1, 2, 3, 4, 5, 6};
  for (const float first : {1.0F, 8.0F}) {
    values[0] = first;
    samples->copyFromHost(values.data(), sizeof(values));
    // Asking is what makes a node run. A failure has been posted through SoDebugError.
    const auto figures = columnSums->getStatistics();
    if (!figures) return 1;
    std::printf("largest: %g\n", figures->max);
  }
  columnSums->unref();
}
