#include "tests/support/Messages.h"

#include <Inventor/errors/SoDebugError.h>
#include <Inventor/errors/SoReadError.h>

#include <utility>

#include "tests/support/Catch.h"

namespace test {
namespace {

std::vector<std::string>* collected = nullptr;

void onMessage(const SoError* error, void* /*closure*/) {
  const std::string text = error->getDebugString().getString();
  // Coin 4.0.0 looks for a GLX context under EGL too.
  if (text.find("glxglue_isdirect") != std::string::npos) return;
  if (collected) return collected->push_back(text);
  FAIL_CHECK("unexpected message: " << text);
}

}  // namespace

void failOnUnexpectedMessages() {
  SoDebugError::setHandlerCallback(onMessage, nullptr);
  SoReadError::setHandlerCallback(onMessage, nullptr);
}

Messages::Messages() { collected = &texts_; }

Messages::~Messages() {
  collected = nullptr;
  for (const std::string& text : texts_) FAIL_CHECK("unexpected message: " << text);
}

std::vector<std::string> Messages::takeAll() { return std::exchange(texts_, {}); }

std::string Messages::takeOne() {
  const std::vector<std::string> texts = takeAll();
  CAPTURE(texts);
  REQUIRE(texts.size() == 1);
  return texts.front();
}

}  // namespace test
