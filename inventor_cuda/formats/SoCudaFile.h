#pragma once

#include <Inventor/fields/SoSFString.h>
#include <inventor_cuda/SoCudaNode.h>

/// The array in an npy or PNG file. Samples keep the file's order, and its orientation goes into the matrix.
/// touch() reads the file again.
class INVENTOR_CUDA_API SoCudaFile : public SoCudaNode {
  SO_NODE_HEADER(SoCudaFile);

 public:
  static void initClass();
  SoCudaFile();

  /// Relative to the scene file that this node was read from, else to Coin's search path.
  SoSFString filename;

  void copyContents(const SoFieldContainer* from, SbBool copyConnections) override;

 protected:
  ~SoCudaFile() override = default;
  void compute(Evaluation& run) const override;
  bool readsOutsideData() const override { return true; }
  SbBool readInstance(SoInput* in, unsigned short flags) override;

 private:
  std::string sceneFolder_;
};
