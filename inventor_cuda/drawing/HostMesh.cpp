#include "inventor_cuda/drawing/HostMesh.h"

#include <inventor_cuda/Operation.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "algorithms/mesh/VectorReader.h"
#include "interop/Buffer.h"
#include "interop/Watch.h"
#include "inventor_cuda/drawing/CoinVectors.h"

namespace inventor_cuda {
namespace {

template <class Item>
std::vector<Item> fetch(const Mesh::Recipe& recipe, std::size_t count, Context& context) {
  if (const auto* const first = static_cast<const Item*>(recipe.onHost)) return {first, first + count};
  std::vector<Item> items(count);
  if (items.empty()) return items;
  Buffer onDevice;
  recipe.write(context.stream(), onDevice.reserve(context, count * sizeof(Item)));
  context.stream().download(items.data(), onDevice.data(), count * sizeof(Item));
  return items;
}

template <class Item>
std::vector<Item> fetch(const Mesh& mesh, Mesh::Part part, Context& context) {
  return fetch<Item>(mesh.parts[part], mesh.count(part), context);
}

template <class Item>
std::vector<Item> selected(const std::vector<Item>& items, const std::vector<std::uint32_t>& indices) {
  std::vector<Item> selection;
  for (std::size_t index = 0; !items.empty() && index < indices.size(); ++index)
    selection.push_back(items[indices[index]]);
  return selection;
}

template <class Item>
ConstArrayView viewOf(const std::vector<Item>& items, ElementType type, int components) {
  const auto count = static_cast<std::int64_t>(items.size() * sizeof(Item) / sizeOf(type)) / components;
  return {items.data(), {type, {count, 1, 1}, components}};
}

using Double3 = algorithms::Vector3<double>;

/// Reads the array that the floats were rounded from. If there is none, adds the mesh's origin to the floats.
std::vector<Double3> exactPositions(const std::vector<algorithms::Float3>& floats, const Mesh& mesh, Context& context) {
  std::vector<Double3> positions(floats.size());
  if (mesh.positions && !floats.empty()) {
    std::vector<std::byte> bytes(mesh.positions->layout.byteCount());
    context.stream().download(bytes.data(), mesh.positions->data, bytes.size());
    const algorithms::VectorReader reader({bytes.data(), mesh.positions->layout});
    for (std::int64_t index = 0; index < std::ssize(positions); ++index) positions[index] = reader.at<double>(index);
  } else {
    std::ranges::transform(floats, positions.begin(),
                           [&](algorithms::Float3 place) { return place.as<double>() + mesh.origin; });
  }
  return positions;
}

/// Whether floats are precise enough. With `mustStay` (for given positions, or degrees beside metres) no position may
/// move. Otherwise a position may move by a hundred-thousandth of the mesh's size.
bool fitFloats(const std::vector<Double3>& positions, bool mustStay) {
  const auto sizeOf = [](const Double3& v) { return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)}); };
  double size = 0;
  double error = 0;
  for (const Double3& position : positions) {
    size = std::max(size, sizeOf(position - positions[0]));
    for (const double exact : {position.x, position.y, position.z}) {
      // Without volatile, g++ 12 leaves out the rounding where it vectorises two of these casts.
      const volatile auto rounded = static_cast<float>(exact);
      error = std::max(error, std::abs(exact - rounded));
    }
  }
  return error <= (mustStay ? 0 : 1e-5 * size);
}

}  // namespace

HostMesh::HostMesh(const Mesh& mesh, Context& context)
    : primitive_(mesh.primitive),
      cornersEach_(mesh.cornersPerPrimitive()),
      isStrip_(mesh.isStrip()),
      isClockwise_(mesh.isClockwise),
      origin_(mesh.origin),
      positions_(fetch<algorithms::Float3>(mesh, Mesh::POSITIONS, context)),
      normals_(fetch<algorithms::Float3>(mesh, Mesh::NORMALS, context)),
      texCoords_(fetch<algorithms::Float2>(mesh, Mesh::TEX_COORDS, context)),
      colors_(fetch<std::uint32_t>(mesh, Mesh::COLORS, context)),
      indices_(fetch<std::uint32_t>(mesh, Mesh::INDICES, context)) {
  // Coin has red in the most significant byte.
  for (std::uint32_t& color : colors_) color = __builtin_bswap32(color);
  if (!mesh.has(Mesh::INDICES)) {
    indices_.resize(positions_.size());
    std::iota(indices_.begin(), indices_.end(), 0);
  }
}

void HostMesh::forEachPrimitive(const std::function<void(std::span<const std::uint32_t>)>& visit) const {
  const auto count = static_cast<std::size_t>(cornersEach_);
  std::array<std::uint32_t, 3> storage{};
  const std::span corners(storage.data(), count);
  std::size_t stripStart = 0;
  for (std::size_t first = 0; first + count <= indices_.size(); first += isStrip_ ? 1 : count) {
    std::copy_n(&indices_[first], count, corners.begin());
    if (corners[0] == algorithms::restartIndex) stripStart = first + 1;
    const auto exists = [&](std::uint32_t index) {
      return index != algorithms::restartIndex && isFinite(positions_[index]);
    };
    if (!std::ranges::all_of(corners, exists)) continue;
    // Every other triangle of a strip runs the other way round.
    if (count == 3 && (isStrip_ && (first - stripStart) % 2 == 1) != isClockwise_) std::swap(corners[0], corners[1]);
    visit(corners);
  }
}

