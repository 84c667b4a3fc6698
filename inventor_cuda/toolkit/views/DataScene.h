#pragma once

#include <Inventor/nodes/SoSeparator.h>
#include <inventor_cuda/SoCudaNode.h>
#include <inventor_cuda/toolkit/Ref.h>
#include <inventor_cuda/toolkit/views/Layouts.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace inventor_cuda::toolkit {

/// A scene that holds an SoCudaFile named `data` and an SoCudaColorMap named `colors`, and draws nothing yet.
Ref<SoSeparator> makeDataScene(const std::string& path);
/// The same for any array.
Ref<SoSeparator> makeDataScene(SoCudaNode& array);

/// Whether makeDataScene() makes an object of this name, which then exists before addDataView() is called.
inline bool precedesDataView(const std::string& name) { return name == "data" || name == "colors"; }

inline bool hasRoomForLegend(std::int64_t width, std::int64_t height) { return std::min(width, height) >= 400; }

struct ViewWishes {
  std::set<std::string> names;  ///< The node names that the options mention. They select how a file is shown.
  std::map<std::string, std::string> settings;  ///< The values of --set, by NODE.field.
  bool hasRoomForLegend = false;
};

/// Reads the file of a scene from makeDataScene(), and adds the shapes that suit its array.
Framing addDataView(SoSeparator& scene, const ViewWishes& wishes);

}  // namespace inventor_cuda::toolkit
