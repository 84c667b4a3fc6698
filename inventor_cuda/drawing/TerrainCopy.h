#pragma once

#include "interop/gl/GlBridge.h"
#include "interop/gl/Program.h"
#include "interop/gl/SharedObjects.h"
#include "inventor_cuda/drawing/Terrain.h"

class SoGLRenderAction;

namespace inventor_cuda {

/// A height field in one GL context. Each view draws the patches that it needs, and takes the heights, and each pixel's
/// normal and colour, from textures. So a change of view needs no hand-over.
class TerrainCopy {
 public:
  explicit TerrainCopy(Memo& memo);

  static bool honoursState(SoGLRenderAction& action);

  void plan(Terrain& terrain, std::vector<GlWrite>& writes);
  /// `origin` is the mesh's.
  void draw(SoGLRenderAction& action, Terrain& terrain, algorithms::Double3 origin);

 private:
  struct Textures {
    SharedTexture levels{SharedTexture::NUMBER};
    SharedTexture normals;
    SharedTexture colors;
    std::uint64_t version = 0;
    /// The field's proportions in eye space, with the grid lying flat. Normals of eight bits are precise enough only if
    /// they are computed in these proportions, and not in the field's own units.
    algorithms::HeightFrame shape{};
  };

  void addWrites(const Terrain& terrain, const std::shared_ptr<Terrain::Chunk>& chunk,
                 const algorithms::HeightFrame& shape, std::vector<GlWrite>& writes);
  const Program& programFor(const std::string& vertex, const std::string& fragment);
  void drawChunk(const Program& program, const Terrain& terrain, const Terrain::PlacedChunk& placed,
                 const algorithms::Viewpoint& view);

  Memo* memo_;
  std::map<std::weak_ptr<Terrain::Chunk>, Textures, std::owner_less<>> textures_;
  std::map<std::string, Program> programs_;
  SharedBuffer corners_;
  SharedBuffer indices_;
  SharedBuffer patchBuffer_;
  std::vector<algorithms::Patch> patches_;
};

}  // namespace inventor_cuda
