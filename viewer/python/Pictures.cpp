#include <Inventor/SbVec2d.h>
#include <Inventor/SbVec3d.h>
#include <Inventor/actions/SoSearchAction.h>
#include <Inventor/errors/SoDebugError.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaMonitor.h>
#include <inventor_cuda/SoCudaNode.h>

#include "Failure.h"
#include "graphics/CameraMoves.h"
#include "graphics/Framebuffer.h"
#include "graphics/HeadlessContext.h"
#include "graphics/Stage.h"
#include "python/Binding.h"
#include "python/KeptContext.h"
#include "scene/ObjectGraph.h"

namespace viewer::python {
namespace {

constexpr const char* canvasCapsule = "inventor_cuda.canvas";

/// A scene with an OpenGL context of its own. Make and destroy it under a KeptContext.
class Canvas {
 public:
  Canvas(SoNode& scene, const Options& options)
      : scene_(&scene),
        context_(SoCuda::getDefaultDevice().cudaIndex),
        target_(options.size, options.samples),
        stage_(scene, options, Framing()) {}
  Canvas(const Canvas&) = delete;
  Canvas& operator=(const Canvas&) = delete;
  ~Canvas() { context_.makeCurrent(); }

  Stage& stage() { return stage_; }

  std::vector<std::uint8_t> draw() {
    const KeptContext others;
    context_.makeCurrent();
    stage_.adaptToScene();
    target_.bind();
    stage_.drawComplete(target_.size());
    requireNoFailure();
    if (stage_.wasEmpty())
      SoDebugError::postWarning("render", "nothing shows; in a group, an array needs a shape such as SoCudaVolume");
    return target_.readRgb();
  }

 private:
  bool isSwitchedOff(SoFieldContainer& object) const {
    SoSearchAction search;
    search.setNode(dynamic_cast<SoNode*>(&object));
    search.apply(scene_);
    return search.getNode() && !search.getPath();
  }

  /// A node posts its failure only once.
  void requireNoFailure() const {
    for (SoFieldContainer* object : objectsUnder(*scene_)) {
      const std::optional<SoCudaMonitor::LastRun> run = SoCudaMonitor::getLastRun(*object);
      if (!run || run->error.empty() || dynamic_cast<SoCudaNode*>(object) || isSwitchedOff(*object)) continue;
      requireSuccess(dynamic_cast<inventor_cuda::ErrorSource&>(*object));
    }
  }

  SoNode* scene_;
  HeadlessContext context_;
  Framebuffer target_;
  Stage stage_;
};

Canvas& canvasIn(PyObject* capsule) {
  void* const canvas = PyCapsule_GetPointer(capsule, canvasCapsule);
  if (!canvas) throw PythonFailure();
  return *static_cast<Canvas*>(canvas);
}

/// The package has checked the numbers. An `axis` of -1 keeps the view.
Object makeCanvas(Handle object, std::int64_t width, std::int64_t height, const std::vector<double>& background,
                  std::int64_t samples, std::int64_t axis) {
  auto& scene = as<SoNode>(*object, "is an engine, and cannot be drawn");
  Options options;
  options.size.setValue(static_cast<short>(width), static_cast<short>(height));
  options.background = SbColor(SbVec3f(SbVec3d(background.at(0), background.at(1), background.at(2))));
  options.samples = static_cast<int>(samples);
  if (axis >= 0) options.viewAxis = axis;
  const KeptContext others;
  auto canvas = std::make_unique<Canvas>(scene, options);
  Object capsule = owned(PyCapsule_New(canvas.get(), canvasCapsule, [](PyObject* self) {
    const KeptContext kept;
    delete &canvasIn(self);
  }));
  [[maybe_unused]] const Canvas* const handedOver = canvas.release();
  return capsule;
}

Object draw(PyObject* canvas) {
  const std::vector<std::uint8_t> pixels = canvasIn(canvas).draw();
  return owned(PyByteArray_FromStringAndSize(reinterpret_cast<const char*>(pixels.data()), std::ssize(pixels)));
}

void viewAll(PyObject* canvas) { canvasIn(canvas).stage().viewAll(); }

void turn(PyObject* canvas, double sideways, double upwards) {
  const Stage& stage = canvasIn(canvas).stage();
  orbit(stage.camera(), SbVec2f(SbVec2d(-sideways, -upwards) / 180), stage.vertical());
}

}  // namespace

Functions pictureFunctions() {
  return {bound<makeCanvas>("make_canvas"), bound<draw>("draw"), bound<viewAll>("view_all"), bound<turn>("orbit")};
}

}  // namespace viewer::python
