#pragma once

#include "panels/Channel.h"

namespace viewer {

/// The rows of a table, and the histogram of the column that they are sorted by.
class TablePanel {
 public:
  enum class Wish { NONE, EXPORT, CLOSE };

  Wish draw(Channel& channel);
  std::size_t column() const { return column_; }
  bool isDescending() const { return isDescending_; }

 private:
  void sort();
  void drawRows(Channel& channel);
  void drawSummary() const;

  std::shared_ptr<const Table> table_;
  std::size_t column_ = 0;
  bool isDescending_ = false;
  std::vector<std::size_t> rows_;
  Histogram histogram_;
  std::string summary_;
  std::optional<double> revealed_;
};

/// A curve for each value along a ruler.
void drawProfile(const Table& profile);

}  // namespace viewer
