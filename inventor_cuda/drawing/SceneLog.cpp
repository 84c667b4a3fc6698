#include "inventor_cuda/drawing/SceneLog.h"

#include <Inventor/SoFullPath.h>
#include <Inventor/actions/SoAction.h>
#include <Inventor/nodes/SoNode.h>

namespace inventor_cuda {

ScenePlace::ScenePlace(SoAction& action) : rootId(action.getCurPath()->getHead()->getNodeId()) {
  // An action's own path is a full one, which also counts the parts of node kits.
  const auto& path = static_cast<const SoFullPath&>(*action.getCurPath());
  for (int step = 1; step < path.getLength(); ++step) indices.push_back(path.getIndex(step));
}

}  // namespace inventor_cuda
