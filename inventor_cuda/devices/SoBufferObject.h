#pragma once

#include <Inventor/fields/SoMFDouble.h>
#include <Inventor/fields/SoMFUInt32.h>
#include <inventor_cuda/SoCudaNode.h>

/// An array that the application fills. The contents stay until the size in bytes changes, also while the
/// node has failed and when it moves to another context. Saved scenes and copies keep them bit for bit.
class INVENTOR_CUDA_API SoBufferObject : public SoCudaNode {
  SO_NODE_ABSTRACT_HEADER(SoBufferObject);

 public:
  static void initClass();

  SoSFEnum type;

  /// 0 0 0 means one row of as many samples as `values` gives.
  SoSFVec3i32 dimensions;
  SoSFInt32 components;

  /// Setting this replaces the contents: a number for each element, two for a complex one, or none for zeros.
  SoMFDouble values;

  /// In a saved scene, the contents as little-endian words. The field is emptied once they are loaded.
  SoMFUInt32 words;

  /// In bytes, or 0 if the node has failed.
  std::size_t getSize();

  /// Writes part or all of the contents, and redraws what depends on them.
  bool copyFromHost(const void* host, std::size_t bytes, std::size_t offset = 0);

  void notify(SoNotList* list) override;
  void write(SoWriteAction* action) override;
  void copyContents(const SoFieldContainer* from, SbBool copyConnections) override;

 protected:
  SoBufferObject();
  ~SoBufferObject() override;

  void compute(Evaluation& run) const override;
  bool readsOutsideData() const override { return true; }

  /// The memory, which from now on the application may have written. Null if the node has failed.
  void* writableContents();

 private:
  struct Contents;

  inventor_cuda::Layout readOwnLayout() const;
  bool valuesSurviveAsText();

  std::unique_ptr<Contents> contents_;
};
