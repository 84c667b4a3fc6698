#pragma once

#include <GL/glew.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "interop/Error.h"

namespace inventor_cuda {

/// Loads OpenGL's functions, and throws an Error unless the current context is one that we can draw in.
void requireUsableGl();

std::string glRendererName();
/// Whether OpenGL runs on the CPU.
bool isSoftwareGl();

/// The EGL or GLX handle of the current context, or null.
const void* currentGlContext();

/// Whether a failure to register or map is permanent, and not a lack of memory or a kernel's fault.
bool meansCannotShare(const Error& error);
/// A message for the user, with the cause and the remedy.
std::string whyNotShared(const std::string& device, const Error& error);

/// Forgets the errors of earlier calls, which are the host program's.
void clearGlErrors();

/// Throws an Error if OpenGL has refused the storage that was asked for since clearGlErrors().
void checkGlStorage(std::size_t bytes);

void requireTextureFits(std::int64_t width, std::int64_t height);

GLint glInteger(GLenum query);
inline bool glIsOn(GLenum feature) { return glIsEnabled(feature) == GL_TRUE; }
using GlViewport = std::array<GLint, 4>;
GlViewport glViewportNow();
GLuint newTextureName();

}  // namespace inventor_cuda
