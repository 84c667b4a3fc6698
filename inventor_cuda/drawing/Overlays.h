#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <vector>

#include "algorithms/mesh/Vectors.h"

class SoAction;

class SoGLRenderAction;

namespace inventor_cuda {

/// Where an action is: the state of its scene, and the children that lead from the root to the present node.
struct ScenePlace {
  explicit ScenePlace(SoAction& action);

  std::uint64_t rootId;
  std::vector<int> indices;
};

/// Tells a node which items other nodes have entered before it, in the scene's order. Coin's state cannot do this,
/// because a separator restores the state, and transparent shapes are drawn later and in another order.
template <class Item>
class SceneLog {
 public:
  /// Returns the earlier items that `matters` accepts. `rank` orders several items of one node.
  template <class Matters>
  std::vector<Item> enter(SoAction& action, const Item& item, const Matters& matters, int rank = 0) {
    ScenePlace place(action);
    place.indices.push_back(rank);
    // Any change in a scene gives its root a new id. A few scenes may be under way, as when one is a texture.
    constexpr std::size_t mostScenes = 8;
    auto scene = std::ranges::find(scenes_, place.rootId, &Scene::rootId);
    if (scene == scenes_.end()) scene = scenes_.insert(scenes_.end(), {place.rootId});
    scenes_.splice(scenes_.begin(), scenes_, scene);
    if (scenes_.size() > mostScenes) scenes_.pop_back();

    const auto own = scene->items.insert_or_assign(std::move(place.indices), item).first;
    std::vector<Item> earlier;
    for (auto other = scene->items.begin(); other != own; ++other) {
      if (matters(other->second)) earlier.push_back(other->second);
    }
    return earlier;
  }

 private:
  struct Scene {
    std::uint64_t rootId;
    std::map<std::vector<int>, Item> items;
  };

  std::list<Scene> scenes_;
};

/// A flat shape that is drawn over earlier ones in its plane.
struct Overlay {
  /// The normal's length is twice the shape's area.
  algorithms::Double3 normal() const;

  std::vector<algorithms::Double3> corners;  ///< In object space.
  bool hasSolidParts = true;
  bool hasTranslucentParts = false;
};

/// The number of overlays earlier in the scene that lie in this overlay's plane.
int rankOf(SoGLRenderAction& action, const Overlay& overlay);

/// Calls `draw` for the solid parts, which hide others by their depth, and again for the rest with the state's material
/// made transparent. Changes the action's state.
void drawAsOverlay(SoGLRenderAction& action, const Overlay& overlay, const std::function<void()>& draw);

}  // namespace inventor_cuda
