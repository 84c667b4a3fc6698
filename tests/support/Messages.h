#pragma once

#include <string>
#include <vector>

namespace test {

/// From now on, a message through Coin's error handlers fails the running test, unless a Messages takes it.
void failOnUnexpectedMessages();

/// Collects Coin's messages while it lives. Those that are never taken fail the test.
class Messages {
 public:
  Messages();
  Messages(const Messages&) = delete;
  Messages& operator=(const Messages&) = delete;
  ~Messages();

  std::vector<std::string> takeAll();
  /// Requires that there is exactly one.
  std::string takeOne();

 private:
  std::vector<std::string> texts_;
};

}  // namespace test
