#include "python/Binding.h"

#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/Watch.h>
#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "Failure.h"
#include "Messages.h"
#include "python/Lease.h"

namespace viewer::python {
namespace {

constexpr const char* objectCapsule = "inventor_cuda.object";

void checkConversion() {
  if (PyErr_Occurred()) throw PythonFailure();
}

/// Notices are among them, since one may give the cause, as for a texture, and a call that raises does not warn.
std::string linesOf(const std::vector<Message>& messages) {
  std::string lines;
  for (const Message& message : messages) lines.append(lines.empty() ? "" : "\n").append(message.text);
  return lines;
}

/// Coin may quote any bytes of a file.
Object readable(const std::string& text) {
  return Object(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

void raise(PyObject* type, const std::string& text) { PyErr_SetObject(type, readable(text).get()); }

/// OpenMP would hang in the child, and CUDA fail.
void refuseAfterFork() {
  static bool hasForkedAfterWork = false;
  [[maybe_unused]] static const int isWatching =
      pthread_atfork(nullptr, nullptr, [] { hasForkedAfterWork = SoCuda::getCounters().evaluations > 0; });
  if (hasForkedAfterWork)
    throw Failure("this process was forked after nodes had run; use multiprocessing.get_context(\"spawn\")");
}

/// Python's lock guards these.
std::optional<std::thread::id> threadInCoin;
std::vector<SoFieldContainer*> dueUnrefs;

/// Keeps other threads out of Coin.
class CoinTurn {
 public:
  CoinTurn() {
    if (threadInCoin == std::this_thread::get_id())
      throw Failure("a signal's handler cannot use nodes while one computes");
    while (threadInCoin) {
      PyThreadState* const state = PyEval_SaveThread();
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      PyEval_RestoreThread(state);
      if (PyErr_CheckSignals() != 0) throw PythonFailure();
    }
    threadInCoin = std::this_thread::get_id();
  }
  CoinTurn(const CoinTurn&) = delete;
  ~CoinTurn() {
    for (SoFieldContainer* object : std::exchange(dueUnrefs, {})) object->unref();
    threadInCoin.reset();
  }
};

/// Lets go of Python's lock once the work has turned out to be long, and stops it when a signal's handler raises.
void interruptibly(const std::function<void()>& work) {
  if (inventor_cuda::Watch::current()) return work();
  PyThreadState* away = nullptr;
  const inventor_cuda::Watch watch([&](double /*fraction*/) {
    if (away) PyEval_RestoreThread(away);
    const bool goesOn = PyErr_CheckSignals() == 0;
    away = PyEval_SaveThread();
    return goesOn;
  });
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  if (away) PyEval_RestoreThread(away);
  if (watch.hasStopped()) throw PythonFailure();
  if (failure) std::rethrow_exception(failure);
}

void becomeSceneThread() {
  static std::thread::id last = std::this_thread::get_id();
  if (std::exchange(last, std::this_thread::get_id()) != std::this_thread::get_id()) SoCuda::init();
}

}  // namespace

Object owned(PyObject* object) {
  if (!object) throw PythonFailure();
  return Object(object);
}

Object shared(PyObject* object) {
  Py_IncRef(object);
  return Object(object);
}

Object toPython(bool flag) { return owned(PyBool_FromLong(flag ? 1 : 0)); }

Object toPython(std::int64_t number) { return owned(PyLong_FromLongLong(number)); }

Object toPython(double number) { return owned(PyFloat_FromDouble(number)); }

Object toPython(const std::string& text) {
  return owned(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape"));
}

Object toPython(SoFieldContainer* object) {
  if (!object) return shared(Py_None);
  Object capsule = owned(PyCapsule_New(object, objectCapsule, [](PyObject* self) {
    auto* const held = static_cast<SoFieldContainer*>(PyCapsule_GetPointer(self, objectCapsule));
    threadInCoin ? dueUnrefs.push_back(held) : held->unref();
    Lease::giveBackEnded();
  }));
  object->ref();
  return capsule;
}

void take(PyObject* given, bool& flag) {
  flag = PyObject_IsTrue(given) > 0;
  checkConversion();
}

void take(PyObject* given, std::int64_t& number) {
  number = PyLong_AsLongLong(given);
  checkConversion();
}

void take(PyObject* given, double& number) {
  number = PyFloat_AsDouble(given);
  checkConversion();
}

void take(PyObject* given, std::string& text) {
  const Object bytes = owned(PyUnicode_AsEncodedString(given, "utf-8", "surrogateescape"));
  text.assign(PyBytes_AsString(bytes.get()), PyBytes_Size(bytes.get()));
  if (text.find('\0') != std::string::npos) throw UsageError("a text cannot hold a null character");
}

void take(PyObject* given, SoFieldContainer*& object) {
  object = static_cast<SoFieldContainer*>(PyCapsule_GetPointer(given, objectCapsule));
  checkConversion();
}

void requireSuccess(inventor_cuda::ErrorSource& object) {
  std::string error;
  interruptibly([&] { error = object.getErrorMessage(); });
  if (!error.empty()) throw Failure(error);
}

PyObject* errorType() {
  static PyObject* const type = PyErr_NewExceptionWithDoc(
      "inventor_cuda.Error", "A node, a file or a device has failed.", PyExc_RuntimeError, nullptr);
  return type;
}

std::vector<std::string> inCoin(const std::function<void()>& call, bool usesPython) {
  refuseAfterFork();
  const CoinTurn turn;
  becomeSceneThread();
  const std::int64_t failures = SoCuda::getCounters().failures;
  MessageLog log(true);
  try {
    usesPython ? call() : interruptibly(call);
  } catch (const ReportedFailure&) {
    throw Failure(linesOf(log.take()));
  }
  const std::vector<Message> messages = log.take();
  if (std::ranges::count(messages, Message::Kind::READ_ERROR, &Message::kind) > 0) throw Failure(linesOf(messages));
  // A node's failure is raised when its result is asked for.
  const bool hasNodeFailed = SoCuda::getCounters().failures > failures;
  std::vector<std::string> others;
  for (const Message& message : messages) {
    if (message.kind != Message::Kind::ERROR || !hasNodeFailed) others.push_back(message.text);
  }
  return others;
}

void warn(const std::vector<std::string>& messages) {
  for (const std::string& message : messages) {
    if (PyErr_WarnFormat(PyExc_UserWarning, 2, "%U", readable(message).get()) < 0) throw PythonFailure();
  }
}

PyObject* guarded(const std::function<Object()>& call) {
  try {
    Object result = call();
    Lease::giveBackEnded();
    return result.release();
  } catch (const PythonFailure&) {
    return nullptr;
  } catch (const WrongType& error) {
    raise(PyExc_TypeError, error.what());
  } catch (const UsageError& error) {
    raise(PyExc_ValueError, error.what());
  } catch (const std::exception& error) {
    raise(errorType(), error.what());
  }
  return nullptr;
}

}  // namespace viewer::python
