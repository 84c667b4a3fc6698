#pragma once

#include <Inventor/SoType.h>
#include <inventor_cuda/ArrayView.h>
#include <inventor_cuda/Counters.h>
#include <inventor_cuda/DeviceProperties.h>
#include <inventor_cuda/SoCudaDevice.h>

#include <string>
#include <vector>

/// The module as a whole. Calls that can fail post the cause through SoDebugError.
class INVENTOR_CUDA_API SoCuda {
 public:
  SoCuda() = delete;

  /// Initialises Coin if need be, and registers all classes. It opens no device, and may be called again.
  static void init();
  static const char* getVersion();

  struct ClassInfo {
    SoType type;
    const char* summary;
  };

  /// Registers them if need be.
  static std::vector<ClassInfo> getClasses();

  /// Whether there is a CUDA device.
  static bool isAvailable();

  /// Why there is none, or an empty text.
  static std::string getUnavailableReason();

  /// The CUDA devices by their index, then the CPU.
  static std::vector<inventor_cuda::DeviceProperties> getDevices();

  /// Chooses the device of nodes that have not yet run and name no context. Returns false if it is not there.
  static bool setDefaultDevice(SoCudaDevice::Type type, int index = -1);

  /// Opens the device if need be.
  static inventor_cuda::DeviceProperties getDefaultDevice();

  static inventor_cuda::Counters getCounters();

  /// Writes an array in host memory as npy or PNG, by the name's extension. A failure leaves an old file whole.
  static bool writeArray(const std::string& filename, const inventor_cuda::ConstArrayView& array);

  /// While one of these lives, SoCudaStatistics engines compute nothing. Some stock nodes read their fields
  /// as a file loads: hold one from before loading until your own changes to the scene are made.
  class INVENTOR_CUDA_API EngineHold {
   public:
    EngineHold();
    EngineHold(const EngineHold&) = delete;
    EngineHold& operator=(const EngineHold&) = delete;
    ~EngineHold();
  };
};
