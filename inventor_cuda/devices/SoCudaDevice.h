#pragma once

#include <Inventor/SbVec3i32.h>
#include <Inventor/fields/SoSFBool.h>
#include <Inventor/fields/SoSFEnum.h>
#include <Inventor/fields/SoSFInt32.h>
#include <inventor_cuda/DeviceProperties.h>
#include <inventor_cuda/SceneFileIo.h>

/// Chooses the processor of an SoCudaContext.
class INVENTOR_CUDA_API SoCudaDevice : public inventor_cuda::SceneFileIo<SoNode> {
  SO_NODE_HEADER(SoCudaDevice);

 public:
  /// AUTO without an index is the program's default device. Unless the program has set one, that is a GPU if there is
  /// any, and otherwise the CPU.
  enum Type { AUTO, CUDA, CPU };

  static void initClass();
  SoCudaDevice();

  SoSFEnum type;
  SoSFInt32 index;
  SoSFBool useGL;

  /// The number of CUDA devices.
  static unsigned getDevicesCount();
  /// These return a node that the library owns, or null. An index of -1 means the same as in the field `index`.
  static SoCudaDevice* getDevice(int cudaIndex);
  static SoCudaDevice* findFirstAvailableDevice();
  /// The device that drives the current OpenGL context.
  static SoCudaDevice* findGLDevice();

  /// These getters describe the device that the fields choose now. If there is no such device, they post the cause.
  inventor_cuda::DeviceProperties getProperties() const;
  /// The value of any cudaDeviceAttr.
  int getAttribute(int attribute) const;
  std::size_t getAvailableMemory() const;

  SbString getDeviceName() const { return getProperties().name.c_str(); }
  SbString getDriverVersion() const { return getProperties().driverVersion.c_str(); }
  std::size_t getTotalMemory() const { return getProperties().totalMemory; }
  unsigned getLogicalUnits() const { return getProperties().processors; }
  /// The compute capability, as in 8.6.
  float getComputingVersion() const;
  int getCudaDeviceId() const { return getProperties().cudaIndex; }
  SbVec3i32 getMaxGridSize() const;
  SbVec3i32 getMaxBlockSize() const;
  unsigned getMaxThreads() const { return getProperties().maxThreadsPerBlock; }
  std::size_t getMaxSharedMemoryPerBlock() const { return getProperties().sharedMemoryPerBlock; }
  std::size_t getMemPitch() const { return getProperties().maxPitch; }

  SbBool affectsState() const override { return FALSE; }

 protected:
  ~SoCudaDevice() override = default;
};
