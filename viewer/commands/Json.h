#pragma once

#include <iostream>
#include <nlohmann/json.hpp>

namespace viewer {

using Json = nlohmann::ordered_json;

/// NaN and infinity become null, since JSON has neither.
inline void printLine(const Json& json) {
  std::cout << json.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n';
}

}  // namespace viewer
