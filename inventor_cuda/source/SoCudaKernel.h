#pragma once

#include <Inventor/fields/SoSFBool.h>
#include <Inventor/fields/SoSFString.h>
#include <inventor_cuda/SoCudaNode.h>

/// An array that the scene's own CUDA C++ works out. The source is either a body that sets `out` for one sample, which
/// runs on the CPU too, or holds a __global__ function.
///
/// Its inputs and parameters are further fields of the instance, which a `fields` line or declareField() adds. Their
/// names start with a capital letter, which no field of the class ever will.
///
/// Source is native code, with all the rights of the program, so it runs only once it is trusted.
class INVENTOR_CUDA_API SoCudaKernel final : public SoCudaNode {
  SO_NODE_HEADER(SoCudaKernel);

 public:
  enum Boundary { REFLECT, NEAREST, WRAP, ZERO };

  static void initClass();
  SoCudaKernel();

  SoSFString source;
  SoSFString filename;
  SoSFEnum type;
  SoSFVec3i32 dimensions;
  SoSFInt32 components;
  SoSFEnum boundary;
  SoSFBool checked;
  SoSFString entry;
  SoSFVec3i32 grid;
  SoSFVec3i32 block;
  SoSFInt32 sharedMemory;
  SoSFBool clear;

  /// Adds a field, or gives the one that is there already. It posts the cause and gives null if the name or the type
  /// is unfit.
  SoField* declareField(const SbName& name, SoType fieldType);

  /// Where `filename` leads, so that a program can show the source before it is trusted.
  std::string getPath() const;

  /// Lets this node run, with the source that it has or that the program assigns. Source that a connection brings later
  /// is not trusted, nor is a copy of the node or a saved scene.
  void setTrusted(bool isTrusted);
  /// Like setTrusted(), for every node in the process. INVENTOR_CUDA_TRUST=1 in the environment makes it start as true.
  static void setAllTrusted(bool areTrusted);
  static bool areAllTrusted();
  bool isTrusted() const;

  /// Copies the other kernel's declared fields too. SoFieldContainer's version needs the same fields in both nodes.
  void copyFieldValues(const SoCudaKernel* from, SbBool copyConnections = FALSE) {
    copyContents(from, copyConnections);
  }
  void copyContents(const SoFieldContainer* from, SbBool copyConnections) override;
  void notify(SoNotList* list) override;

 protected:
  ~SoCudaKernel() override;
  void compute(Evaluation& run) const override;
  bool readsOutsideData() const override { return filename.getValue() != ""; }
  SbBool readInstance(SoInput* in, unsigned short flags) override;

 private:
  struct Parts;

  void retry();

  std::unique_ptr<Parts> parts_;
};
