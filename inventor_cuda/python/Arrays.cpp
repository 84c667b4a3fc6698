#include <inventor_cuda/SoCpuBufferObject.h>
#include <inventor_cuda/SoCudaBufferObject.h>
#include <inventor_cuda/SoCudaExtract.h>
#include <inventor_cuda/SoCudaMeshShape.h>
#include <inventor_cuda/SoCudaThreshold.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/Ref.h>
#include <inventor_cuda/toolkit/scene/ObjectGraph.h>

#include <algorithm>
#include <array>
#include <climits>
#include <map>

#include "inventor_cuda/python/Binding.h"
#include "inventor_cuda/python/LazyArray.h"
#include "inventor_cuda/python/Lease.h"

namespace inventor_cuda::python {
namespace {

/// In the order of ElementType.
constexpr std::array<DLDataType, elementTypeCount> dataTypes{{{kDLUInt, 8, 1},
                                                              {kDLInt, 8, 1},
                                                              {kDLUInt, 16, 1},
                                                              {kDLInt, 16, 1},
                                                              {kDLUInt, 32, 1},
                                                              {kDLInt, 32, 1},
                                                              {kDLFloat, 32, 1},
                                                              {kDLFloat, 64, 1},
                                                              {kDLComplex, 64, 1},
                                                              {kDLComplex, 128, 1}}};

void check(SoCuda::SoCudaError result) {
  if (result != SoCuda::SO_CUDA_SUCCESS) throw ReportedFailure();
}

ElementType elementTypeOf(const DLDataType& type) {
  const auto* found = std::ranges::find_if(dataTypes, [&](const DLDataType& known) {
    return known.code == type.code && known.bits == type.bits && known.lanes == type.lanes;
  });
  if (found == dataTypes.end()) throw WrongType("no node takes this type");
  return static_cast<ElementType>(found - dataTypes.begin());
}

void requireDense(const DLTensor& tensor) {
  if (!tensor.strides || std::count(tensor.shape, tensor.shape + tensor.ndim, 0) > 0) return;
  std::int64_t stride = 1;
  for (int axis = tensor.ndim - 1; axis >= 0; stride *= tensor.shape[axis--]) {
    if (tensor.shape[axis] > 1 && tensor.strides[axis] != stride) {
      PyErr_SetString(PyExc_BufferError, "its elements are not contiguous in C order");
      throw PythonFailure();
    }
  }
}

Layout layoutOf(const DLTensor& tensor, bool hasComponents) {
  const int axes = tensor.ndim - (hasComponents ? 1 : 0);
  if (axes < 0 || axes > 3) {
    throw UsageError(
        "it has " + std::to_string(tensor.ndim) +
        " axes, and an array has at most three and a last one of 1 to 4 components; name them, as in axes=\"CZYX\"");
  }
  const std::int64_t components = hasComponents ? tensor.shape[axes] : 1;
  if (components < 1 || components > maxComponents)
    throw UsageError("its last axis has " + std::to_string(components) + " items, and a sample has 1 to 4 components");
  Layout layout{elementTypeOf(tensor.dtype), {1, 1, 1}, static_cast<int>(components)};
  std::reverse_copy(tensor.shape, tensor.shape + axes, layout.dimensions.begin());
  if (std::ranges::max(layout.dimensions) > INT_MAX) throw UsageError("an axis has 2^31 - 1 items at most");
  requireDense(tensor);
  return layout;
}

/// The context for a GPU. Null if the default context is on that GPU.
SoCudaContext* contextOn(std::int64_t cudaIndex) {
  if (SoCuda::getDefaultDevice().cudaIndex == cudaIndex) return nullptr;
  // They are never freed, like the default one.
  static std::map<std::int64_t, SoCudaContext*> others;
  SoCudaContext*& context = others[cudaIndex];
  if (context) return context;
  auto* device = new SoCudaDevice;
  device->type = SoCudaDevice::CUDA;
  device->index = static_cast<int>(cudaIndex);
  context = new SoCudaContext(device);
  context->ref();
  return context;
}

std::int64_t streamOf(const SoCudaContext* context) {
  const CUstream_st* const handle = context ? context->getStream().getHandle() : nullptr;
  if (!handle) throw ReportedFailure();
  return reinterpret_cast<std::intptr_t>(handle);
}

/// The stream on which an array on this GPU will be read.
std::int64_t streamOn(std::int64_t cudaIndex) {
  const SoCudaContext* const context = contextOn(cudaIndex);
  return streamOf(context ? context : SoCudaContext::getDefault());
}

template <class Buffer>
Ref<Buffer> makeBuffer(const std::shared_ptr<Lease>& lease) {
  auto* buffer = new LeasedBuffer<Buffer>;
  buffer->lease = lease;
  return Ref<Buffer>(buffer);
}

Object wrap(PyObject* capsule, PyObject* source, bool hasComponents) {
  const auto lease = std::make_shared<Lease>(capsule, source);
  const DLTensor& tensor = lease->tensor();
  const Layout layout = layoutOf(tensor, hasComponents);
  const std::shared_ptr<void> memory(lease, static_cast<char*>(tensor.data) + tensor.byte_offset);
  const auto describe = [&](SoBufferObject& buffer) {
    buffer.type = static_cast<int>(layout.type);
    buffer.components = layout.components;
    const auto [width, height, depth] = layout.dimensions;
    buffer.dimensions.setValue(static_cast<int>(width), static_cast<int>(height), static_cast<int>(depth));
  };
  if (tensor.device.device_type == kDLCPU || tensor.device.device_type == kDLCUDAHost) {
    const Ref<SoCpuBufferObject> buffer = makeBuffer<SoCpuBufferObject>(lease);
    describe(*buffer);
    check(buffer->setBuffer(memory, layout.byteCount()));
    return toPython(buffer.get());
  }
  const Ref<SoCudaBufferObject> buffer = makeBuffer<SoCudaBufferObject>(lease);
  if (SoCudaContext* context = contextOn(tensor.device.device_id)) buffer->context = context;
  describe(*buffer);
  check(buffer->wrap(memory, layout.byteCount()));
  // Evaluate now, which ties the buffer to this GPU even if the default device changes.
  if (!buffer->getOutput()) throw ReportedFailure();
  return toPython(buffer.get());
}

/// `size` is along x, y and z.
Object wrapLazily(PyObject* source, std::int64_t type, const std::vector<std::int64_t>& size, std::int64_t components) {
  const Ref node(new SoCudaLazyArray);
  node->show(source,
             {static_cast<ElementType>(type), {size.at(0), size.at(1), size.at(2)}, static_cast<int>(components)});
  return toPython(node.get());
}

/// The source that wrap() was given, and the stream that reads it (0 on the CPU). None for other nodes.
Object sourceOf(Handle object) {
  const std::shared_ptr<Lease> lease = leaseOf(*object);
  if (!lease) return shared(Py_None);
  const auto* buffer = dynamic_cast<const SoCudaBufferObject*>(object);
  return owned(PyTuple_Pack(2, lease->source(), toPython(buffer ? streamOf(buffer->getContext()) : 0).get()));
}

bool hasArray(Handle object) { return dynamic_cast<SoCudaNode*>(object) != nullptr; }

SoCudaNode& arrayNode(Handle object) {
  return as<SoCudaNode>(*object, "has no array; in the scene of a data file, find(\"data\") has it");
}

/// Evaluates the node, and throws if it fails.
SoCudaNode& evaluated(Handle object) {
  SoCudaNode& node = arrayNode(object);
  requireSuccess(node);
  return node;
}

template <class Value>
Value valueOf(const std::optional<Value>& result) {
  if (!result) throw ReportedFailure();
  return *result;
}

/// Returns the node once its layout is known. This computes only if the layout requires it.
SoCudaNode& described(Handle object) {
  SoCudaNode& node = arrayNode(object);
  if (!node.getLayout()) requireSuccess(node);
  return node;
}

/// The type, NumPy's shape, the components, and the CUDA device or -1.
std::tuple<std::int64_t, std::vector<std::int64_t>, std::int64_t, std::int64_t> layout(Handle object) {
  SoCudaNode& node = described(object);
  const Layout found = valueOf(node.getLayout());
  return {static_cast<int>(found.type), found.numpyShape(), found.components, valueOf(node.getDevice()).cudaIndex};
}

std::vector<double> toWorld(Handle object) {
  std::vector<double> numbers;
  const Layout found = valueOf(described(object).getLayout());
  for (const auto& row : found.matrix) numbers.insert(numbers.end(), row.begin(), row.end());
  return numbers;
}

/// The meaning, the units of the axes, the space and the names.
std::tuple<std::string, std::vector<std::string>, std::string, std::vector<std::string>> description(Handle object) {
  const Description said = valueOf(described(object).getLayout()).description;
  const auto [x, y, z] = said.world.axisUnits;
  return {nameOf(said.meaning), {nameOf(x), nameOf(y), nameOf(z)}, said.world.space, said.names};
}

std::tuple<double, double, double, double, double, double, std::int64_t, std::int64_t> statistics(Handle object) {
  const std::optional<Statistics> found = described(object).getStatistics();
  if (!found) evaluated(object);
  const Statistics all = valueOf(found);
  return {all.min, all.max, all.sum, all.mean, all.stddev, all.integral, all.count, all.nanCount};
}

double foundLevel(Handle object) {
  auto* const threshold = dynamic_cast<SoCudaThreshold*>(&described(object));
  if (!threshold) throw WrongType("only an SoCudaThreshold finds a level");
  const std::optional<double> level = threshold->getLevel();
  if (!level) evaluated(object);
  return valueOf(level);
}

void copyToHost(Handle object, std::int64_t address, std::int64_t bytes) {
  if (described(object).copyToHost(pointerAt<void>(address), bytes)) return;
  evaluated(object);
  throw ReportedFailure();
}

/// Each of the mesh's arrays as its type, its components and its bytes, or None.
Object mesh(Handle object) {
  auto& shape = as<SoCudaMeshShape>(*object, "has no mesh");
  requireSuccess(shape);
  Object arrays;
  const auto copyOf = [](const std::optional<ConstArrayView>& array) {
    if (!array) return shared(Py_None);
    const Layout& said = array->layout;
    const Object bytes = owned(PyByteArray_FromStringAndSize(static_cast<const char*>(array->data),
                                                             static_cast<Py_ssize_t>(said.byteCount())));
    return owned(Py_BuildValue("iiO", static_cast<int>(said.type), said.components, bytes.get()));
  };
  const bool isDone = shape.visitMesh([&](const MeshArrays& all) {
    arrays = owned(PyTuple_Pack(6, copyOf(all.vertices).get(), copyOf(all.indices).get(), copyOf(all.normals).get(),
                                copyOf(all.colors).get(), copyOf(all.texCoords).get(), copyOf(all.labels).get()));
  });
  if (PyErr_Occurred()) throw PythonFailure();
  if (!isDone) throw ReportedFailure();
  return arrays;
}

void makeWait(CUstream_st* consumer, SoCudaNode& producer) {
  SoCudaEvent written;
  check(written.record(valueOf(producer.getStream())));
  check(SoCudaStream(contextOn(valueOf(producer.getDevice()).cudaIndex), consumer).wait(written));
}

/// Equal nodes share their memory through the cache. A copy that its reader may write to must equal no other node.
struct OwnCopy final : SoCudaExtract {
  explicit OwnCopy(SoCudaNode& original) {
    input = &original;
    invalidate();
  }
};

Object copyOnDevice(Handle object) { return toPython(Ref(new OwnCopy(arrayNode(object))).get()); }

struct Export {
  std::shared_ptr<const ConstArrayView> array;
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> strides;
  DLManagedTensor managed{};
};

/// `stream` is the consumer's, as DLPack numbers them: 1 and 2 are CUDA's default ones, and -1 needs no ordering.
Object toCapsule(Handle object, std::int64_t stream) {
  SoCudaNode& node = evaluated(object);
  const int cudaIndex = valueOf(node.getDevice()).cudaIndex;
  auto given = std::make_unique<Export>(node.holdOutput());
  if (!given->array) throw ReportedFailure();
  if (cudaIndex >= 0 && stream != -1) makeWait(pointerAt<CUstream_st>(stream), node);

  const Layout& layout = given->array->layout;
  given->shape = layout.numpyShape();
  given->strides.assign(given->shape.size(), 1);
  for (std::size_t axis = given->shape.size() - 1; axis > 0; --axis)
    given->strides[axis - 1] = given->strides[axis] * given->shape[axis];
  given->managed = {{const_cast<void*>(given->array->data),
                     {cudaIndex < 0 ? kDLCPU : kDLCUDA, std::max(cudaIndex, 0)},
                     static_cast<int>(given->shape.size()),
                     dataTypes.at(static_cast<int>(layout.type)),
                     given->shape.data(),
                     given->strides.data(),
                     0},
                    given.get(),
                    [](DLManagedTensor* self) { delete static_cast<Export*>(self->manager_ctx); }};
  Object capsule = owned(PyCapsule_New(&given->managed, "dltensor", [](PyObject* self) {
    // A consumer that takes over the tensor renames the capsule.
    if (PyCapsule_IsValid(self, "dltensor") == 0) return;
    auto* managed = static_cast<DLManagedTensor*>(PyCapsule_GetPointer(self, "dltensor"));
    managed->deleter(managed);
  }));
  [[maybe_unused]] const Export* const handedOver = given.release();
  return capsule;
}

}  // namespace

Functions arrayFunctions() {
  return {bound<streamOn>("stream_on"),
          bound<wrap>("wrap"),
          bound<sourceOf>("source_of"),
          bound<hasArray>("has_array"),
          bound<layout>("layout"),
          bound<toWorld>("to_world"),
          bound<description>("description"),
          bound<statistics>("statistics"),
          bound<foundLevel>("found_level"),
          bound<copyToHost>("copy_to_host"),
          bound<copyOnDevice>("copy_on_device"),
          bound<toCapsule>("to_capsule"),
          bound<wrapLazily>("wrap_lazily"),
          bound<mesh>("mesh")};
}

}  // namespace inventor_cuda::python
