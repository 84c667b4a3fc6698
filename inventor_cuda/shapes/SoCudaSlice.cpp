#include <fmt/format.h>
#include <inventor_cuda/Evaluation.h>
#include <inventor_cuda/SoCudaNode.h>
#include <inventor_cuda/SoCudaSlice.h>

#include "interop/Boxes.h"
#include "inventor_cuda/core/FieldChecks.h"
#include "inventor_cuda/drawing/CoinVectors.h"
#include "inventor_cuda/drawing/Coloring.h"
#include "inventor_cuda/drawing/LargeInput.h"
#include "inventor_cuda/drawing/Mesh.h"
#include "inventor_cuda/drawing/Samples.h"
#include "inventor_cuda/drawing/SliceCopy.h"

using namespace inventor_cuda;
using namespace inventor_cuda::algorithms;

namespace {

/// The slice's plane, in the array's indices.
Vector4 planeOf(const SoCudaSlice& node, const Layout& layout) {
  if (isSet(node.plane)) {
    const Double3 normal = toDouble3(node.plane.getValue().getNormal());
    const double distance = node.plane.getValue().getDistanceFromOrigin();
    const bool isValid = lengthOf(normal) > 0 && isFinite(normal) && std::isfinite(distance);
    if (!isValid) throw FieldError(node.plane, "it must be finite, with a normal that is not 0");
    return planeBefore(layout.matrix, {normal.x, normal.y, normal.z, -distance});
  }
  const int axis = node.axis.getValue();
  const std::int64_t count = layout.dimensions[axis];
  const std::int64_t index = isSet(node.index) ? node.index.getValue() : count / 2;
  if (index < 0 || index >= count)
    throw FieldError(node.index,
                     fmt::format("along {} the array has 0 to {}, and not {}", "xyz"[axis], count - 1, index));
  Vector4 plane{0, 0, 0, -static_cast<double>(index)};
  plane[axis] = 1;
  return plane;
}

/// The plane of the slice in the field `like`, or nothing if that slice's input has failed.
std::optional<Vector4> borrowedPlaneOf(const SoCudaSlice& node, const Layout& layout) {
  const SoCudaSlice& other = *settingsIn<SoCudaSlice>(node.like);
  if (other.like.getValue()) throw FieldError(node.like, "that slice follows another; name that one");
  auto* array = dynamic_cast<SoCudaNode*>(other.input.getValue());
  const std::optional<Layout> grid = array ? array->getLayout() : std::nullopt;
  if (!grid || grid->sampleCount() == 0) return std::nullopt;
  const Vector4 plane = planeOf(other, *grid);
  if (grid->dimensions == layout.dimensions && grid->matrix == layout.matrix) return plane;
  return planeBefore(product(toIndicesOf(*grid, node.like), layout.matrix), plane);
}

/// The samples that a plane's picture is made of.
Box boxOf(const Cut& cut, const Dimensions& size) {
  std::optional<Box> box;
  for (const auto& [x, y, z] : cut.corners()) {
    Box around;
    for (int axis = 0; const double place : {x, y, z}) {
      const auto within = [&](double index) {
        return std::clamp<std::int64_t>(std::llround(index), 0, size[axis] - 1);
      };
      around.origin[axis] = within(std::floor(place));
      around.size[axis] = within(std::ceil(place)) + 1 - around.origin[axis];
      ++axis;
    }
    box = hullOf(box.value_or(around), around);
  }
  return box.value_or(Box{{}, {1, 1, 1}});
}

/// Whole slices of a large array are quick to read and to filter. Any other box is taken alone only if it must be.
bool isWorthReadingAlone(const Box& box, const dataflow::Step& step) {
  constexpr std::size_t largeBytes = 256 << 20;
  const dataflow::Request request;
  if (request.isThere(step) || 2 * box.sampleCount() > step.layout.sampleCount()) return false;
  return (isRunOf(box, step.layout.box()) && step.layout.byteCount() > largeBytes) ||
         step.layout.byteCount() > request.roomBeside(step);
}

bool hasLevelsInFile(const dataflow::Step& step) {
  const auto* reader = dynamic_cast<const dataflow::Reader*>(step.operation.get());
  return step.inputs.empty() ? reader && !reader->levels().empty() : hasLevelsInFile(*step.inputs[0]);
}

bool needsBricks(const Cut& cut, const Box& box, const dataflow::Step& step) {
  // The longest side of a texture on current GPUs.
  constexpr std::int64_t longestSide = 16384;
  constexpr std::int64_t mostToWaitFor = 1 << 24;
  // The texture, and the copy that it may be written through.
  const std::size_t bytes = (dataflow::Request().isThere(step) ? 0 : step.layout.sized(box.size).byteCount()) +
                            10 * cut.width() * cut.height();
  // Making levels would take a pass over all slices.
  const bool isSlab = 16 * box.sampleCount() < step.layout.sampleCount() && !hasLevelsInFile(step);
  return std::max(cut.width(), cut.height()) > longestSide ||
         (box.sampleCount() > mostToWaitFor && dataflow::isTooLargeToSurvey(step) && !isSlab) ||
         (box.sampleCount() > 1 << 20 && bytes > Budget::of(*step.context).bytes);
}

template <class Item>
void setFromHost(Mesh& mesh, Mesh::Part part, const std::vector<Item>& items) {
  mesh.set<Item>(part, {}, [items](Stream stream, Item* memory) {
    stream.upload(memory, items.data(), std::span(items).size_bytes());
  });
}

/// The polygon as triangles, for picks and exporters.
Mesh meshOf(const SlicePicture& picture) {
  std::vector<Float3> positions;
  std::vector<Float2> texCoords;
  std::vector<std::uint32_t> indices;
  SbBox3f box;
  const std::vector<Double3>& corners = picture.overlay.corners;
  for (std::uint32_t corner = 0; corner < corners.size(); ++corner) {
    positions.push_back((corners[corner] - picture.origin).as<float>());
    texCoords.push_back(picture.cut.texCoordAt(picture.cut.corners()[corner]));
    box.extendBy(boxAround(corners[corner], corners[corner]));
    if (corner >= 2) indices.insert(indices.end(), {0, corner - 1, corner});
  }
  const Double3 normal = picture.overlay.normal();
  Mesh mesh;
  mesh.origin = picture.origin;
  mesh.primitive = Mesh::Primitive::TRIANGLES;
  mesh.vertexCount = std::ssize(positions);
  mesh.indexCount = std::ssize(indices);
  setFromHost(mesh, Mesh::POSITIONS, positions);
  setFromHost(mesh, Mesh::NORMALS, std::vector(corners.size(), (normal * (1 / lengthOf(normal))).as<float>()));
  setFromHost(mesh, Mesh::TEX_COORDS, texCoords);
  setFromHost(mesh, Mesh::INDICES, indices);
  mesh.bounds = [box] { return box; };
  mesh.overlay = &picture.overlay;
  mesh.isTwoSided = true;
  return mesh;
}

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaSlice, SoCudaMeshShape)

