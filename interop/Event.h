#pragma once

#include "interop/Stream.h"

namespace inventor_cuda {

/// A point in a stream's work.
class Event {
 public:
  Event() = default;
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  virtual ~Event() = default;

  /// The stream is one of the device that made the event.
  virtual void record(Stream stream) = 0;
  /// Makes the later work of any stream wait for it. For one on the CPU, that means waiting now.
  virtual void holdUp(Stream stream) = 0;
  virtual bool isDone() = 0;
  /// Both are timed events of one device, and are done.
  virtual double millisecondsSince(Event& start) = 0;
};

}  // namespace inventor_cuda
