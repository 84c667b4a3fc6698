#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "interop/Context.h"

namespace inventor_cuda {

/// Adds up timed intervals of a context's work, without waiting for the work. If the device fails, there is no result.
class Stopwatch {
 public:
  void reset();
  /// Begins an interval, or restarts the one that is open.
  void start(Context& context) noexcept;
  void stop() noexcept;

  /// Waits for the work. Returns nothing if no interval has ended.
  std::optional<double> milliseconds() const noexcept;

 private:
  struct Stretch {
    std::unique_ptr<Event> start;
    std::unique_ptr<Event> end;
  };

  std::shared_ptr<Context> context_;
  std::vector<Stretch> stretches_;  ///< Entries from `ended_` on are kept so that their events can be reused.
  std::size_t ended_ = 0;
  bool isOpen_ = false;
};

}  // namespace inventor_cuda
