#include <Inventor/nodes/SoSeparator.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaGaussian.h>
#include <inventor_cuda/SoCudaNoise.h>
#include <inventor_cuda/SoCudaRenderer.h>

#include <cstdio>

int main() {
  SoCuda::init();

  auto* noise = new SoCudaNoise;
  noise->dimensions.setValue(33, 33, 1);
  auto* smooth = new SoCudaGaussian;
  smooth->ref();
  smooth->input = noise;
  SoSeparator* const scene = SoCuda::makeScene(*smooth);
  smooth->unref();
  if (!scene) return 1;

  // It keeps the scene alive.
  SoCudaRenderer renderer(*scene, {.size = {480, 480}});
  if (!renderer.save("picture.png")) return 1;
  const auto hit = renderer.pick(200, 240);
  std::printf("hit: %s\n", hit ? "yes" : "no");
}
