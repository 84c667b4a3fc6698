#include <fmt/format.h>
#include <inventor_cuda/Fields.h>
#include <inventor_cuda/SoCudaAxes.h>

#include <algorithm>
#include <cmath>

#include "inventor_cuda/drawing/Ticks.h"
#include "inventor_cuda/figures/Sheet.h"

using namespace inventor_cuda;

namespace {

/// The low corner and the high one.
using Corners = std::array<std::array<double, 3>, 2>;

/// The box reaches to the outer sides of the samples. An image has no thickness.
Corners cornersAround(const Layout& layout) {
  Corners box{};
  for (int row = 0; row < 3; ++row) {
    box[0][row] = box[1][row] = layout.matrix[row][3];
    for (int axis = 0; axis < 3; ++axis) {
      if (layout.dimensions[axis] < 2) continue;
      const double step = layout.matrix[row][axis];
      box[step > 0 ? 0 : 1][row] -= step / 2;
      box[step > 0 ? 1 : 0][row] += step * (static_cast<double>(layout.dimensions[axis]) - 0.5);
    }
  }
  return box;
}

/// Bit 0, 1 or 2 of the number is set at the high end of that axis.
std::array<double, 3> cornerOf(const Corners& box, int number) {
  return {box[number & 1][0], box[number >> 1 & 1][1], box[number >> 2][2]};
}

struct AxisEdge {
  std::array<double, 3> start;
  double end;  ///< Along its axis.
  SbVec2f from;
  SbVec2f to;
  SbVec2f outwards;
};

/// Of the edges along the axis that have all of the box on one side, the lower one, or else the left one.
std::optional<AxisEdge> edgeAlong(int axis, const Corners& box, const std::array<SbVec2f, 8>& pixels, float shortest) {
  const auto merit = [](const SbVec2f& outwards) { return -outwards[std::abs(outwards[1]) > 0.25F ? 1 : 0]; };
  std::optional<AxisEdge> best;
  for (int corner = 0; corner < 8; ++corner) {
    const SbVec2f way = pixels[corner | 1 << axis] - pixels[corner];
    if (way.length() < shortest) continue;
    for (const float side : {-1.0F, 1.0F}) {
      const SbVec2f outwards = SbVec2f(way[1], -way[0]) * side / way.length();
      const auto liesInside = [&](const SbVec2f& other) { return (other - pixels[corner]).dot(outwards) < 0.5F; };
      if (std::ranges::all_of(pixels, liesInside) && (!best || merit(outwards) > merit(best->outwards) + 1e-3F))
        best = {cornerOf(box, corner), box[1][axis], pixels[corner], pixels[corner] + way, outwards};
    }
  }
  return best;
}

/// In a close view of a plane, the axes stay at the picture's sides. Returns how far it has moved the edge.
SbVec2f keepInSight(AxisEdge& edge, int axis, const Sheet& sheet) {
  const int along = std::abs(edge.outwards[0]) < 1e-4F ? 0 : 1;
  if (std::abs(edge.outwards[along]) >= 1e-4F) return {0, 0};
  const float em = sheet.sketch.em();
  const SbVec2f least((std::abs(edge.start[1]) < 1e4 ? 4.0F : 6.0F) * em, 3.2F * em);
  const auto partOf = [&](float end) {
    const float inside = std::max(std::min(end, sheet.size[along] - (along == 0 ? 0 : 2 * em)), least[along]);
    return (inside - edge.from[along]) / (edge.to[along] - edge.from[along]);
  };
  const float first = partOf(edge.from[along]);
  const float last = partOf(edge.to[along]);
  SbVec2f shift(0, 0);
  shift[1 - along] = std::max(least[1 - along] - edge.from[1 - along], 0.0F);
  const AxisEdge whole = edge;
  edge.start[axis] = std::lerp(whole.start[axis], whole.end, first);
  edge.end = std::lerp(whole.start[axis], whole.end, last);
  edge.from = whole.from + (whole.to - whole.from) * first + shift;
  edge.to = whole.from + (whole.to - whole.from) * last + shift;
  return shift;
}

void drawAxis(Sheet& sheet, AxisEdge edge, int axis, const std::string& title, double leastStep) {
  Sketch& sketch = sheet.sketch;
  const float em = sketch.em();
  const SbVec2f shift = keepInSight(edge, axis, sheet);
  if (shift.length() > 0) sketch.addRims();
  sketch.line(edge.from, edge.to, sheet.thinLine(), sketch.ink());
  const float gap = em * (3 + 3 * std::abs(edge.outwards[1]));
  const int most = static_cast<int>(std::clamp((edge.to - edge.from).length() / gap + 3, 5.0F, 11.0F));
  const SbVec2f anchor = anchorTowards(edge.outwards);
  float reach = 0;
  for (const Tick& tick : ticksOf(edge.start[axis], edge.end, most, leastStep)) {
    std::array place = edge.start;
    place[axis] = std::lerp(edge.start[axis], edge.end, tick.level);
    const SbVec2f foot = sheet.pixelOf(toDouble3(place)).value_or(edge.from) + shift;
    sketch.line(foot, foot + edge.outwards * 0.4F * em, sheet.thinLine(), sketch.ink());
    const SbBox2f box = sketch.boxOf(tick.label, foot + edge.outwards * 0.75F * em, anchor);
    if (!sketch.coversText(box)) sketch.text(tick.label, box, sketch.ink());
    reach =
        std::max(reach, (box.getMax() - box.getMin()).dot({std::abs(edge.outwards[0]), std::abs(edge.outwards[1])}));
  }
  // Text cannot be turned, so an upright axis has its title on top.
  if (std::abs(edge.outwards[1]) <= 0.25F) {
    const SbVec2f top = (edge.from[1] > edge.to[1] ? edge.from : edge.to) + SbVec2f(0, 0.9F * em);
    const float half = sketch.boxOf(title, {0, 0}).getMax()[0] / 2;
    return sheet.write(title, {std::max(top[0] - half, half + 2), top[1]}, {0.5F, 0}, sketch.ink());
  }
  sheet.write(title, (edge.from + edge.to) / 2 + edge.outwards * (1.3F * em + reach), anchor, sketch.ink());
}

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaAxes, SoCudaAnnotation)

