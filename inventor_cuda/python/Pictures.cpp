#include <Inventor/SbVec3d.h>
#include <Inventor/SoPath.h>
#include <inventor_cuda/SoCudaDetail.h>
#include <inventor_cuda/SoCudaRenderer.h>
#include <inventor_cuda/toolkit/Failure.h>

#include "inventor_cuda/python/Binding.h"

namespace inventor_cuda::python {
namespace {

/// The Python side has checked the numbers. An `axis` of -1 keeps the view.
Object makeRenderer(Handle object, std::int64_t width, std::int64_t height, const std::vector<double>& background,
                    std::int64_t samples, std::int64_t axis) {
  auto& scene = as<SoNode>(*object, "is an engine, and cannot be drawn");
  PictureOptions options;
  options.size.setValue(static_cast<short>(width), static_cast<short>(height));
  options.background = SbColor(SbVec3f(SbVec3d(background.at(0), background.at(1), background.at(2))));
  options.samples = static_cast<int>(samples);
  if (axis >= 0) options.viewAxis = axis;
  auto renderer = std::make_unique<SoCudaRenderer>(scene, options);
  if (!renderer->getErrorMessage().empty()) throw Failure(renderer->getErrorMessage());
  return capsuleOf(std::move(renderer));
}

Object draw(PyObject* capsule) {
  auto& renderer = heldBy<SoCudaRenderer>(capsule);
  std::optional<std::vector<std::uint8_t>> pixels;
  interruptibly([&] { pixels = renderer.render(); });
  if (!pixels) throw Failure(renderer.getErrorMessage());
  return owned(PyByteArray_FromStringAndSize(reinterpret_cast<const char*>(pixels->data()), std::ssize(*pixels)));
}

void viewAll(PyObject* renderer) { heldBy<SoCudaRenderer>(renderer).viewAll(); }

void turn(PyObject* renderer, double right, double up) { heldBy<SoCudaRenderer>(renderer).orbit(right, up); }

/// Returns the shape and the hit's position in its coordinates. For an InventorCuda shape it also gives the sample's
/// index, its values and the primitive.
Object pick(PyObject* renderer, std::int64_t column, std::int64_t row) {
  const std::unique_ptr<SoPickedPoint> hit =
      heldBy<SoCudaRenderer>(renderer).pick(static_cast<int>(column), static_cast<int>(row));
  if (!hit) return shared(Py_None);
  const SbVec3f place = hit->getObjectPoint();
  const auto* detail = dynamic_cast<const SoCudaDetail*>(hit->getDetail());
  std::vector<std::int64_t> index;
  std::vector<double> values;
  if (detail) index.assign(detail->getIndex().getValue(), detail->getIndex().getValue() + 3);
  for (int part = 0; detail && part < detail->getNumValues(); ++part) values.push_back(detail->getValue(part));
  return toPython(std::tuple(Handle{hit->getPath()->getTail()}, std::vector<double>{place[0], place[1], place[2]},
                             index, values, detail ? detail->getPrimitiveIndex() : -1));
}

}  // namespace

Functions pictureFunctions() {
  return {bound<makeRenderer>("make_renderer"), bound<draw>("draw"), bound<viewAll>("view_all"), bound<turn>("orbit"),
          bound<pick>("pick")};
}

}  // namespace inventor_cuda::python
