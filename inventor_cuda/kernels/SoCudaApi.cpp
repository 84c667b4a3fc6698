#include <fmt/format.h>
#include <inventor_cuda/SoCudaApi.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <map>
#include <set>

#include "interop/Text.h"
#include "inventor_cuda/buffers/BufferUses.h"
#include "inventor_cuda/core/ApiCall.h"
#include "inventor_cuda/core/Memo.h"
#include "inventor_cuda/devices/DeviceFields.h"
#include "inventor_cuda/devices/Streams.h"
#include "inventor_cuda/kernels/HostKernel.h"
#include "inventor_cuda/kernels/Modules.h"

using namespace inventor_cuda;

class SoCudaHandle {
 public:
  struct Argument {
    std::size_t bytes;
    std::vector<std::max_align_t> value;  ///< For a buffer, its address at the last launch.
    std::shared_ptr<BufferContents> buffer;
    Access access = Access::READ;
  };

  SoCudaHandle(const std::string& moduleName, const std::string& functionName) : function(moduleName, functionName) {}

  Argument& append(const void* value, std::size_t bytes) {
    Argument argument{bytes, std::vector<std::max_align_t>(bytes / sizeof(std::max_align_t) + 1)};
    std::memcpy(argument.value.data(), value, bytes);
    addresses.push_back(argument.value.data());
    return arguments.emplace_back(std::move(argument));
  }

  Function function;
  std::vector<Argument> arguments;
  std::vector<void*> addresses;
  LaunchShape shape;
};

namespace {

std::string toText(const std::array<int, 3>& size) { return fmt::format("{} x {} x {}", size[0], size[1], size[2]); }

void requireWithin(const char* what, const std::array<int, 3>& size, int least, const std::array<int, 3>& most) {
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] < least || size[axis] > most[axis]) {
      throw Error(fmt::format("a {} of {} is out of range: its sides run from {} to {}", what, toText(size), least,
                              toText(most)));
    }
  }
}

void checkShape(const LaunchShape& shape, const DeviceProperties& device) {
  requireWithin("grid", shape.grid, 0, device.maxGridSize);
  requireWithin("block", shape.block, 1, device.maxBlockSize);
  if (shape.block[0] * shape.block[1] * shape.block[2] > device.maxThreadsPerBlock) {
    throw Error(fmt::format("a block of {} has more than {} threads", toText(shape.block), device.maxThreadsPerBlock));
  }
}

void checkArguments(const SoCudaHandle& handle, const Kernel& kernel) {
  const std::vector<std::size_t>& wanted = kernel.parameterBytes();
  if (handle.arguments.size() != wanted.size()) {
    throw Error(fmt::format("it takes {} arguments, and {} are set", wanted.size(), handle.arguments.size()));
  }
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    if (handle.arguments[index].bytes != wanted[index]) {
      throw Error(fmt::format("argument {} has {} bytes, and the parameter has {}", index + 1,
                              handle.arguments[index].bytes, wanted[index]));
    }
  }
}

void checkBuffer(const BufferContents& buffer, const Context& context, std::size_t number) {
  using enum BufferContents::Kind;
  if (buffer.kind == DEVICE && buffer.context.get() != &context) {
    throw Error(fmt::format("argument {} is a buffer of another context; bind that, or map the buffer into one of this",
                            number),
                ErrorCode::INVALID_CONTEXT);
  }
  if (buffer.kind == HOST && !buffer.store.memory->linear()->isAddressableIn(context)) {
    throw Error(fmt::format("argument {} is host memory, which a kernel reaches only if it is `pinned` in this "
                            "context, and that has `mapHostMemory`",
                            number),
                ErrorCode::INVALID_CONTEXT);
  }
}

void launchWithBuffers(SoCudaHandle& handle, Kernel& kernel, Stream stream) {
  std::vector<std::shared_ptr<BufferContents>> buffers;
  for (const SoCudaHandle::Argument& argument : handle.arguments) {
    if (argument.buffer) buffers.push_back(argument.buffer);
  }
  BufferUses uses(std::move(buffers), BufferUses::WORK);
  // Each buffer gets one window, however often it is passed: two windows could be two separate copies.
  std::map<const BufferContents*, Window> windows;
  for (std::size_t index = 0; index < handle.arguments.size(); ++index) {
    SoCudaHandle::Argument& argument = handle.arguments[index];
    if (!argument.buffer) continue;
    checkBuffer(*argument.buffer, stream.context(), index + 1);
    const auto [entry, isNew] = windows.try_emplace(argument.buffer.get());
    if (isNew) {
      const bool isWritten = std::ranges::any_of(handle.arguments, [&](const SoCudaHandle::Argument& other) {
        return other.buffer == argument.buffer && other.access != Access::READ;
      });
      const Store& store = argument.buffer->store;
      entry->second = store.memory->open(stream, 0, store.bytes, isWritten ? Access::READ_WRITE : Access::READ);
    }
    const void* const address = entry->second.data();
    std::memcpy(argument.value.data(), static_cast<const void*>(&address), sizeof(address));
  }
  if (std::ranges::min(handle.shape.grid) == 0) return;
  kernel.launch(stream, handle.shape, handle.addresses.data());
  for (const SoCudaHandle::Argument& argument : handle.arguments) {
    if (argument.buffer && argument.access != Access::READ) uses.wrote(*argument.buffer);
  }
  for (auto& [buffer, window] : windows) window.close();
}