SoCudaSlice::SoCudaSlice() {
  SO_NODE_CONSTRUCTOR(SoCudaSlice);
  SO_CUDA_ADD_FIELD(input, (nullptr), "A volume, whose components show as in SoCudaTexture2");
  SO_CUDA_ADD_FIELD(colorMap, (nullptr), "An SoCudaColorMap");
  SO_CUDA_ADD_LIST(channelMaps,
                   "An SoCudaColorMap for each channel; with any, the components are channels that add up");
  SO_CUDA_ADD_FIELD(axis, (Z), "The array's own axis that the slice lies across");
  SO_CUDA_ADD_FIELD(index, (0), "Its place along that axis; until it is set, the middle",
                    .span = FieldInfo::Span::INDICES);
  SO_CUDA_ADD_FIELD(plane, (SbPlane(SbVec3f(0, 0, 1), 0)),
                    "When set, replaces axis and index; it is in the world of the array's matrix");
  SO_CUDA_ADD_FIELD(like, (nullptr), "Another slice whose plane it takes, as a mask does that of its scan");
  SO_CUDA_ADD_FIELD(interpolation, (LINEAR), "Between samples; labels are never interpolated");
  SO_CUDA_ADD_FIELD(outline, (FALSE), "Draws only the borders of labels");
  SO_CUDA_ADD_FIELD(bricked, (FALSE), "Reads only the bricks that the view needs, even if all would fit the budget");
  defineEnum(axis, {"X", "Y", "Z"});
  defineEnum(interpolation, {"NEAREST", "LINEAR"});
}

