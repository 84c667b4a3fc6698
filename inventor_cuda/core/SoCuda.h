#pragma once

#include <Inventor/SbString.h>
#include <Inventor/SoType.h>
#include <inventor_cuda/ArrayView.h>
#include <inventor_cuda/Counters.h>
#include <inventor_cuda/DeviceProperties.h>
#include <inventor_cuda/Error.h>
#include <inventor_cuda/FileFormat.h>
#include <inventor_cuda/SoCudaDevice.h>

#include <string>
#include <string_view>
#include <vector>

class SoCudaHandle;
class SoCudaNode;
class SoNode;
class SoSeparator;

/// The module as a whole. Calls that can fail post the cause through SoDebugError.
class INVENTOR_CUDA_API SoCuda {
 public:
  SoCuda() = delete;

  enum SoCudaError {
    SO_CUDA_SUCCESS,
    SO_CUDA_MODULE_LOAD_ERROR,
    SO_CUDA_MODULE_FUNCTION_ERROR,
    SO_CUDA_INVALID_PARAMETER,
    SO_CUDA_INVALID_CONTEXT,
    SO_CUDA_NOT_INITIALIZED,
    SO_CUDA_FINISHED,
    SO_CUDA_OUT_OF_MEMORY,
    /// A kernel that was launched earlier has faulted. CUDA then refuses all work until the process ends.
    SO_CUDA_LAUNCH_FAILED,
    SO_CUDA_LOCKED,
    SO_CUDA_WRONG_THREAD,
    SO_CUDA_NO_DEVICE,
    SO_CUDA_DEVICE_ERROR,
  };

  /// Initialises Coin if need be, registers all classes, and makes this the scene's thread. It opens no device, and
  /// may be called again.
  static void init();
  /// Also chooses the default device by --device auto|cpu|cuda|INDEX and --map-host-memory, and removes these options.
  static SoCudaError init(int& argc, char** argv);
  /// Waits for the default context and forgets all modules. Until the next init(), only calls that release something
  /// succeed: unbind, unmap, unlock, clearInstance and freeHandle. Scenes still draw.
  static void finish();
  static bool isInitialized();
  static const char* getVersion();

  struct ClassInfo {
    SoType type;
    const char* summary;
  };
  /// The library's classes, which this call registers if need be, and the classes from addClass().
  static std::vector<ClassInfo> getClasses();

  /// Registers a class of your own, and lists it where ours are listed: in `ivcuda nodes`, the viewer and Python.
  template <class Class>
  static void addClass(const char* summary) {
    Class::initClass();
    addClass({Class::getClassTypeId(), summary});
  }
  /// Adds a file format, which SoCudaFile can then read and arrays can be saved in.
  static bool addFormat(inventor_cuda::FileFormat format);
  /// Loads a library and calls its initInventorCudaPlugin(), once. A plug-in is native code that runs with your rights.
  static bool loadPlugin(const std::string& filename);

  /// Whether there is a CUDA device.
  static bool isAvailable();
  /// Why there is no CUDA device, or an empty string if there is one.
  static std::string getUnavailableReason();
  /// The CUDA devices by their index, then the CPU.
  static std::vector<inventor_cuda::DeviceProperties> getDevices();

  /// Chooses the device of nodes that have not yet run and name no context. The arguments are as the fields of
  /// SoCudaDevice and SoCudaContext. Without this call, the environment variable INVENTOR_CUDA_DEVICE chooses.
  static SoCudaError setDefaultDevice(SoCudaDevice::Type type, int index = -1, bool useGL = true,
                                      bool mapHostMemory = false);
  /// Opens the device if need be.
  static inventor_cuda::DeviceProperties getDefaultDevice();

  /// The CUDA device that this thread's own CUDA calls go to, or -1 if there is none. Only setThreadDevice() changes
  /// it, and a context from its bind() to its unbind().
  static int getThreadDevice();
  static SoCudaError setThreadDevice(int index);

  struct Interop {
    std::string renderer;
    bool works = false;
    std::string problem;  ///< With the remedy, if there is one.
  };
  /// Tries to share a buffer between the current OpenGL context and the device that would be chosen for it.
  static Interop checkInterop();

  /// Loads a cubin, a fatbin or PTX, on the device of the current context. It replaces a module of the same name, whose
  /// handles keep the old code.
  static SoCudaError loadBinaryModule(const SbString& filename, const SbString& moduleName);
  static SoCudaError loadBinaryModule(const void* data, std::size_t size, const SbString& moduleName);
  /// A new handle for SoCudaApi, or null. A C++ kernel is found by its plain name too, unless that is overloaded.
  static SoCudaHandle* findFunction(const SbString& moduleName, const SbString& functionName);

