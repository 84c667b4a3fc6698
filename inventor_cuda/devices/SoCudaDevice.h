#pragma once

#include <Inventor/fields/SoSFBool.h>
#include <Inventor/fields/SoSFEnum.h>
#include <Inventor/fields/SoSFInt32.h>
#include <inventor_cuda/SceneFileIo.h>

/// Chooses the processor of an SoCudaContext.
class INVENTOR_CUDA_API SoCudaDevice : public inventor_cuda::SceneFileIo<SoNode> {
  SO_NODE_HEADER(SoCudaDevice);

 public:
  /// AUTO without an index is the program's default: unless that was set, a GPU if there is one, else the CPU.
  enum Type { AUTO, CUDA, CPU };

  static void initClass();
  SoCudaDevice();

  SoSFEnum type;

  /// A CUDA device. -1 picks the GPU that drives the OpenGL context, else the first usable one.
  SoSFInt32 index;

  /// If FALSE, OpenGL plays no part in the choice, and results reach it through host memory.
  SoSFBool useGL;

  SbBool affectsState() const override { return FALSE; }

 protected:
  ~SoCudaDevice() override = default;
};