SoCudaAxes::SoCudaAxes() {
  SO_NODE_CONSTRUCTOR(SoCudaAxes);
  SO_CUDA_ADD_FIELD(low, (0, 0, 0), "One corner of the box; until it is set, that of the input's samples",
                    .range = FieldRange::finite());
  SO_CUDA_ADD_FIELD(high, (0, 0, 0), "The opposite corner, likewise", .range = FieldRange::finite());
  SO_CUDA_ADD_LIST(titles, "For x, y and z, in place of their names and units");
}

void SoCudaAxes::draw(Sheet& sheet) const {
  Corners box = cornersAround(sheet.layout);
  if (isSet(low)) box[0] = low.getExact();
  if (isSet(high)) box[1] = high.getExact();
  std::array<SbVec2f, 8> pixels;
  for (int corner = 0; corner < 8; ++corner) {
    const std::optional<SbVec2f> pixel = sheet.pixelOf(toDouble3(cornerOf(box, corner)));
    if (!pixel) return;
    pixels[corner] = *pixel;
  }
  const World& world = sheet.layout.description.world;
  for (int axis = 0; axis < 3; ++axis) {
    const std::optional<AxisEdge> edge = edgeAlong(axis, box, pixels, 2.5F * sheet.sketch.em());
    const Unit unit = world.axisUnits[axis];
    const std::string title = axis < titles.getNum() ? titles[axis].getString()
                              : unit == Unit::NONE   ? nameOfAxis(world, axis)
                                                     : fmt::format("{} ({})", nameOfAxis(world, axis), symbolOf(unit));
    // Seismic line numbers are whole numbers.
    if (edge) drawAxis(sheet, *edge, axis, title, world.axisUnits[0] == Unit::SECOND && unit == Unit::NONE ? 1 : 0);
  }
}
