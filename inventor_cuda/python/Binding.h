#pragma once

#include <Inventor/fields/SoFieldContainer.h>
#include <Inventor/nodes/SoNode.h>
#include <Python.h>
#include <inventor_cuda/ErrorSource.h>
#include <inventor_cuda/toolkit/scene/ObjectGraph.h>

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

/// Makes plain functions callable from Python. pybind11 and nanobind cannot keep to the stable ABI of Python 3.9.
namespace inventor_cuda::python {

using namespace toolkit;

using Handle = SoFieldContainer*;
using Text = const std::string&;

/// Python's error indicator says why.
class PythonFailure : public std::exception {};

/// Becomes a TypeError. A UsageError becomes a ValueError, and anything else the package's Error.
class WrongType : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// `complaint` follows the object's name in the error.
template <class Wanted>
Wanted& as(SoFieldContainer& object, const char* complaint) {
  auto* wanted = dynamic_cast<Wanted*>(&object);
  if (!wanted) throw WrongType(labelOf(object) + ' ' + complaint);
  return *wanted;
}

struct Release {
  void operator()(PyObject* object) const { Py_DecRef(object); }
};
using Object = std::unique_ptr<PyObject, Release>;

/// Takes a new reference, or throws if it is null.
Object owned(PyObject* object);
Object shared(PyObject* object);

Object toPython(bool flag);
Object toPython(std::int64_t number);
Object toPython(double number);
Object toPython(const std::string& text);
/// A capsule that holds a reference to the object, or None for null.
Object toPython(SoFieldContainer* object);
inline Object toPython(Object object) { return object; }
template <class... Parts>
Object toPython(const std::tuple<Parts...>& parts);

template <class Item>
Object toPython(const std::vector<Item>& items) {
  Object list = owned(PyList_New(std::ssize(items)));
  for (Py_ssize_t index = 0; index < std::ssize(items); ++index)
    PyList_SetItem(list.get(), index, toPython(items[index]).release());
  return list;
}

template <class... Parts>
Object toPython(const std::tuple<Parts...>& parts) {
  const auto pack = [](const Parts&... part) { return PyTuple_Pack(sizeof...(Parts), toPython(part).get()...); };
  return owned(std::apply(pack, parts));
}

void take(PyObject* given, bool& flag);
void take(PyObject* given, std::int64_t& number);
void take(PyObject* given, double& number);
void take(PyObject* given, std::string& text);
void take(PyObject* given, SoFieldContainer*& object);
inline void take(PyObject* given, PyObject*& object) { object = given; }

template <class Item>
void take(PyObject* given, std::vector<Item>& items) {
  const Object list = owned(PySequence_List(given));
  items.resize(PyList_Size(list.get()));
  for (Py_ssize_t index = 0; index < std::ssize(items); ++index) take(PyList_GetItem(list.get(), index), items[index]);
}

/// Evaluates the object, and throws its error on every call. Coin's handlers get the error only once.
void requireSuccess(ErrorSource& object);

template <class Target>
Target* pointerAt(std::int64_t address) {
  return reinterpret_cast<Target*>(address);  // NOLINT(performance-no-int-to-ptr): Python has it as a number.
}

/// A capsule that owns a C++ object, and destroys it through outsideCoin().
template <class Held>
Object capsuleOf(std::unique_ptr<Held> held) {
  Object capsule = owned(PyCapsule_New(held.get(), typeid(Held).name(), [](PyObject* self) {
    outsideCoin([gone = static_cast<Held*>(PyCapsule_GetPointer(self, typeid(Held).name()))] { delete gone; });
  }));
  [[maybe_unused]] const Held* const handedOver = held.release();
  return capsule;
}

template <class Held>
Held& heldBy(PyObject* capsule) {
  void* const held = PyCapsule_GetPointer(capsule, typeid(Held).name());
  if (!held) throw PythonFailure();
  return *static_cast<Held*>(held);
}

/// The package's Error class, which the first call creates.
PyObject* errorType();
/// Turns exceptions into Python's.
PyObject* guarded(const std::function<Object()>& call);
/// Runs a call that uses Coin, one thread at a time. It intercepts Coin's messages, throws those that report a failure,
/// and returns the rest. Unless the call `usesPython`, a long call releases the GIL.
std::vector<std::string> inCoin(const std::function<void()>& call, bool usesPython);
/// Releases the GIL once the work turns out to be long, and stops the work when a signal handler raises.
void interruptibly(const std::function<void()>& work, bool isLong = false);
/// Call this before Python exits, which would kill a daemon thread inside our C++ code. Other threads then get a
/// SystemExit.
void stopOtherThreads();
/// Runs Python code in the middle of a node's work. The code may use nodes itself. Throws an Error if it raises.
void inPython(const std::function<void()>& call);
/// For destructors: runs the call at once or, if a thread is in Coin, when that thread leaves.
void outsideCoin(std::function<void()> call);
void warn(const std::vector<std::string>& messages);

template <class Result, class... Arguments>
Object callWith(Result (*function)(Arguments...), PyObject* given) {
  if (PyTuple_Size(given) != sizeof...(Arguments)) throw WrongType("the count of arguments is wrong");
  std::tuple<std::remove_cvref_t<Arguments>...> arguments;
  [[maybe_unused]] Py_ssize_t index = 0;
  std::apply([&](auto&... argument) { (take(PyTuple_GetItem(given, index++), argument), ...); }, arguments);
  constexpr bool usesPython = std::is_same_v<Result, Object> || (std::is_same_v<Arguments, PyObject*> || ...);
  if constexpr (std::is_void_v<Result>) {
    warn(inCoin([&] { std::apply(function, arguments); }, usesPython));
    return shared(Py_None);
  } else {
    Result result{};
    const std::vector<std::string> messages = inCoin([&] { result = std::apply(function, arguments); }, usesPython);
    Object converted = toPython(std::move(result));
    warn(messages);
    return converted;
  }
}

using Functions = std::vector<PyMethodDef>;

template <auto function>
PyMethodDef bound(const char* name) {
  const auto call = [](PyObject* /*module*/, PyObject* given) {
    return guarded([=] { return callWith(function, given); });
  };
  return {name, +call, METH_VARARGS, nullptr};
}

/// Each is defined in the file of its subject, such as Nodes.cpp.
Functions nodeFunctions();
Functions arrayFunctions();
Functions sceneFunctions();
Functions pictureFunctions();
Functions taskFunctions();

}  // namespace inventor_cuda::python
