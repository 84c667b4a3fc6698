#pragma once

#include <string>
#include <vector>

class SoError;

namespace inventor_cuda::toolkit {

/// Gives Coin's errors and warnings to a function, without their boilerplate.
void routeCoinMessages(void (*print)(const std::string& text));

/// Hides the notice that a file has more frames. This is for commands that play all frames anyway.
void muteNoticeOfFrames();

/// Whether reading a file or evaluating a node has failed so far.
bool anythingFailed();
/// Keeps anythingFailed() from counting one failure, of a node that is not in the user's scene.
void excuseFailure();

struct Message {
  enum class Kind { READ_ERROR, ERROR, NOTICE };

  Kind kind;
  std::string severity;
  std::string text;
};

/// Collects Coin's messages during its lifetime. They also reach the previous handlers, unless `swallows` is set.
class MessageLog {
 public:
  explicit MessageLog(bool swallows = false);
  MessageLog(const MessageLog&) = delete;
  MessageLog& operator=(const MessageLog&) = delete;
  ~MessageLog();

  std::vector<Message> take();

 private:
  struct Handler {
    void (*call)(const SoError*, void*);
    void* closure;
  };

  bool swallows_;
  Handler read_;
  Handler debug_;
  std::vector<Message> messages_;
};

}  // namespace inventor_cuda::toolkit
