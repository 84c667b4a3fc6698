#pragma once

#include <string>
#include <utility>

#include "panels/Channel.h"

namespace viewer {

/// A question that takes all input until it is answered.
class Dialog {
 public:
  Dialog(std::string title, float widthInEms) : title_(std::move(title)), width_(widthInEms) {}
  Dialog(const Dialog&) = delete;
  Dialog& operator=(const Dialog&) = delete;
  virtual ~Dialog() = default;

  const std::string& title() const { return title_; }
  float widthInEms() const { return width_; }

  /// Returns whether it stays open.
  virtual bool draw(Channel& channel) = 0;

 private:
  std::string title_;
  float width_;
};

}  // namespace viewer
