#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "inventor_cuda/formats/Source.h"

namespace inventor_cuda {

/// The named columns of a table or of a PLY file's vertices, and the arrays that they make together.
class Columns {
 public:
  using Group = std::vector<std::size_t>;

  /// Finds vertices, normals, colors and texCoords by the names that programs give them, in any case and with units.
  explicit Columns(std::vector<std::string> names);

  bool has(const std::string& array) const;
  /// Adds a group that the column names did not reveal.
  void add(const std::string& array, Group columns) { groups_.emplace_back(array, std::move(columns)); }

  /// The groups, and then the columns that are in none.
  std::vector<std::string> arrayNames() const;

  /// The columns of `array`, which is a group's name or up to four column names with commas between them. An empty name
  /// means the vertices. The error for an unknown name lists `offered`.
  Group choose(const std::string& array, const std::vector<std::string>& offered) const;

  /// Describes the columns that choose() returned. The vertices get the units in their column names.
  Description describe(const std::string& array, const Group& chosen) const;

 private:
  std::vector<std::string> names_;
  std::vector<std::pair<std::string, Group>> groups_;
};

/// Whether a name is that of row numbers, or is empty as pandas leaves it for them.
bool isIndexName(const std::string& name);

}  // namespace inventor_cuda
