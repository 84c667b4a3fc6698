#pragma once

#include <string>

namespace test {

inline std::string repeated(const std::string& part, int count) {
  std::string text;
  while (count-- > 0) text += part;
  return text;
}

}  // namespace test