  static const char* getErrorString(SoCudaError error);
  /// Returns the last failure of a call in this thread, and clears it. getLastErrorMessage() keeps its text.
  static SoCudaError getLastError();
  static std::string getLastErrorMessage();
  /// Waits for the current context, and reports a failure of its work under the name `where`.
  static SoCudaError checkError(const char* where);

  /// Turns other threads' writes into notifications, and posts their errors. This also happens whenever Coin's realTime
  /// ticks, and when a compute node is asked for a result.
  static void deliverChanges();

  /// The most bytes that arrays, work areas and textures take on each device, unless a context has a `memoryLimit`.
  /// With 0, as at the start, it is 80% of what is free. What does not fit is computed in tiles.
  static void setMemoryLimit(std::size_t bytes);
  /// The current budget of the default device, in bytes.
  static std::size_t getBudget();
  /// A program that edits nothing can pass false. Each result is then freed as soon as the next node has read it.
  static void setKeepsIntermediates(bool keeps);

  static inventor_cuda::Counters getCounters();

  /// Writes an array in host memory, in the format of the name's extension.
  /// A failure leaves an old file whole.
  static bool writeArray(const std::string& filename, const inventor_cuda::ConstArrayView& array);
  /// Like writeArray(), for a file whose bytes are complete in memory. The name may have any extension.
  static bool writeBytes(const std::string& filename, std::string_view bytes);
  struct Output {
    std::string filename;
    bool isMesh = false;
    bool isBytes = false;  ///< For writeBytes().
  };
  /// Whether these files can be written, as far as that is known before computing. It refuses a name that has no
  /// format, comes twice, is read-only or has no folder, and any file that the scene reads. Without a scene, an
  /// output may yet turn out to be a mesh.
  static bool checkOutputs(const std::vector<Output>& outputs, SoNode* scene = nullptr);

  /// As SoDB::readAll(), but it refuses the files that would crash or hang Coin, such as one that includes itself. It
  /// then posts the cause and returns null. The root has no reference yet.
  static SoSeparator* readScene(const std::string& filename);
  /// Writes a scene as text, gzipped if the name ends in .gz or .ivz. A failure leaves an old file whole. It may
  /// replace the file that the scene came from, but no file that the scene reads.
  static bool writeScene(const std::string& filename, SoNode& root);

  /// A scene that suits an array, as ivcuda makes one for a data file, with a `camera` and a colour map named `colors`.
  /// `ways` chooses among "volume", "surface", "slice", "projection" and "mesh", and the shapes get those names.
  /// It gives null if the array fails. The root has no reference yet.
  static SoSeparator* makeScene(SoCudaNode& array, const std::vector<std::string>& ways = {}, bool hasLegend = true);

  /// While one of these lives, SoCudaStatistics engines compute nothing. Some stock nodes read their fields
  /// as a file loads: hold one from before loading until your own changes to the scene are made.
  class INVENTOR_CUDA_API EngineHold {
   public:
    EngineHold();
    EngineHold(const EngineHold&) = delete;
    EngineHold& operator=(const EngineHold&) = delete;
    ~EngineHold();
  };

  /// For progressive drawing. While one of these lives, a shape whose large input has yet to be computed uses a coarse
  /// approximation of it, where that is quicker. Any later action on the shape gets the full result.
  class INVENTOR_CUDA_API Preview {
   public:
    Preview();
    Preview(const Preview&) = delete;
    Preview& operator=(const Preview&) = delete;
    ~Preview();

    /// Whether a shape has used a preview, so that the picture should be drawn again.
    bool wasUsed();

   private:
    bool wasUsed_ = false;
  };

  /// For a window. While one of these lives, a shape that is drawn from bricks does not wait for missing bricks. It
  /// draws coarser ones, and reads the missing ones in the background.
  class INVENTOR_CUDA_API Streaming {
   public:
    Streaming();
    Streaming(const Streaming&) = delete;
    Streaming& operator=(const Streaming&) = delete;
    ~Streaming();

    /// Whether a picture has lacked bricks, so that drawing it again will sharpen it.
    static bool isUnfinished();
    /// Whether a picture has shown filters that ran on a coarse level.
    static bool showsPreview();
    /// Whether a picture has had a coarser level than its view needs, since no finer one fits the budget.
    static bool lacksRoom();
  };

 private:
  static void addClass(const ClassInfo& info);
};

/// A plug-in defines this, and adds its classes and formats in it. It may throw a std::exception.
extern "C" INVENTOR_CUDA_API void initInventorCudaPlugin();
