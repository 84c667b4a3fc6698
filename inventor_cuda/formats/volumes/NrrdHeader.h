#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "inventor_cuda/formats/io/Input.h"

namespace inventor_cuda {

/// The fields of a NRRD header. Names are as the specification spells them, and match in any case and spacing.
class NrrdHeader {
 public:
  /// Leaves the file after the header's empty line.
  explicit NrrdHeader(Input& file);

  bool has(const char* name) const;

  /// These throw if the field is missing or malformed.
  const std::string& text(const char* name) const;
  std::int64_t integer(const char* name) const;

  /// These give one item for each of `count` axes. Where the field is missing, the items are empty or NaN.
  std::vector<std::string> words(const char* name, std::size_t count) const;
  std::vector<std::string> strings(const char* name, std::size_t count) const;
  std::vector<double> reals(const char* name, std::size_t count) const;
  std::vector<std::vector<double>> vectors(const char* name, std::size_t count) const;

  /// The names after "data file: LIST".
  const std::vector<std::string>& listedFiles() const { return listedFiles_; }

  /// The lines of the form "key:=value".
  const std::map<std::string, std::string>& pairs() const { return pairs_; }

 private:
  std::map<std::string, std::string> pairs_;
  std::map<std::string, std::string> fields_;
  std::vector<std::string> listedFiles_;
};

}  // namespace inventor_cuda
