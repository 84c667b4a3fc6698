#include "window/SwapChain.h"

#include <GL/glew.h>

namespace viewer {

SwapChain::SwapChain(int samples) : samples_(samples) {
  for (Picture& picture : pictures_) glGenTextures(1, &picture.texture);
}

SwapChain::~SwapChain() {
  for (const Picture& picture : pictures_) glDeleteTextures(1, &picture.texture);
}

std::optional<Picture> SwapChain::render(const SbVec2s& size, bool smoothsEdges, const std::function<bool()>& draw) {
  Picture& picture = pictures_[count_ % 2];
  if (picture.size != size) {
    // Restore the texture binding afterwards, since Coin assumes that it is unchanged.
    glPushAttrib(GL_TEXTURE_BIT);
    glBindTexture(GL_TEXTURE_2D, picture.texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, size[0], size[1], 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glPopAttrib();
    picture.size = size;
  }
  std::optional<Framebuffer>& kept = targets_[smoothsEdges && samples_ > 1 ? 1 : 0];
  const Framebuffer& target = kept && kept->size() == size ? *kept : kept.emplace(size, smoothsEdges ? samples_ : 1);
  target.bind();
  if (!draw()) return std::nullopt;
  target.copyTo(picture.texture);
  glFinish();
  picture.number = ++count_;
  return picture;
}

}  // namespace viewer