void requireUsable(Context& context) {
  const std::shared_ptr<Context> bound = boundContext();
  if (bound && bound.get() != &context) {
    throw Error("the stream belongs to another context than the one that is bound", ErrorCode::INVALID_CONTEXT);
  }
  if (!bound && context.binding().isHeldElsewhere()) {
    throw Error("another thread has the context bound; bind() waits for it", ErrorCode::INVALID_CONTEXT);
  }
}

constinit std::mutex handlesMutex;

std::set<const SoCudaHandle*>& liveHandles() {
  static auto* const all = new std::set<const SoCudaHandle*>;
  return *all;
}

void launchIn(SoCudaHandle& handle, const SoCudaStream& given) {
  const Stream stream = Streams::resolved(given);
  // An application's node, like ours, runs in its own context whichever contexts are bound.
  if (!Memo::isComputing()) requireUsable(stream.context());
  Kernel& kernel = handle.function.on(stream.device());
  checkArguments(handle, kernel);
  checkShape(handle.shape, stream.device());
  launchWithBuffers(handle, kernel, stream);
}

SoCuda::SoCudaError appendBuffer(SoCudaHandle* handle, const SoBufferObject* buffer, Access access) {
  return apiCall("SoCudaApi::setParameter", [&] {
    const std::shared_ptr<BufferContents>& contents = BufferContents::of(required(buffer, "the buffer"));
    const void* const none = nullptr;
    SoCudaHandle::Argument& argument =
        required(handle, "the handle").append(static_cast<const void*>(&none), sizeof(none));
    argument.buffer = contents;
    argument.access = access;
  });
}

}  // namespace

SoCudaHandle* SoCuda::findFunction(const SbString& moduleName, const SbString& functionName) {
  return apiQuery("SoCuda::findFunction", [&] {
    auto handle = std::make_unique<SoCudaHandle>(moduleName.getString(), functionName.getString());
    const std::scoped_lock lock(handlesMutex);
    liveHandles().insert(handle.get());
    return handle.release();
  });
}

SoCuda::SoCudaError SoCudaApi::freeHandle(SoCudaHandle* handle) {
  return releasingCall("SoCudaApi::freeHandle", [&] {
    if (const std::scoped_lock lock(handlesMutex); handle && liveHandles().erase(handle) == 0)
      throw Error("the handle has been freed already");
    delete handle;
  });
}

SoCuda::SoCudaError SoCudaApi::resetParameters(SoCudaHandle* handle) {
  return apiCall("SoCudaApi::resetParameters", [&] {
    required(handle, "the handle").arguments.clear();
    handle->addresses.clear();
  });
}

SoCuda::SoCudaError SoCudaApi::setParameter(SoCudaHandle* handle, SoBufferObject* buffer) {
  return appendBuffer(handle, buffer, Access::READ_WRITE);
}

SoCuda::SoCudaError SoCudaApi::setParameter(SoCudaHandle* handle, const SoBufferObject* buffer) {
  return appendBuffer(handle, buffer, Access::READ);
}

SoCuda::SoCudaError SoCudaApi::setParameterBytes(SoCudaHandle* handle, const void* value, std::size_t bytes) {
  return apiCall("SoCudaApi::setParameter", [&] {
    required(handle, "the handle").append(&required(static_cast<const std::byte*>(value), "the value"), bytes);
  });
}

SoCuda::SoCudaError SoCudaApi::setBlockShape(SoCudaHandle* handle, int x, int y, int z) {
  return apiCall("SoCudaApi::setBlockShape", [&] {
    // The device is not known yet, and launch() checks against its own limits.
    checkShape({.block = {x, y, z}}, DeviceProperties{});
    required(handle, "the handle").shape.block = {x, y, z};
  });
}

SoCuda::SoCudaError SoCudaApi::setSharedMemorySize(SoCudaHandle* handle, std::size_t bytes) {
  return apiCall("SoCudaApi::setSharedMemorySize", [&] { required(handle, "the handle").shape.sharedBytes = bytes; });
}

SoCuda::SoCudaError SoCudaApi::launch(SoCudaHandle* handle, int gridWidth, int gridHeight, int gridDepth,
                                      const SoCudaStream& stream) {
  return apiCall("SoCudaApi::launch", [&] {
    required(handle, "the handle").shape.grid = {gridWidth, gridHeight, gridDepth};
    try {
      launchIn(*handle, stream);
    } catch (const Error& error) {
      throw Error(fmt::format("\"{}\": {}", handle->function.name(), error.what()), error.code());
    }
  });
}

SoCuda::SoCudaError SoCudaApi::addHostBody(const SbString& moduleName, const SbString& functionName,
                                           std::vector<std::size_t> parameterBytes, HostBody body) {
  return apiCall("SoCudaApi::addHostFunction", [&] {
    addHostKernel(moduleName.getString(), functionName.getString(),
                  std::make_shared<HostKernel>(std::move(parameterBytes), std::move(body)));
  });
}
