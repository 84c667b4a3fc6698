// A program that knows only Coin, and is linked with nothing of InventorCuda's. It draws a scene that has a camera.
//   LD_LIBRARY_PATH=PREFIX/lib plain_coin SCENE.iv >picture.ppm
#include <Inventor/SoDB.h>
#include <Inventor/SoInput.h>
#include <Inventor/SoOffscreenRenderer.h>
#include <Inventor/nodes/SoSeparator.h>

#include <cstdio>

#include "offscreen.h"

namespace {

bool draw(SoNode* scene) {
  constexpr int width = 200;
  constexpr int height = 150;
  SoOffscreenRenderer renderer(SbViewportRegion(width, height));
  if (!renderer.render(scene)) return false;
  std::printf("P6 %d %d 255\n", width, height);
  for (int row = height - 1; row >= 0; --row) std::fwrite(&renderer.getBuffer()[3 * width * row], 3, width, stdout);
  return true;
}

bool drawFile(const char* name) {
  SoInput in;
  SoSeparator* scene = in.openFile(name) ? SoDB::readAll(&in) : nullptr;
  if (!scene) return false;
  scene->ref();
  const bool isDrawn = draw(scene);
  scene->unref();
  return isDrawn;
}

}  // namespace

int main(int argc, char** argv) {
  SoDB::init();
  giveCoinContexts();
  const bool isDrawn = argc == 2 && drawFile(argv[1]);
  SoDB::finish();
  return isDrawn ? 0 : 1;
}
