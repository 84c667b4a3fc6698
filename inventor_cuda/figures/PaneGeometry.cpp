#include "inventor_cuda/figures/PaneGeometry.h"

#include <inventor_cuda/Fields.h>

#include <algorithm>
#include <cmath>

#include "interop/Text.h"

namespace inventor_cuda {
namespace {

using algorithms::Double3;

double numberAlong(Double3 vector, int axis) { return std::array{vector.x, vector.y, vector.z}[axis]; }

Double3 unitOf(Double3 vector) { return vector * (1 / lengthOf(vector)); }

Double3 sizeOf(const Layout& layout) {
  return algorithms::Vector3<std::int64_t>{layout.dimensions[0], layout.dimensions[1], layout.dimensions[2]}
      .as<double>();
}

/// A time axis has no natural scale beside seismic lines, so it is stretched to 0.7 of the longest other side.
Double3 stretchOf(const Layout& layout) {
  if (layout.description.world.axisUnits[0] != Unit::SECOND) return {1, 1, 1};
  const auto extentOf = [&](int row) {
    const auto& m = layout.matrix[row];
    return dot(Double3{std::abs(m[0]), std::abs(m[1]), std::abs(m[2])}, sizeOf(layout));
  };
  return {0.7 * std::max(extentOf(1), extentOf(2)) / extentOf(0), 1, 1};
}

/// For each of the world's axes, the array's axis that runs most nearly along it.
std::array<int, 3> nearestAxesOf(const Layout& layout) {
  const auto merit = [&](const std::array<int, 3>& axes) {
    double sum = 0;
    for (int row = 0; row < 3; ++row) sum += std::abs(layout.matrix[row][axes[row]]) / layout.spacing(axes[row]);
    return sum;
  };
  std::array best{0, 1, 2};
  for (std::array axes = best; std::ranges::next_permutation(axes).found;)
    best = std::ranges::max(best, axes, {}, merit);
  return best;
}

/// The world's directions to the right and upwards, as axes counted from 1 with their signs. A patient is seen as
/// radiologists do, from the feet, the front and the left. Time runs down.
std::array<int, 2> sidesOf(const World& world, int axis) {
  using Table = std::array<std::array<int, 2>, 3>;
  if (world.space == World::anatomical) return Table{{{-2, 3}, {-1, 3}, {-1, 2}}}[axis];
  return (world.axisUnits[0] == Unit::SECOND ? Table{{{2, 3}, {3, -1}, {2, -1}}}
                                             : Table{{{2, 3}, {1, 3}, {1, 2}}})[axis];
}

SbColor colorOfPane(int axis, const Sketch& sketch) {
  const SbColor color =
      std::array{SbColor(0.95F, 0.8F, 0.25F), SbColor(0.4F, 0.82F, 0.45F), SbColor(1, 0.42F, 0.38F)}[axis];
  return isLightColor(sketch.ink()) ? color : SbColor(color * 0.7F);
}

void drawCrosshair(Sheet& sheet, const SoCudaPanes::Pane& pane, const SbVec2f& middle) {
  const std::array sides = sidesOf(sheet.layout.description.world, pane.axis);
  const float gap = 0.7F * sheet.sketch.em();
  for (const int along : {0, 1}) {
    // A line is where the pane of its colour cuts this one.
    const SbColor color = colorOfPane(std::abs(sides[1 - along]) - 1, sheet.sketch);
    const SbVec2f way = along == 0 ? SbVec2f(1, 0) : SbVec2f(0, 1);
    for (const float side : {-1.0F, 1.0F}) {
      const float room = (side < 0 ? middle : sheet.size - middle).dot(way) - 2.4F * gap;
      if (room > gap) sheet.sketch.line(middle + way * side * gap, middle + way * side * room, sheet.thinLine(), color);
    }
  }
}

}  // namespace

SbViewportRegion quarterOf(const SbViewportRegion& whole, int quarter) {
  const SbVec2s size = whole.getViewportSizePixels();
  const SbVec2s half(static_cast<short>(std::max(size[0] / 2, 1)), static_cast<short>(std::max(size[1] / 2, 1)));
  const bool isRight = quarter == 0 || quarter == 3;
  SbViewportRegion part = whole;
  part.setViewportPixels(
      whole.getViewportOriginPixels() + SbVec2s(isRight ? half[0] : short{0}, quarter >= 2 ? half[1] : short{0}), half);
  return part;
}

Double3 crossingOf(const SoCudaPanes& node, const Layout& layout) {
  const Double3 size = sizeOf(layout);
  const std::optional<Matrix> toIndices = algorithms::inverse(layout.matrix);
  const Double3 wanted = isSet(node.position) && toIndices ? movedBy(*toIndices, toDouble3(node.position.getExact()))
                                                           : size * 0.5 - Double3{0.25, 0.25, 0.25};
  const auto within = [](double index, double count) { return std::fmax(std::fmin(std::round(index), count - 1), 0); };
  return {within(wanted.x, size.x), within(wanted.y, size.y), within(wanted.z, size.z)};
}

Double3 centerOf(const SoCudaPanes& node, const Layout& layout) {
  return isSet(node.center) ? toDouble3(node.center.getExact())
                            : movedBy(layout.matrix, (sizeOf(layout) - Double3{1, 1, 1}) * 0.5);
}

std::vector<SoCudaPanes::Pane> panesOf(const SoCudaPanes& node, const Layout& layout, const SbViewportRegion& whole,
                                       bool hasAxes) {
  const std::optional<Matrix> toIndices = algorithms::inverse(layout.matrix);
  if (!toIndices || layout.sampleCount() == 0) return {};
  const Double3 stretch = stretchOf(layout);
  const std::array nearest = nearestAxesOf(layout);
  const Double3 middle = centerOf(node, layout);
  std::vector<SoCudaPanes::Pane> panes;
  const double share = hasAxes ? 0.7 : 0.92;
  double pixelsPerUnit = INFINITY;
  for (int axis = 0; axis < 3; ++axis) {
    if (node.shown.getValue() != SoCudaPanes::ALL && node.shown.getValue() != axis) continue;
    SoCudaPanes::Pane& pane = panes.emplace_back(axis, nearest[axis]);
    pane.index = static_cast<std::int64_t>(numberAlong(crossingOf(node, layout), pane.arrayAxis));
    pane.viewport = node.shown.getValue() == axis ? whole : quarterOf(whole, axis);
    Double3 right{};
    for (int row = 0; const int side : sidesOf(layout.description.world, axis)) {
      Double3 way = algorithms::columnOf(layout.matrix, nearest[std::abs(side) - 1]) * stretch;
      way = unitOf(way - right * dot(way, right));
      right = way = way * (numberAlong(way, std::abs(side) - 1) * side < 0 ? -1.0 : 1.0);
      way = way * stretch;
      double extent = 0;
      for (int own = 0; own < 3; ++own)
        extent += std::abs(dot(way, algorithms::columnOf(layout.matrix, own))) * numberAlong(sizeOf(layout), own);
      pixelsPerUnit = std::min(pixelsPerUnit, share * pane.viewport.getViewportSizePixels()[row] / extent);
      pane.toPane[row++] = {way.x, way.y, way.z, -dot(way, middle)};
    }
    pane.toPane[2] = (*toIndices)[pane.arrayAxis];
    pane.toPane[2][3] -= static_cast<double>(pane.index);
    pane.toPane[3] = identityMatrix[3];
  }
  const double zoom = std::isnormal(node.zoom.getValue()) ? std::abs(node.zoom.getValue()) : 1;
  for (SoCudaPanes::Pane& pane : panes) {
    for (const int row : {0, 1}) {
      for (double& number : pane.toPane[row])
        number *= 2 * pixelsPerUnit * zoom / pane.viewport.getViewportSizePixels()[row];
    }
  }
  return panes;
}

void labelPane(Sheet& sheet, const SoCudaPanes& node, const SoCudaPanes::Pane& pane) {
  Sketch& sketch = sheet.sketch;
  const World& world = sheet.layout.description.world;
  const Double3 position = movedBy(sheet.layout.matrix, crossingOf(node, sheet.layout));
  const SbVec2f last = sheet.size - SbVec2f(0.5F, 0.5F);
  if (node.shown.getValue() == SoCudaPanes::ALL) {
    const SbColor faint = (sketch.ink() + sketch.background() * 3) / 4;
    if (pane.axis != 0) sketch.line({last[0], 0}, last, 1, faint);
    if (pane.axis != 2) sketch.line({0, last[1]}, last, 1, faint);
  }
  if (const std::optional<SbVec2f> middle = sheet.pixelOf(position); middle && node.crosshair.getValue())
    drawCrosshair(sheet, pane, *middle);

  sketch.addRims();
  const float margin = sketch.em() / 2;
  const double coordinate = std::round(numberAlong(position, pane.axis) * 1e9) / 1e9;
  sheet.write(coordinateText(world, pane.axis, coordinate,
                             std::abs(coordinate) < 10     ? 3
                             : std::abs(coordinate) < 1000 ? 4
                                                           : 8),
              sheet.size - SbVec2f(margin, margin), {1, 1}, colorOfPane(pane.axis, sketch));
  if (world.space != World::anatomical) return;
  for (int along = 0; const int side : sidesOf(world, pane.axis)) {
    for (const int end : {-1, 1}) {
      SbVec2f anchor(0.5F, 0.5F);
      anchor[along] = end < 0 ? 0 : 1;
      const SbVec2f place(std::lerp(margin, sheet.size[0] - margin, anchor[0]),
                          std::lerp(margin, sheet.size[1] - margin, anchor[1]));
      sheet.write(std::string(1, (side * end > 0 ? "RAS" : "LPI")[std::abs(side) - 1]), place, anchor, sketch.ink());
    }
    ++along;
  }
}

}  // namespace inventor_cuda
