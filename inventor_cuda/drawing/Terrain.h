#pragma once

#include <Inventor/SbLine.h>

#include <map>

#include "algorithms/terrain/PatchTree.h"
#include "inventor_cuda/core/Memo.h"
#include "inventor_cuda/drawing/Bricks.h"
#include "inventor_cuda/drawing/Mesh.h"

namespace inventor_cuda {

/// A height field, as the grids that its views are drawn from: the whole array, or bricks of its pyramid. The shape's
/// memo keeps this as a state.
class Terrain {
 public:
  struct Settings {
    ConstArrayView image;  ///< Has no samples if the terrain is drawn from bricks.
    const algorithms::ValueScale* scale;
    std::optional<algorithms::Colors> colors;
    algorithms::HeightFrame frame;
    algorithms::Mirroring mirroring;
    const SoSFNode* source;
    std::function<std::array<float, 2>()> levels;  ///< The least and the greatest level. May wait for the device.
  };

  /// Samples that one set of textures holds.
  struct Chunk {
    algorithms::Heights heights;
    algorithms::PatchTree tree;
    std::array<std::vector<algorithms::Float3>, 4>
        sides;                  ///< A brick's outer vertices, in the order of Patch::Side, with their levels as z.
    std::uint64_t version = 0;  ///< The memo's version when the tree was built.
  };

  struct PlacedChunk {
    /// Maps the indices and levels of the chunk's vertices to those of the full array.
    Matrix toArray() const;
    /// The level at an index of the full array along a side.
    float levelAt(int side, std::int64_t index) const;

    std::shared_ptr<Chunk> chunk;
    Dimensions origin{};
    Dimensions stride{1, 1, 1};
    algorithms::PatchTree::Seams seams;
  };

  /// A height field with fewer samples is drawn just as quickly with all its triangles.
  static constexpr std::int64_t leastToRefine = 1 << 16;
  /// The longest side of a texture on current GPUs.
  static constexpr std::int64_t longestSide = 16384;

  static bool fitsWhole(const dataflow::Step& step);

  /// Sets the mesh's geometry too. The mesh has no positions if the terrain is drawn from bricks.
  void update(Memo& run, const Settings& settings, Mesh& mesh);

  const Settings& settings() const { return settings_; }
  bool hasBricks() const { return bricks_ != nullptr; }
  /// From the array's indices and the levels to the mesh's space.
  Matrix toMesh() const;

  /// Null if the terrain has bricks.
  std::shared_ptr<Chunk> whole();
  /// `view` is in the space of the array's indices and the levels. The returned chunks have their trees built.
  std::vector<PlacedChunk> chunksFor(const algorithms::Viewpoint& view);

 private:
  /// A brick's samples. Equal bricks share a slot, but those at the array's sides may need chunks of their own.
  struct Slot {
    Buffer memory;
    std::map<std::array<std::int64_t, 5>, std::shared_ptr<Chunk>> chunks;
  };

  void setGeometry(Mesh& mesh, const algorithms::Heights& heights, const Mesh::Stamp& stamp) const;
  void survey(Chunk& chunk);
  void followInput();
  PlacedChunk chunkOf(const Bricks::Brick& brick);
  void gather(const Bricks::Brick& brick, const algorithms::GridView& view, std::vector<PlacedChunk>& chunks);

  /// Returns whether `visit` has ended the walk. `line` is a point and a direction, in the array's indices and levels.
  bool walk(const Box& cells, const std::array<algorithms::Double3, 2>& line, const std::array<double, 2>& heights,
            const std::function<bool(const Box&)>& visit) const;
  void forEachPartAlong(const SbLine& line, const Mesh& whole, const std::function<bool(const Mesh&)>& visit);

  Memo* run_ = nullptr;
  Settings settings_{};
  std::shared_ptr<Chunk> whole_;
  std::shared_ptr<Bricks> bricks_;
  std::int64_t ownSide_ = 0;
  std::map<Dimensions, Slot> slots_;
  Buffer work_;
  Buffer side_;
};

}  // namespace inventor_cuda
