#include <Inventor/SbVec2d.h>
#include <Inventor/SoPath.h>
#include <Inventor/actions/SoRayPickAction.h>
#include <Inventor/actions/SoSearchAction.h>
#include <Inventor/errors/SoDebugError.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaDetail.h>
#include <inventor_cuda/SoCudaMonitor.h>
#include <inventor_cuda/SoCudaNode.h>
#include <inventor_cuda/SoCudaRenderer.h>
#include <inventor_cuda/Watch.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/rendering/Cameras.h>
#include <inventor_cuda/toolkit/rendering/HeadlessContext.h>
#include <inventor_cuda/toolkit/rendering/Renderer.h>
#include <inventor_cuda/toolkit/rendering/SceneQueries.h>
#include <inventor_cuda/toolkit/rendering/Stage.h>
#include <inventor_cuda/toolkit/scene/ObjectGraph.h>

#include <algorithm>

namespace toolkit = inventor_cuda::toolkit;

namespace {

bool isSwitchedOff(SoFieldContainer& object, SoNode& scene) {
  SoSearchAction search;
  search.setNode(dynamic_cast<SoNode*>(&object));
  search.apply(&scene);
  return search.getNode() && !search.getPath();
}

/// A node posts its failure only once, so each picture must ask.
std::string firstErrorIn(SoNode& scene) {
  for (SoFieldContainer* object : toolkit::objectsUnder(scene)) {
    const std::optional<SoCudaMonitor::LastRun> run = SoCudaMonitor::getLastRun(*object);
    if (!run || run->error.empty() || dynamic_cast<SoCudaNode*>(object) || isSwitchedOff(*object, scene)) continue;
    std::string error = dynamic_cast<inventor_cuda::ErrorSource&>(*object).getErrorMessage();
    if (!error.empty()) return error;
  }
  return "";
}

}  // namespace

/// Construct and destroy this only while a SavedGlContext exists.
struct SoCudaRenderer::Parts {
  Parts(SoNode& scene, const inventor_cuda::PictureOptions& options)
      : context(SoCuda::getDefaultDevice().cudaIndex),
        target(options.size, options.samples),
        stage(scene, options, {}) {}
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  ~Parts() { context.makeCurrent(); }

  toolkit::HeadlessContext context;
  toolkit::Framebuffer target;
  toolkit::Stage stage;
};

SoCudaRenderer::SoCudaRenderer(SoNode& scene, const inventor_cuda::PictureOptions& options) {
  const toolkit::SavedGlContext others;
  try {
    if (std::min(options.size[0], options.size[1]) < 1) throw toolkit::Failure("a picture has at least one pixel");
    if (options.viewAxis.value_or(0) < 0 || options.viewAxis > 2) throw toolkit::Failure("viewAxis is 0, 1 or 2");
    parts_ = std::make_unique<Parts>(scene, options);
  } catch (const std::exception& error) {
    error_ = error.what();
    SoDebugError::post("SoCudaRenderer", "%s", error.what());
  }
}

SoCudaRenderer::~SoCudaRenderer() {
  const toolkit::SavedGlContext others;
  parts_.reset();
}

std::optional<std::vector<std::uint8_t>> SoCudaRenderer::render() {
  if (!parts_) return std::nullopt;
  auto& [context, target, stage] = *parts_;
  const toolkit::SavedGlContext others;
  context.makeCurrent();
  stage.adaptToScene();
  target.bind();
  stage.drawComplete(target.size());
  error_ = inventor_cuda::StopCheck()() ? inventor_cuda::Stopped().what() : firstErrorIn(stage.root());
  if (!error_.empty()) return std::nullopt;
  if (stage.wasEmpty())
    SoDebugError::postWarning("render", "nothing shows; in a group, an array needs a shape such as SoCudaVolume");
  return target.readRgb();
}

bool SoCudaRenderer::save(const std::string& filename) {
  if (!parts_) return false;
  if (!SoCuda::checkOutputs({{filename}}, &parts_->stage.root())) return false;
  const std::optional<std::vector<std::uint8_t>> pixels = render();
  const SbVec2s& size = parts_->target.size();
  return pixels &&
         SoCuda::writeArray(filename, {pixels->data(), {inventor_cuda::ElementType::UINT8, {size[0], size[1], 1}, 3}});
}

void SoCudaRenderer::orbit(double right, double up) {
  if (parts_) toolkit::orbit(parts_->stage.camera(), SbVec2f(SbVec2d(-right, -up) / 180), parts_->stage.vertical());
}

void SoCudaRenderer::viewAll() {
  if (parts_) parts_->stage.viewAll();
}

std::unique_ptr<SoPickedPoint> SoCudaRenderer::pick(int column, int row) {
  if (!parts_) return nullptr;
  const SbVec2s& size = parts_->target.size();
  parts_->stage.adaptToScene();
  parts_->stage.fitToScene();
  SoRayPickAction action{SbViewportRegion(size)};
  action.setNormalizedPoint(SbVec2f(SbVec2d((column + 0.5) / size[0], 1 - (row + 0.5) / size[1])));
  // In pixels, so that points and lines can be hit.
  action.setRadius(3);
  action.apply(&parts_->stage.root());
  if (!action.getPickedPoint()) return nullptr;
  std::unique_ptr<SoPickedPoint> hit(action.getPickedPoint()->copy());
  if (const auto image =
          dynamic_cast<const SoCudaDetail*>(hit->getDetail()) ? std::nullopt : toolkit::textureUnder(*hit)) {
    const std::vector<double> values = toolkit::valuesOfSample(*image->array, image->layout, image->index);
    hit->setDetail(new SoCudaDetail(image->index, values), hit->getPath()->getTail());
  }
  return hit;
}
