#pragma once

#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/toolkit/Failure.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "Toolkit.h"
#include "commands/Json.h"

namespace viewer {

using Json = nlohmann::ordered_json;

/// NaN and infinity become null, since JSON has neither.
inline void printLine(const Json& json) {
  std::cout << json.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n';
}

inline Json withoutGl(const char* problem) { return {{"renderer", Json()}, {"interop", false}, {"problem", problem}}; }

/// What `ivcuda devices` says of a kind of OpenGL context.
template <class GlContext, class... Arguments>
Json interopIn(const Arguments&... arguments) {
  try {
    const GlContext context(arguments...);
    const SoCuda::Interop interop = SoCuda::checkInterop();
    return {{"renderer", interop.renderer},
            {"interop", interop.works},
            {"problem", interop.works ? Json() : Json(interop.problem)}};
  } catch (const Failure& failure) {
    return withoutGl(failure.what());
  }
}

}  // namespace viewer
