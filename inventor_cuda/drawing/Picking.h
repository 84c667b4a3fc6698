#pragma once

#include "inventor_cuda/drawing/Mesh.h"

class SoNode;
class SoRayPickAction;

namespace inventor_cuda {

/// Adds the places where the action's ray meets a mesh, which stays on its device. The action is in object space.
void pickMesh(SoRayPickAction& action, SoNode& node, const Mesh& mesh, Context& context);

}  // namespace inventor_cuda
