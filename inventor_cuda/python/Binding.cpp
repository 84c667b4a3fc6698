#include "inventor_cuda/python/Binding.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/Watch.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/Messages.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <ranges>
#include <thread>
#include <utility>

#include "inventor_cuda/python/Lease.h"

namespace inventor_cuda::python {
namespace {

constexpr const char* objectCapsule = "inventor_cuda.object";

void checkConversion() {
  if (PyErr_Occurred()) throw PythonFailure();
}

/// Includes notices, since one may give the cause, as for a texture, and a call that raises gives no warnings.
std::string linesOf(const std::vector<Message>& messages) {
  return fmt::to_string(fmt::join(messages | std::views::transform(&Message::text), "\n"));
}

/// Coin may quote any bytes of a file.
Object readable(const std::string& text) {
  return Object(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

void raise(PyObject* type, const std::string& text) { PyErr_SetObject(type, readable(text).get()); }

/// Takes what Python's error indicator holds.
struct Raised {
  Raised() {
    PyErr_Fetch(&type, &value, &trace);
    PyErr_NormalizeException(&type, &value, &trace);
  }

  /// Call one of these two.
  void raiseAgain() const { PyErr_Restore(type, value, trace); }
  std::string toText() const {
    const std::array kept{Object(type), Object(value), Object(trace)};
    const Object text(PyObject_Repr(value));
    const Object bytes(text ? PyUnicode_AsEncodedString(text.get(), "utf-8", "replace") : nullptr);
    PyErr_Clear();
    return bytes ? PyBytes_AsString(bytes.get()) : "Python has raised an exception";
  }

  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* trace = nullptr;
};

/// In a forked child, OpenMP would hang and CUDA would fail.
void refuseAfterFork() {
  static bool hasForkedAfterWork = false;
  [[maybe_unused]] static const int isWatching =
      pthread_atfork(nullptr, nullptr, [] { hasForkedAfterWork = SoCuda::getCounters().evaluations > 0; });
  if (hasForkedAfterWork)
    throw Failure("this process was forked after nodes had run; use multiprocessing.get_context(\"spawn\")");
}

/// The GIL guards these.
std::optional<std::thread::id> threadInCoin;
std::vector<std::function<void()>> dueCalls;
std::optional<std::thread::id> endingThread;
/// An exception, such as KeyboardInterrupt, that a callback has raised and that the Watch has yet to see.
thread_local std::optional<Raised> dueStop;
/// Set while a node waits for Python code in this thread.
thread_local const Watch* watchOfCallback = nullptr;

bool isInCallback() { return watchOfCallback && watchOfCallback == Watch::current(); }

/// If the work must stop, this also sets Python's error indicator.
bool mustStop() {
  if (const std::optional<Raised> stop = std::exchange(dueStop, {})) {
    stop->raiseAgain();
    return true;
  }
  if (endingThread.value_or(std::this_thread::get_id()) == std::this_thread::get_id()) return PyErr_CheckSignals() != 0;
  PyErr_SetNone(PyExc_SystemExit);
  return true;
}

/// Keeps other threads out of Coin.
class CoinTurn {
 public:
  CoinTurn() {
    if (isNested_) return;
    if (threadInCoin == std::this_thread::get_id())
      throw Failure("a signal's handler cannot use nodes while one computes");
    while (threadInCoin) {
      PyThreadState* const state = PyEval_SaveThread();
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      PyEval_RestoreThread(state);
      if (mustStop()) throw PythonFailure();
    }
    if (endingThread && mustStop()) throw PythonFailure();
    threadInCoin = std::this_thread::get_id();
  }
  CoinTurn(const CoinTurn&) = delete;
  ~CoinTurn() {
    if (isNested_) return;
    for (const std::function<void()>& call : std::exchange(dueCalls, {})) call();
    threadInCoin.reset();
  }

 private:
  bool isNested_ = isInCallback();
};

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
    outsideCoin([held] { held->unref(); });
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

void interruptibly(const std::function<void()>& work, bool isLong) {
  if (Watch::current() && !isInCallback()) return work();
  PyThreadState* away = isLong ? PyEval_SaveThread() : nullptr;
  const Watch watch([&](double /*fraction*/) {
    if (away) PyEval_RestoreThread(away);
    const bool goesOn = !mustStop();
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

void stopOtherThreads() {
  endingThread = std::this_thread::get_id();
  const CoinTurn turn;
}

void inPython(const std::function<void()>& call) {
  const bool canStop = Watch::current() && !isInCallback();
  const PyGILState_STATE lock = PyGILState_Ensure();
  std::optional<std::string> complaint;
  {
    // The outer Watch's handler would wait for the GIL, which this thread now holds.
    const Watch neutral([](double /*fraction*/) { return true; });
    const Watch* const outer = std::exchange(watchOfCallback, &neutral);
    try {
      call();
    } catch (const PythonFailure&) {
      if (canStop && PyErr_ExceptionMatches(PyExc_Exception) == 0) {
        dueStop.emplace();
      } else {
        complaint = Raised().toText();
      }
    }
    watchOfCallback = outer;
  }
  PyGILState_Release(lock);
  // Wait until the Watch sees the stop, so that the node is stopped and does not fail.
  while (dueStop && !StopCheck()()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  StopCheck().throwIfStopped();
  if (complaint) throw Error(*complaint);
}

void outsideCoin(std::function<void()> call) {
  threadInCoin ? dueCalls.push_back(std::move(call)) : call();
  Lease::giveBackEnded();
}

void requireSuccess(ErrorSource& object) {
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

}  // namespace inventor_cuda::python
