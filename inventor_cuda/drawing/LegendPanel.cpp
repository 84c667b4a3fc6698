#include "inventor_cuda/drawing/LegendPanel.h"

#include <Inventor/actions/SoGetBoundingBoxAction.h>
#include <Inventor/nodes/SoBaseColor.h>
#include <Inventor/nodes/SoFaceSet.h>
#include <Inventor/nodes/SoFont.h>
#include <Inventor/nodes/SoOrthographicCamera.h>
#include <Inventor/nodes/SoSeparator.h>
#include <Inventor/nodes/SoText2.h>
#include <Inventor/nodes/SoTranslation.h>
#include <Inventor/nodes/SoVertexProperty.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <locale>
#include <sstream>

namespace inventor_cuda {
namespace {

using algorithms::ValueScale;

/// With the digits that tell it from a value one `step` away.
std::string labelOf(double value, double step) {
  constexpr int wholeDigits = 6;
  std::ostringstream text;
  text.imbue(std::locale::classic());
  const double ratio = std::max(std::abs(value) / step, 1.0);
  text << std::setprecision(std::clamp(static_cast<int>(std::log10(ratio)) + 2, wholeDigits, 15)) << value + 0.0;
  return text.str();
}

/// 1, 2 or 5 times a power of ten.
double roundStepAbove(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (power * factor >= least * (1 - 1e-6)) return power * factor;
  }
  return power * 10;
}

/// The multiples of a round step from `low` to `high`.
std::vector<double> roundValues(double low, double high, double step) {
  constexpr double slack = 1e-5;
  const double first = std::ceil(low / step - slack);
  std::vector<double> values;
  for (int index = 0; index <= (high / step + slack) - first; ++index) values.push_back((first + index) * step);
  return values;
}

SoSeparator* textAt(const std::string& text, SoFont& font, float x, float y) {
  auto* group = new SoSeparator;
  group->renderCaching = SoSeparator::OFF;
  auto* place = new SoTranslation;
  // In the middle of a pixel, rounding cannot move it to another.
  place->translation.setValue(std::floor(x) + 0.5F, std::floor(y) + 0.5F, 0);
  auto* label = new SoText2;
  label->string = text.c_str();
  for (SoNode* node : std::initializer_list<SoNode*>{&font, place, label}) group->addChild(node);
  return group;
}

/// In pixels. Only Coin knows which font it has found.
float rightEdgeOf(SoNode& texts) {
  constexpr short side = 4096;
  auto* root = new SoSeparator;
  root->ref();
  auto* camera = new SoOrthographicCamera;
  camera->height = side;
  camera->nearDistance = 0;
  root->addChild(camera);
  root->addChild(&texts);
  SoGetBoundingBoxAction action{SbViewportRegion(side, side)};
  action.apply(root);
  root->unref();
  return action.getBoundingBox().isEmpty() ? 0 : action.getBoundingBox().getMax()[0];
}

class Rectangles {
 public:
  Rectangles() : faces_(new SoFaceSet), vertices_(new SoVertexProperty) {
    vertices_->materialBinding = SoVertexProperty::PER_FACE;
    faces_->vertexProperty = vertices_;
  }

  void add(float left, float bottom, float right, float top, const SbColor& color) {
    const int face = vertices_->vertex.getNum() / 4;
    const std::array<SbVec3f, 4> corners{{{left, bottom, 0}, {right, bottom, 0}, {right, top, 0}, {left, top, 0}}};
    vertices_->vertex.setValues(4 * face, 4, corners.data());
    vertices_->orderedRGBA.set1Value(face, color.getPackedValue());
    faces_->numVertices.set1Value(face, 4);
  }

  SoNode* node() const { return faces_; }

 private:
  SoFaceSet* faces_;
  SoVertexProperty* vertices_;
};

}  // namespace

std::vector<Tick> ticksOf(const ValueScale& scale, int most) {
  std::vector<Tick> ticks;
  if (scale.isEmpty()) return ticks;
  const double low = scale.valueAt(0);
  const double high = scale.valueAt(1);
  if (scale.isLogarithmic && high >= 100 * low) {
    const double decades = std::ceil(std::log10(high / low) / (most - 1) - 1e-6);
    for (const double exponent : roundValues(std::log10(low), std::log10(high), decades)) {
      const double value = std::pow(10, exponent);
      ticks.push_back({scale.apply(value), labelOf(value, value)});
    }
  } else if (low < high) {
    const double step = roundStepAbove((high - low) / (most - 1));
    for (const double value : roundValues(low, high, step)) ticks.push_back({scale.apply(value), labelOf(value, step)});
  }
  return ticks;
}

LegendPanel makeLegendPanel(const LegendSource& source, int viewportHeight, bool isLight) {
  const SbColor ink = isLight ? SbColor(0.1F, 0.1F, 0.12F) : SbColor(0.92F, 0.93F, 0.95F);
  const SbColor paper = isLight ? SbColor(1, 1, 1) : SbColor(0.13F, 0.14F, 0.17F);
  std::string title = source.ramp.map->legend.getValue().getString();
  if (!source.unit.empty() && !title.ends_with(')')) title += " (" + source.unit + ')';
  const auto height = static_cast<float>(viewportHeight);
  const float unit = std::round(std::max(height / 60, 12.0F));
  const float padding = std::round(unit * 0.75F);
  const float barBottom = unit + padding + std::round(unit / 3);
  const float barRight = padding + unit;
  const int barHeight = std::max(viewportHeight / 3, 16);
  const float barTop = barBottom + static_cast<float>(barHeight);
  const auto heightOf = [&](float level) { return std::round(barBottom + level * static_cast<float>(barHeight - 1)); };

  auto* font = new SoFont;
  font->name = "sans-serif";
  font->size = unit;
  auto* texts = new SoGroup;
  texts->addChild(textAt(title, *font, padding, barTop + unit));
  std::vector<Tick> ticks = ticksOf(source.scale, std::clamp(barHeight / static_cast<int>(2 * unit), 3, 8));
  // One number alone gives no scale.
  if (ticks.size() < 2) ticks = ticksOf(source.scale, 7);
  for (const Tick& tick : ticks)
    texts->addChild(textAt(tick.label, *font, barRight + 0.6F * unit, heightOf(tick.level) - 0.35F * unit));

  auto* panel = new SoGroup;
  auto* textColor = new SoBaseColor;
  textColor->rgb = ink;
  Rectangles rectangles;
  for (SoNode* node : std::initializer_list<SoNode*>{rectangles.node(), textColor, texts}) panel->addChild(node);
  const float right = std::ceil(std::max(rightEdgeOf(*texts), barRight)) + padding;
  rectangles.add(0, unit, right, barTop + unit + padding + std::round(0.75F * unit), paper);
  // A bar that ends in the paper's colour would have no end.
  rectangles.add(padding - 1, barBottom - 1, barRight + 1, barTop + 1, SbColor((ink + paper) / 2));
  for (int row = 0; row < barHeight; ++row) {
    const float level = static_cast<float>(row) / static_cast<float>(barHeight - 1);
    const SbColor4f color = source.ramp.at(level);
    rectangles.add(padding, heightOf(level), barRight, heightOf(level) + 1, SbColor(color[0], color[1], color[2]));
  }
  for (const Tick& tick : ticks)
    rectangles.add(barRight, heightOf(tick.level), barRight + std::round(unit / 3), heightOf(tick.level) + 1, ink);
  return {panel, static_cast<int>(right + unit)};
}

}  // namespace inventor_cuda
