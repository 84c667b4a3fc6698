#pragma once

#include <Inventor/SbBox2f.h>
#include <Inventor/SbColor.h>
#include <Inventor/SbVec2s.h>
#include <Inventor/nodes/SoFaceSet.h>
#include <Inventor/nodes/SoFont.h>
#include <Inventor/nodes/SoSeparator.h>

#include <memory>
#include <string>
#include <vector>

namespace inventor_cuda {

template <class Node>
std::shared_ptr<Node> held(Node* node) {
  node->ref();
  return {node, [](Node* same) { same->unref(); }};
}

/// OpenGL's clear colour.
SbColor backgroundColor();
bool isLightColor(const SbColor& color);

/// Flat shapes and text, in pixels from the lower left, as ordinary nodes.
class Sketch {
 public:
  Sketch(float fontSize, const SbColor& background);

  float em() const { return font_->size.getValue(); }
  const SbColor& background() const { return background_; }
  /// A colour that stands out from the background.
  SbColor ink() const { return isLightColor(background_) ? SbColor(0.1F, 0.1F, 0.12F) : SbColor(0.92F, 0.93F, 0.95F); }
  /// Later lines get a rim, and later text a plate, in the background's colour, so that they show on any data.
  void addRims() { hasRims_ = true; }

  void rectangle(const SbBox2f& box, const SbColor& color);
  void line(SbVec2f from, SbVec2f to, float width, const SbColor& color);

  /// The box that the text would cover. `anchor` is the point of the box that lies at `place`: (0, 0) is the start of
  /// the baseline, and (1, 1) is the upper right corner.
  SbBox2f boxOf(const std::string& words, const SbVec2f& place, const SbVec2f& anchor = {0, 0}) const;
  void text(const std::string& words, const SbBox2f& box, const SbColor& color);
  bool coversText(const SbBox2f& box) const;

  /// The sketch with a camera for a viewport of this size, whose lower left corner is at `origin`. It is drawn in front
  /// of everything else.
  SoSeparator& sceneFor(const SbVec2s& size, const SbVec2f& origin = {0, 0});

 private:
  std::shared_ptr<SoSeparator> root_ = held(new SoSeparator);
  SoFont* font_ = new SoFont;
  SoFaceSet* rims_ = new SoFaceSet;
  SoFaceSet* quads_ = new SoFaceSet;
  SbColor background_;
  bool hasRims_ = false;
  std::vector<SbBox2f> texts_;
};

}  // namespace inventor_cuda
