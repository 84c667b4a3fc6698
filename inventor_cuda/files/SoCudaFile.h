#pragma once

#include <Inventor/fields/SoSFBool.h>
#include <Inventor/fields/SoSFDouble.h>
#include <Inventor/fields/SoSFString.h>
#include <inventor_cuda/SoCudaNode.h>

#include <functional>
#include <memory>
#include <vector>

/// An array from a file, in any format that docs/files.md lists. Samples keep the file's order, and its spacing, origin
/// and orientation go into the matrix.
/// touch() reads the file again.
class INVENTOR_CUDA_API SoCudaFile : public SoCudaNode {
  SO_NODE_HEADER(SoCudaFile);

 public:
  enum DecimalMark { AUTO, POINT, COMMA };

  static void initClass();
  SoCudaFile();

  /// A relative name is looked for beside the scene file that this node was read from, and then on Coin's search path.
  /// A folder, or a name with *, ? or %d in it, is a numbered series of images, which makes a volume.
  SoSFString filename;
  SoSFInt32 frame;

  /// Picks one channel or component, counting from 0; `frame` then counts only time. With -1, up to four channels
  /// become the components, and more than four become frames.
  SoSFInt32 channel;
  SoSFInt32 level;
  /// Picks from a file of several arrays: a name in an npz file, an image of an OME-TIFF file, or a DICOM series; of
  /// points and meshes "vertices", "normals", "colors", "texCoords", "indices", "faceColors", or the names of columns
  /// with commas between them.
  SoSFString array;

  /// With 0 the file decides the number of components. With 1, a short last axis of an npy file becomes x, and a TIFF
  /// stack's channels become slices or frames.
  SoSFInt32 components;

  /// Any dimensions but 0 0 0 make the file raw data of this `type`, which starts after `offset` bytes.
  /// Fields that are not set may be taken from a name such as "skull_256x256x113_uint16_be.raw".
  SoSFEnum type;
  SoSFVec3i32 dimensions;
  SoSFDouble offset;
  SoSFBool bigEndian;
  SoSFEnum decimalMark;
  SoSFInt32 inlineByte;
  SoSFInt32 crosslineByte;

  struct Contents {
    std::string format;  ///< Such as "NIfTI". XYZ counts as "CSV".
    std::int64_t frameCount = 1;
    std::vector<std::string> arrayNames;  ///< What `array` can pick.
    std::int64_t channelCount = 1;
    std::vector<std::string> channelNames;  ///< The names of the channels, if the file has names.
    std::int64_t levelCount = 1;
    inventor_cuda::Layout layout;  ///< The output's layout.
  };
  std::optional<Contents> getContents();
  /// Like getContents(), but reads the file's header and not its samples. Only text, and a mesh's faces and colours,
  /// are read whole. Posts the cause of a failure.
  std::optional<Contents> readHeader() const;
  /// Where `filename` leads. It reads nothing.
  std::string getPath() const;

  /// The files that hold the array: a header and its data, or all files of a series. Reads only headers, if anything.
  std::vector<std::string> getFiles() const;

  /// Starts to read a frame of a file into host memory, in another thread, for when `filename` and `frame` are set to
  /// it. An array of over a quarter of the budget is skipped. A failure shows only when the node reads that frame.
  void readAhead(const std::string& name, int wantedFrame);

  /// Is called with the fraction of each read that is done, and with 1 when the read has ended or failed. It is called
  /// in the thread that asked for the output, must not throw, and must leave nodes alone.
  using ProgressHandler = std::function<void(const std::string& filename, double fraction)>;
  /// Returns the previous handler.
  static ProgressHandler setProgressHandler(ProgressHandler handler);

  void copyContents(const SoFieldContainer* from, SbBool copyConnections) override;
  void notify(SoNotList* list) override;

 protected:
  ~SoCudaFile() override;
  void compute(Evaluation& run) const override;
  bool readsOutsideData() const override { return true; }
  SbBool readInstance(SoInput* in, unsigned short flags) override;

 private:
  struct Ahead;

  std::unique_ptr<Ahead> ahead_;
  std::string sceneFolder_;
  std::uint64_t changesBesideFrame_ = 0;
  mutable Contents contents_;
  mutable std::string lastRead_;  ///< An absolute path, since the working folder may change.
};
