#pragma once

#include <Inventor/SoPickedPoint.h>
#include <Inventor/actions/SoRayPickAction.h>
#include <Inventor/lists/SoPickedPointList.h>
#include <inventor_cuda/SoCudaDetail.h>

#include <vector>

#include "tests/support/TestScene.h"

namespace test {

struct Picked {
  SbVec3f point;
  SbVec3f normal;
  SoCudaDetail detail{{-1, -1, -1}, {}};
};

/// At a pixel of a viewport of 64 by 64, the nearest first.
inline std::vector<Picked> picksAt(const TestScene& scene, short x, short y, bool wantsAll = false) {
  SoRayPickAction action{SbViewportRegion(64, 64)};
  action.setPoint({x, y});
  action.setRadius(2);
  action.setPickAll(wantsAll);
  action.apply(&scene.root());
  std::vector<Picked> picks;
  for (int index = 0; index < action.getPickedPointList().getLength(); ++index) {
    const SoPickedPoint& point = *action.getPickedPointList()[index];
    picks.push_back({point.getPoint(), point.getNormal()});
    if (const auto* detail = dynamic_cast<const SoCudaDetail*>(point.getDetail())) picks.back().detail = *detail;
  }
  return picks;
}

}  // namespace test
