#include <Inventor/errors/SoDebugError.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/rendering/Stage.h>
#include <inventor_cuda/toolkit/views/DataScene.h>

#include <set>

SoSeparator* SoCuda::makeScene(SoCudaNode& array, const std::vector<std::string>& ways, bool hasLegend) {
  namespace toolkit = inventor_cuda::toolkit;
  try {
    for (const std::string& way : ways) {
      if (!std::set<std::string>{"volume", "surface", "slice", "projection", "mesh"}.contains(way))
        throw toolkit::UsageError(
            "the ways to show an array are volume, surface, slice, projection and mesh, and not " + way);
    }
    toolkit::Ref<SoSeparator> scene = toolkit::makeDataScene(array);
    {
      // Store the camera in the scene, since the other nodes do not say which view is best.
      const toolkit::Stage stage(*scene, {.size = {720, 720}},
                                 toolkit::addDataView(*scene, {{ways.begin(), ways.end()}, {}, hasLegend}));
      stage.camera().setName("camera");
      scene->insertChild(&stage.camera(), 0);
    }
    scene->unrefNoDelete();
    return scene.release();
  } catch (const toolkit::ReportedFailure&) {
    return nullptr;
  } catch (const std::exception& error) {
    SoDebugError::post("SoCuda::makeScene", "%s", error.what());
    return nullptr;
  }
}
