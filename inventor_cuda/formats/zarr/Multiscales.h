#pragma once

#include "inventor_cuda/formats/zarr/Metadata.h"

/// The attributes of an OME-Zarr image, and our own attribute for what OME cannot hold.
namespace inventor_cuda::zarr {

struct Axis {
  enum Kind { SPACE, CHANNEL, OTHER };

  Kind kind = SPACE;
  std::string name;
  std::string unit;
};

/// From a list of names, or of OME's objects. Without a type, the name tells the kind.
std::vector<Axis> axesIn(const Json& list);

/// A group that has the attribute "multiscales".
class Multiscales {
 public:
  explicit Multiscales(const Node& group);

  /// Sets the matrix and the description. `spaceAxes` are the array's axes along our x, y and z, or -1. `shrinkage` is
  /// the level's downsampling factor along each, for files that give no scales.
  void describe(Layout& layout, std::size_t level, const std::array<int, 4>& spaceAxes,
                const std::array<double, 3>& shrinkage) const;

  std::vector<Axis> axes;
  std::vector<std::string> paths;  ///< Of the levels, within the group.

 private:
  const Node& group_;
  const Json& image_;
};

/// The least and the greatest value of a channel.
using Window = std::array<double, 2>;

/// The names of the axes that we write, the slowest first.
std::vector<std::string> axisNamesFor(const Layout& layout);

/// `strides` has each level's downsampling factors. Level n is in the folder n.
Json attributesFor(const Layout& layout, const std::vector<Dimensions>& strides, const std::vector<Window>& windows);

}  // namespace inventor_cuda::zarr
