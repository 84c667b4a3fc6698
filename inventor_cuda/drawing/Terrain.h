#pragma once

#include <Inventor/SbLine.h>

#include <map>

#include "algorithms/terrain/PatchTree.h"
#include "inventor_cuda/core/Memo.h"
#include "inventor_cuda/drawing/Bricks.h"
#include "inventor_cuda/drawing/Mesh.h"

namespace inventor_cuda {

/// A height field, as the grids that views of it are drawn from: the whole array, or bricks of its pyramid. It is among
/// its memo's states.
class Terrain {
 public:
  struct Settings {
    ConstArrayView image;  ///< It has no samples if it is drawn from bricks.
    const algorithms::ValueScale* scale;
    std::optional<algorithms::Colors> colors;
    algorithms::HeightFrame frame;
    algorithms::Mirroring mirroring;
    const SoSFNode* source;
    std::function<std::array<float, 2>()> levels;  ///< The least and the greatest. It may wait for the device.
  };

  /// Samples that one set of textures holds.
  struct Sheet {
    algorithms::Heights heights;
    algorithms::PatchTree tree;
    std::array<std::vector<algorithms::Float3>, 4>
        sides;                  ///< A brick's outer vertices, in the order of Patch::Side, with their levels as z.
    std::uint64_t version = 0;  ///< The memo's, when the tree was built.
  };

  struct PlacedSheet {
    /// From the indices of its vertices, and their levels, to those of the full array.
    Matrix toArray() const;
    /// The level at an index of the full array along a side.
    float levelAt(int side, std::int64_t index) const;

    std::shared_ptr<Sheet> sheet;
    Dimensions origin{};
    Dimensions stride{1, 1, 1};
    algorithms::PatchTree::Seams seams;
  };

  /// A smaller one is as quick with all its triangles.
  static constexpr std::int64_t leastToRefine = 1 << 16;
  /// That of current GPUs' textures.
  static constexpr std::int64_t longestSide = 16384;

  static bool fitsWhole(const dataflow::Step& step);

  /// Sets the mesh's geometry too. It has no positions if it is drawn from bricks.
  void update(Memo& run, const Settings& settings, Mesh& mesh);

  const Settings& settings() const { return settings_; }
  bool hasBricks() const { return bricks_ != nullptr; }
  /// From the array's indices and the levels to the mesh's space.
  Matrix toMesh() const;

  /// Null if it has bricks.
  std::shared_ptr<Sheet> whole();
  /// `view` is of the array's indices and the levels. Their trees are built.
  std::vector<PlacedSheet> sheetsFor(const algorithms::Viewpoint& view);

 private:
  /// A brick's samples. Equal bricks share them, and those may lie differently against the array's sides.
  struct Slot {
    Buffer memory;
    std::map<std::array<std::int64_t, 5>, std::shared_ptr<Sheet>> sheets;
  };

  void setGeometry(Mesh& mesh, const algorithms::Heights& heights, const Mesh::Stamp& stamp) const;
  void survey(Sheet& sheet);
  void followInput();
  PlacedSheet sheetOf(const Bricks::Brick& brick);
  void gather(const Bricks::Brick& brick, const algorithms::GridView& view, std::vector<PlacedSheet>& sheets);

  /// Returns whether `visit` has ended it. The line is a point and a direction, in the array's indices and levels.
  bool walk(const Box& cells, const std::array<algorithms::Double3, 2>& line, const std::array<double, 2>& heights,
            const std::function<bool(const Box&)>& visit) const;
  void forEachPartAlong(const SbLine& line, const Mesh& whole, const std::function<bool(const Mesh&)>& visit);

  Memo* run_ = nullptr;
  Settings settings_{};
  std::shared_ptr<Sheet> whole_;
  std::shared_ptr<Bricks> bricks_;
  std::int64_t ownSide_ = 0;
  std::map<Dimensions, Slot> slots_;
  Buffer work_;
  Buffer side_;
};

}  // namespace inventor_cuda
