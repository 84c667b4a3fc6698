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

  /// Relative to the scene file that this node was read from, else to Coin's search path.
  /// A folder, or a name with *, ? or %d in it, is a numbered series of images, which makes a volume.
  SoSFString filename;
  SoSFInt32 frame;

  /// Picks one channel or component, counting from 0, and `frame` is then time alone. -1 keeps up to four as the
  /// components, and makes more of them frames.
  SoSFInt32 channel;
  SoSFInt32 level;
  /// Picks from a file of several arrays: a name in an npz file, an image of an OME-TIFF file, or a DICOM series; of
  /// points and meshes "vertices", "normals", "colors", "texCoords", "indices", "faceColors", or the names of columns
  /// with commas between them.
  SoSFString array;

  /// 0 leaves them to the file. 1 makes a short last axis of an npy file x, and a TIFF stack's channels slices or
  /// frames.
  SoSFInt32 components;

  /// Any dimensions but 0 0 0 make the file raw data of this `type`, which starts after `offset` bytes.
  /// Those that are not set may come from a name such as "skull_256x256x113_uint16_be.raw".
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
    std::vector<std::string> channelNames;  ///< Of all that `channel` can pick, if the file names them.
    std::int64_t levelCount = 1;
    inventor_cuda::Layout layout;  ///< Of the output.
  };
  std::optional<Contents> getContents();
  /// The same from the file's header, without its samples. Only text and a mesh's faces and colours are read whole.
  /// It posts the cause of a failure.
  std::optional<Contents> readHeader() const;
  /// Where `filename` leads. It reads nothing.
  std::string getPath() const;

  /// Those that hold the array: a header and its data, or all of a series. It reads headers at the most.
  std::vector<std::string> getFiles() const;

  /// Starts to read that frame of that file into host memory, in another thread, for when `filename` and `frame` come
  /// to name it. An array of over a quarter of the budget is left alone, and a failure waits for its turn.
  void readAhead(const std::string& name, int wantedFrame);

  /// Is told how far each read has come, and 1 when it has ended, well or not. It is called in the thread that
  /// asked for the output, must not throw, and must leave nodes alone.
  using ProgressHandler = std::function<void(const std::string& filename, double fraction)>;
  /// Returns the one that it replaces.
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
  mutable std::string lastRead_;  ///< A relative name leads elsewhere once the working folder has changed.
};
