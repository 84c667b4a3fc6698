#pragma once

#include "algorithms/points/Rasterizer.h"
#include "interop/gl/GlBridge.h"
#include "interop/gl/ScreenLayer.h"

namespace inventor_cuda {

/// The pixels that kernels draw anew for each view. All shapes of one compute context and one GL context take turns at
/// them, so their memory does not grow with the number of shapes.
class Screen {
 public:
  Screen(GlBridge& bridge, Context& context) : bridge_(&bridge), context_(context.shared_from_this()) {}

  /// Has a kernel fill the layer, and throws what it throws.
  void fill(const std::function<void(Stream, Destination)>& write, bool readsLayer);

  Context& context() const { return *context_; }
  ScreenLayer& layer() { return layer_; }
  algorithms::Rasterizer& rasterizer() { return rasterizer_; }

 private:
  GlBridge* bridge_;
  std::shared_ptr<Context> context_;
  ScreenLayer layer_;
  algorithms::Rasterizer rasterizer_;
};

}  // namespace inventor_cuda
