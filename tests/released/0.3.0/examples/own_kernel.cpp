// A kernel of your own writes points, and a shape draws them with no trip through the host.
#include <Inventor/nodes/SoOrthographicCamera.h>
#include <Inventor/nodes/SoSeparator.h>
#include <inventor_cuda/SoCudaBufferObject.h>
#include <inventor_cuda/SoCudaShape.h>

#include <cstdio>

#include "load_kernels.h"
#include "offscreen.h"

int main() {
  SoCuda::init();
  Offscreen viewer;
  loadKernels();

  constexpr unsigned count = 1024;
  auto* points = new SoCudaBufferObject;
  points->components = 2;
  points->dimensions.setValue(count, 1, 1);
  auto* shape = new SoCudaShape;
  shape->vertices = points;

  auto* scene = new SoSeparator;
  scene->ref();
  auto* camera = new SoOrthographicCamera;
  camera->nearDistance = 0;
  scene->addChild(camera);
  scene->addChild(shape);

  SoCudaHandle* place = SoCuda::findFunction("kernels", "place");
  SoCudaApi::setBlockShape(place, 256);
  for (const float reach : {1.0F, 0.5F}) {
    SoCudaApi::setParameters(place, points, reach, count);
    SoCudaApi::launch(place, count / 256);
    std::printf("lit: %ld\n", viewer.draw(scene));
  }
  SoCudaApi::freeHandle(place);
  std::printf("bytes to the host: %ld\n", SoCuda::getCounters().bytesToHost);
  scene->unref();
}