SoCudaMeshShape::Measures HostMesh::measure() const {
  SoCudaMeshShape::Measures measures{std::ranges::count_if(positions_, [](auto place) { return isFinite(place); })};
  std::optional<Double3> origin;
  double volume = 0;
  // A closed surface runs along each edge once in each direction. Edges are identified by their positions, since many
  // files repeat their vertices.
  std::uint64_t openEdges = 0;
  const auto keyOf = [](const Double3& from, const Double3& to) {
    return dataflow::Key().add(from.x + 0, from.y + 0, from.z + 0, to.x + 0, to.y + 0, to.z + 0).shortened();
  };
  if (cornersEach_ != 3) return measures;
  forEachPrimitive([&](std::span<const std::uint32_t> corners) {
    if (!origin) origin = positions_[corners[0]].as<double>();
    const auto at = [&](int corner) { return positions_[corners[corner % 3]].as<double>() - *origin; };
    const Double3 normal = cross(at(1) - at(0), at(2) - at(0));
    if (++measures.triangleCount % (1 << 16) == 0) StopCheck().throwIfStopped();
    measures.area += lengthOf(normal) / 2;
    volume += dot(normal, at(0)) / 6;
    for (int corner = 0; corner < 3; ++corner)
      openEdges += keyOf(at(corner), at(corner + 1)) - keyOf(at(corner + 1), at(corner));
  });
  if (openEdges == 0) measures.volume = std::abs(volume);
  return measures;
}

void HostMesh::visitArrays(const Mesh& mesh, Context& context,
                           const std::function<void(const MeshArrays&)>& visit) const {
  std::vector<std::uint32_t> kept;
  std::vector<std::uint32_t> newIndices(positions_.size());
  if (primitive_ == Mesh::Primitive::POINTS) forEachPrimitive([&](auto point) { kept.push_back(point[0]); });
  for (std::size_t index = 0; primitive_ != Mesh::Primitive::POINTS && index < positions_.size(); ++index) {
    newIndices[index] = static_cast<std::uint32_t>(kept.size());
    if (isFinite(positions_[index])) kept.push_back(static_cast<std::uint32_t>(index));
  }
  const auto positions = selected(exactPositions(positions_, mesh, context), kept);
  std::vector<algorithms::Float3> floats(
      fitFloats(positions, mesh.positions || mesh.world.axisUnits[0] == Unit::DEGREE) ? positions.size() : 0);
  for (std::size_t index = 0; index < floats.size(); ++index) floats[index] = positions[index].as<float>();
  const auto normals = selected(normals_, kept);
  const auto texCoords = selected(texCoords_, kept);
  auto colors = selected(colors_, kept);
  for (std::uint32_t& color : colors) color = __builtin_bswap32(color);
  std::vector<std::uint32_t> corners;

  MeshArrays arrays{floats.size() == positions.size() ? viewOf(floats, ElementType::FLOAT, 3)
                                                      : viewOf(positions, ElementType::DOUBLE, 3)};
  arrays.vertices.layout.description.world = mesh.world;
  if (!normals.empty()) arrays.normals = viewOf(normals, ElementType::FLOAT, 3);
  if (!colors.empty()) arrays.colors = viewOf(colors, ElementType::UINT8, 4);
  if (!texCoords.empty()) arrays.texCoords = viewOf(texCoords, ElementType::FLOAT, 2);
  std::vector<std::byte> labels;
  if (mesh.labels && !positions_.empty()) {
    // A mesh of labels has no holes, so it keeps every vertex.
    labels = fetch<std::byte>(mesh.labels->recipe, positions_.size() * sizeOf(mesh.labels->type), context);
    arrays.labels = viewOf(labels, mesh.labels->type, 1);
  }
  if (primitive_ != Mesh::Primitive::POINTS) {
    forEachPrimitive([&](std::span<const std::uint32_t> primitive) {
      for (const std::uint32_t corner : primitive) corners.push_back(newIndices[corner]);
    });
    arrays.indices = viewOf(corners, ElementType::UINT32, cornersEach_);
  }
  visit(arrays);
}

SoPrimitiveVertex HostMesh::vertex(std::uint32_t index) const {
  SoPrimitiveVertex vertex;
  vertex.setPoint(toSbVec((positions_[index].as<double>() + origin_).as<float>()));
  if (!normals_.empty()) vertex.setNormal(toSbVec(normals_[index]));
  if (!texCoords_.empty()) vertex.setTextureCoords(SbVec2f(texCoords_[index].x, texCoords_[index].y));
  if (!colors_.empty()) vertex.setMaterialIndex(static_cast<int>(index));
  return vertex;
}

}  // namespace inventor_cuda