Mesh SoCudaSlice::describe(Memo& run, bool isForDrawing) const {
  const auto* map = settingsIn<SoCudaColorMap>(colorMap);
  const dataflow::StepPtr step = run.describe(input);
  toIndicesOf(step->layout, input);
  auto& picture = Evaluation(run).state<SlicePicture>();
  picture = {{}, &input};
  if (step->layout.sampleCount() == 0) return {};

  const bool areLabels = holdsLabels(step->layout, map);
  const bool isLinear = interpolation.getValue() == LINEAR && !areLabels;
  const std::optional<Vector4> found =
      like.getValue() ? borrowedPlaneOf(*this, step->layout) : planeOf(*this, step->layout);
  if (!found) return {};
  Vector4 plane = *found;
  const bool isOutlined = outline.getValue() && areLabels;
  const Cut cut(step->layout.dimensions, plane, isLinear, isOutlined);
  Box box = boxOf(cut, step->layout.dimensions);
  const bool hasBricks = bricked.getValue() || needsBricks(cut, box, *step);
  auto& bricks = Evaluation(run).state<SliceBricks>();
  hasBricks ? bricks.follow(step, box, areLabels, &run) : static_cast<void>(bricks = {});
  if (hasBricks || !isWorthReadingAlone(box, *step)) box = step->layout.box();
  auto& large = Evaluation(run).state<LargeInput>();
  const bool isWhole = !hasBricks && box == step->layout.box();
  const dataflow::StepPtr drawn = isWhole && isForDrawing ? run.toDraw(input, step) : step;
  if (drawn != step) plane = planeBefore(product(toIndicesOf(step->layout, input), drawn->layout.matrix), plane);
  Array& values = isWhole ? run.input(input, drawn) : large.standInFor(step);
  auto& coloring = Evaluation(run).state<Coloring>();
  coloring.updateImage(values, map, channelMaps);
  picture.volume = isWhole || hasBricks ? values.view() : large.read(box);
  const Layout& layout = picture.volume.layout;
  for (int along = 0; along < 3; ++along) plane[3] += plane[along] * static_cast<double>(box.origin[along]);
  picture.colors = coloring.colors();
  picture.colors.hidesInfinity = true;
  picture.cut = Cut(layout.dimensions, plane, isLinear, isOutlined);
  if (isFar(layout)) picture.origin = columnOf(layout.matrix, 3);
  for (const Double3& corner : picture.cut.corners()) picture.overlay.corners.push_back(movedBy(layout.matrix, corner));

  Mesh mesh = meshOf(picture);
  mesh.sampleNearHits(picture.volume, toIndicesOf(layout, input));
  mesh.sampledOrigin = box.origin;
  if (hasBricks)
    mesh.readDetail = [this, &run](std::int64_t sample) { return readDetail(*run.describe(input), sample); };
  mesh.isTranslucent = picture.overlay.hasTranslucentParts = coloring.isTranslucent();
  picture.overlay.hasSolidParts = (layout.components > 2 && picture.colors.kind == Colors::Kind::VALUES) ||
                                  isOutlined || coloring.hasOpaqueColors();
  mesh.legends = coloring.legends(layout.description.valueUnit);
  return mesh;
}

std::unique_ptr<GlCopy> SoCudaSlice::makeGlCopy() const { return std::make_unique<SliceCopy>(memo()); }
