#pragma once

#include <string>
#include <vector>

class SoError;

namespace inventor_cuda::toolkit {

/// Gives Coin's errors and warnings to a function, without their boilerplate.
void routeCoinMessages(void (*print)(const std::string& text));

/// For a command that plays the frames of a series: from then on a file does not tell that it has further ones.
void muteNoticeOfFrames();

/// Whether a file or a node has failed since then.
bool anythingFailed();
/// Takes back one failure, of a node that is not the user's.
void excuseFailure();

struct Message {
  enum class Kind { READ_ERROR, ERROR, NOTICE };

  Kind kind;
  std::string severity;
  std::string text;
};

/// While one lives it keeps Coin's messages, which still go where they went before unless it `swallows` them.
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
