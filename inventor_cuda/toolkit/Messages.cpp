#include <Inventor/errors/SoDebugError.h>
#include <Inventor/errors/SoReadError.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/toolkit/Messages.h>

#include <atomic>
#include <optional>
#include <string_view>
#include <utility>

namespace inventor_cuda::toolkit {
namespace {

void (*printText)(const std::string&) = nullptr;
std::atomic<bool> sawReadError = false;
std::atomic<int> excusedFailures = 0;
std::atomic<bool> playsFrames = false;

/// Replaces the first `from`, and says whether there was one.
bool replace(std::string& text, std::string_view from, std::string_view to) {
  const std::size_t at = text.find(from);
  if (at != std::string::npos) text.replace(at, from.size(), to);
  return at != std::string::npos;
}

/// This function and the next return nothing for a message that would not help the user.
std::optional<Message> fromReadError(const SoError& error, bool followsCause) {
  std::string text = error.getDebugString().getString();
  // After the cause, Coin says this for every field that it lies within.
  if (followsCause && text.starts_with("Coin read error: Couldn't read value for field")) return std::nullopt;
  replace(text, "Coin read error: ", "");
  replace(text, ".\n\tOccurred", "\n\tOccurred");
  if (replace(text, "\n\tOccurred at line ", ", at line ")) {
    while (replace(text, ", at line  ", ", at line ")) {
    }
  }
  return Message{Message::Kind::READ_ERROR, "error", text};
}

std::optional<Message> fromDebugError(const SoError& error) {
  std::string text = error.getDebugString().getString();
  // Coin 4.0.0 looks for a GLX context under EGL too, and draws all the same.
  if (text.starts_with("Coin warning in glxglue_isdirect")) return std::nullopt;
  if (playsFrames && text.ends_with(" frames; the field frame picks another")) return std::nullopt;
  std::string severity = "error";
  if (const std::size_t end = text.find(" in "); text.starts_with("Coin ") && end != std::string::npos) {
    severity = text.substr(5, end - 5);
    text.erase(0, end + 4);
    replace(text, "(): ", ": ");
  }
  // The name of a function that we called means nothing to the user.
  if (text.starts_with("SoCuda::")) text.erase(0, text.find(": ") + 2);
  return Message{severity == "error" ? Message::Kind::ERROR : Message::Kind::NOTICE, severity, text};
}

void print(const std::optional<Message>& message) {
  if (message) printText(message->severity + ": " + message->text);
}

void onReadError(const SoError* error, void* /*closure*/) { print(fromReadError(*error, sawReadError.exchange(true))); }

void onDebugError(const SoError* error, void* /*closure*/) { print(fromDebugError(*error)); }

}  // namespace

void routeCoinMessages(void (*print)(const std::string& text)) {
  printText = print;
  SoReadError::setHandlerCallback(onReadError, nullptr);
  SoDebugError::setHandlerCallback(onDebugError, nullptr);
}

void muteNoticeOfFrames() { playsFrames = true; }

bool anythingFailed() { return sawReadError || SoCuda::getCounters().failures > excusedFailures; }

void excuseFailure() { ++excusedFailures; }

MessageLog::MessageLog(bool swallows)
    : swallows_(swallows),
      read_{SoReadError::getHandlerCallback(), SoReadError::getHandlerData()},
      debug_{SoDebugError::getHandlerCallback(), SoDebugError::getHandlerData()} {
  SoReadError::setHandlerCallback(
      [](const SoError* error, void* closure) {
        auto& log = *static_cast<MessageLog*>(closure);
        if (auto message = fromReadError(*error, !log.messages_.empty())) log.messages_.push_back(std::move(*message));
        if (!log.swallows_) log.read_.call(error, log.read_.closure);
      },
      this);
  SoDebugError::setHandlerCallback(
      [](const SoError* error, void* closure) {
        auto& log = *static_cast<MessageLog*>(closure);
        if (auto message = fromDebugError(*error)) log.messages_.push_back(std::move(*message));
        if (!log.swallows_) log.debug_.call(error, log.debug_.closure);
      },
      this);
}

MessageLog::~MessageLog() {
  SoReadError::setHandlerCallback(read_.call, read_.closure);
  SoDebugError::setHandlerCallback(debug_.call, debug_.closure);
}

std::vector<Message> MessageLog::take() { return std::exchange(messages_, {}); }

}  // namespace inventor_cuda::toolkit
