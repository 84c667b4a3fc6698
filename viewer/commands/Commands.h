#pragma once

#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/toolkit/Failure.h>

#include "Options.h"
#include "Toolkit.h"
#include "commands/Json.h"

namespace viewer {

void view(const Options& options);
void render(const Options& options);
void run(const Options& options);
void info(const Options& options);
void listDevices(const Options& options);
void listNodes(const Options& options);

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
