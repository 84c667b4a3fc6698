#pragma once

#include <set>
#include <vector>

#include "panels/Channel.h"

namespace viewer {

/// The scene's outline, with each node's time or failure.
class TreePanel {
 public:
  void draw(Channel& channel);
  /// The height that all rows need.
  float height() const;
  /// `rows` counts visible rows only.
  void moveSelection(Channel& channel, int rows) const;

 private:
  void listRows(const Outline& outline);
  void reveal(const Outline& outline, ObjectId id);
  void drawRow(Channel& channel, const OutlineRow& row);

  std::shared_ptr<const Outline> outline_;
  std::set<ObjectId> folded_;
  std::vector<std::size_t> rows_;  ///< The indices of the outline's visible rows.
  ObjectId revealed_ = ObjectId::NONE;
  int opening_ = 0;
};

}  // namespace viewer
