#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "interop/Context.h"

namespace inventor_cuda {

/// Adds up stretches of a context's work, without waiting for it. A device that fails leaves it with no time.
class Stopwatch {
 public:
  void reset();
  /// Begins a stretch, or moves the beginning of the one that is open.
  void start(Context& context) noexcept;
  void stop() noexcept;

  /// Waits for the work. Nothing if no stretch has ended.
  std::optional<double> milliseconds() const noexcept;

 private:
  struct Stretch {
    std::unique_ptr<Event> start;
    std::unique_ptr<Event> end;
  };

  std::shared_ptr<Context> context_;
  std::vector<Stretch> stretches_;  ///< Those past `ended_` only keep their events for later.
  std::size_t ended_ = 0;
  bool isOpen_ = false;
};

}  // namespace inventor_cuda
