#include "inventor_cuda/drawing/HostMesh.h"

#include <algorithm>
#include <numeric>

#include "interop/Buffer.h"
#include "inventor_cuda/drawing/CoinVectors.h"
#include "inventor_cuda/formats/ArrayFile.h"

namespace inventor_cuda {
namespace {

template <class Item>
std::vector<Item> fetch(const Mesh& mesh, Mesh::Part part, Context& context) {
  std::vector<Item> items(static_cast<std::size_t>(mesh.count(part)));
  if (items.empty()) return items;
  Buffer onDevice;
  mesh.parts[part].write(context.stream(), onDevice.reserve(context, mesh.bytes(part)));
  context.stream().download(items.data(), onDevice.data(), mesh.bytes(part));
  return items;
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

}  // namespace

HostMesh::HostMesh(const Mesh& mesh, Context& context)
    : primitive_(mesh.primitive),
      cornersEach_(mesh.cornersPerPrimitive()),
      isStrip_(mesh.isStrip()),
      isClockwise_(mesh.isClockwise),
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

void HostMesh::save(const std::string& filename) const {
  std::vector<std::uint32_t> kept;
  std::vector<std::uint32_t> newIndices(positions_.size());
  if (primitive_ == Mesh::Primitive::POINTS) forEachPrimitive([&](auto point) { kept.push_back(point[0]); });
  for (std::size_t index = 0; primitive_ != Mesh::Primitive::POINTS && index < positions_.size(); ++index) {
    newIndices[index] = static_cast<std::uint32_t>(kept.size());
    if (isFinite(positions_[index])) kept.push_back(static_cast<std::uint32_t>(index));
  }
  const auto positions = selected(positions_, kept);
  const auto normals = selected(normals_, kept);
  const auto texCoords = selected(texCoords_, kept);
  auto colors = selected(colors_, kept);
  for (std::uint32_t& color : colors) color = __builtin_bswap32(color);
  std::vector<std::uint32_t> corners;

  MeshArrays arrays{viewOf(positions, ElementType::FLOAT, 3)};
  if (!normals.empty()) arrays.normals = viewOf(normals, ElementType::FLOAT, 3);
  if (!colors.empty()) arrays.colors = viewOf(colors, ElementType::UINT8, 4);
  if (!texCoords.empty()) arrays.texCoords = viewOf(texCoords, ElementType::FLOAT, 2);
  if (primitive_ != Mesh::Primitive::POINTS) {
    forEachPrimitive([&](std::span<const std::uint32_t> primitive) {
      for (const std::uint32_t corner : primitive) corners.push_back(newIndices[corner]);
    });
    arrays.indices = viewOf(corners, ElementType::UINT32, cornersEach_);
  }
  writeMeshFile(filename, arrays);
}

SoPrimitiveVertex HostMesh::vertex(std::uint32_t index) const {
  SoPrimitiveVertex vertex;
  vertex.setPoint(toSbVec(positions_[index]));
  if (!normals_.empty()) vertex.setNormal(toSbVec(normals_[index]));
  if (!texCoords_.empty()) vertex.setTextureCoords(SbVec2f(texCoords_[index].x, texCoords_[index].y));
  if (!colors_.empty()) vertex.setMaterialIndex(static_cast<int>(index));
  return vertex;
}

}  // namespace inventor_cuda
