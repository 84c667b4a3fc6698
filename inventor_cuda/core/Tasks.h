#pragma once

#include <inventor_cuda/SoCudaThreshold.h>

#include <array>
#include <memory>
#include <string>
#include <vector>

/// What a scheduler such as Dask needs to spread a node's boxes over processes. The node must have a layout. These
/// functions throw an Error if they fail.
namespace inventor_cuda::tasks {

/// For x, y and z: the name of a node that needs whole lines along the axis, or an empty string if the axis can be cut.
INVENTOR_CUDA_API std::array<std::string, 3> wholeLinesFor(SoCudaNode& node);

/// For each box of the node, the boxes that it reads of each source.
INVENTOR_CUDA_API std::vector<std::vector<std::vector<Box>>> boxesRead(SoCudaNode& node, const std::vector<Box>& boxes,
                                                                       const std::vector<SoCudaNode*>& sources);

// An automatic threshold takes two passes over the parts of its input: for the range, and for the counts, which add up.

/// The least and the greatest finite sample, or NaN.
INVENTOR_CUDA_API std::array<double, 2> finiteRangeOf(SoCudaNode& part);
INVENTOR_CUDA_API std::vector<double> countsForLevel(SoCudaThreshold& threshold, std::array<double, 2> range,
                                                     SoCudaNode& part);
INVENTOR_CUDA_API double levelFor(SoCudaThreshold& threshold, std::array<double, 2> range,
                                  const std::vector<double>& counts);

/// An OME-Zarr that other processes fill. It appears under its name only when it is finished.
class INVENTOR_CUDA_API SharedZarr {
 public:
  struct Level {
    Dimensions size;
    Dimensions block;  ///< Each written box must consist of whole blocks of this size.
  };

  SharedZarr(const std::string& filename, SoCudaNode& node);
  SharedZarr(const SharedZarr&) = delete;
  SharedZarr& operator=(const SharedZarr&) = delete;
  ~SharedZarr();

  std::string draft() const;
  /// The levels that the other processes write, one after the other. A small array has none.
  const std::vector<Level>& levels() const { return levels_; }
  /// For any process. `samples` are those of a box of level 0; later levels are read back.
  static void write(const std::string& draft, SoCudaNode& node, std::size_t level, const Box& box, const void* samples);
  /// Writes the coarsest level, and gives the store its name.
  void finish();
  /// Removes the unfinished store, as the destructor would.
  void abandon();

 private:
  struct Folder;

  Layout layout_;
  std::unique_ptr<Folder> folder_;
  std::vector<Level> levels_;
};

}  // namespace inventor_cuda::tasks
