#pragma once

#include <inventor_cuda/SoBufferObject.h>

#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

/// Launches the application's kernels. A handle from SoCuda::findFunction() holds a function, its arguments and its
/// block shape, which stay from launch to launch. Any thread may use a handle, but only one thread at a time.
class INVENTOR_CUDA_API SoCudaApi {
  /// A kernel never wants a pointer to a node, or a pointer to such a pointer.
  template <class Value>
  static constexpr bool isNode =
      std::is_pointer_v<Value> &&
      std::is_convertible_v<std::remove_pointer_t<std::remove_pointer_t<Value>>*, const SoBase*>;

 public:
  using SoCudaError = SoCuda::SoCudaError;
  SoCudaApi() = delete;

  static SoCudaError resetParameters(SoCudaHandle* handle);

  /// Appends a buffer, which the kernel gets as a pointer. A launch counts as a write to it, unless it is const here.
  static SoCudaError setParameter(SoCudaHandle* handle, SoBufferObject* buffer);
  static SoCudaError setParameter(SoCudaHandle* handle, const SoBufferObject* buffer);
  /// Appends a copy of a number, a pointer or a struct.
  template <class Value>
    requires(std::is_trivially_copyable_v<Value> && !isNode<Value>)
  static SoCudaError setParameter(SoCudaHandle* handle, Value value) {
    return setParameterBytes(handle, static_cast<const void*>(&value),
                             sizeof(value));  // NOLINT(bugprone-sizeof-expression): pointers are values too.
  }
  static SoCudaError setParameterBytes(SoCudaHandle* handle, const void* value, std::size_t bytes);

  /// Replaces all arguments.
  template <class... Values>
  static SoCudaError setParameters(SoCudaHandle* handle, Values... values) {
    SoCudaError error = resetParameters(handle);
    ((error = error != SoCuda::SO_CUDA_SUCCESS ? error : setParameter(handle, values)), ...);
    return error;
  }

  /// Until this is called, a block is one thread.
  static SoCudaError setBlockShape(SoCudaHandle* handle, int x, int y = 1, int z = 1);
  static SoCudaError setSharedMemorySize(SoCudaHandle* handle, std::size_t bytes);

  /// Queues the kernel in the bound context, or else the stream's, or else the default one. It first checks the count
  /// and the sizes of the arguments, the shape, and the buffers' contexts. A grid with no blocks does nothing.
  static SoCudaError launch(SoCudaHandle* handle, int gridWidth, int gridHeight = 1, int gridDepth = 1,
                            const SoCudaStream& stream = {});
  static SoCudaError freeHandle(SoCudaHandle* handle);

  /// What a host function knows of its place, under CUDA's names.
  struct Thread {
    struct Triple {
      unsigned x, y, z;
    };
    Triple gridDim, blockDim, blockIdx, threadIdx;
  };

  /// Gives a function of a module a body for the CPU, so that the same launches run there. It is called once for each
  /// thread, blocks in parallel, so it has neither shared memory nor barriers. It must not throw.
  template <class... Parameters>
  static SoCudaError addHostFunction(const SbString& moduleName, const SbString& functionName,
                                     void (*function)(const Thread&, Parameters...)) {
    static_assert((std::is_trivially_copyable_v<Parameters> && ...), "a kernel takes its parameters by value");
    const auto call = [function]<std::size_t... index>(const Thread& thread, [[maybe_unused]] void* const* arguments,
                                                       std::index_sequence<index...>) {
      function(thread, *static_cast<const Parameters*>(arguments[index])...);
    };
    // NOLINTNEXTLINE(bugprone-sizeof-expression)
    return addHostBody(moduleName, functionName, {sizeof(Parameters)...},
                       [call](const Thread& thread, void* const* arguments) {
                         call(thread, arguments, std::index_sequence_for<Parameters...>{});
                       });
  }

  using HostBody = std::function<void(const Thread&, void* const* arguments)>;

 private:
  static SoCudaError addHostBody(const SbString& moduleName, const SbString& functionName,
                                 std::vector<std::size_t> parameterBytes, HostBody body);
};
