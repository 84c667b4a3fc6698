#include "interop/gl/Gl.h"

#include <Inventor/misc/SoContextHandler.h>
#include <inventor_cuda/SoGLBufferObject.h>

#include <array>
#include <set>

#include "interop/gl/GlMemory.h"
#include "inventor_cuda/buffers/BufferClass.h"
#include "inventor_cuda/buffers/BufferUses.h"
#include "inventor_cuda/core/ApiCall.h"
#include "inventor_cuda/core/Reports.h"

using namespace inventor_cuda;

namespace {

constexpr std::array<GLenum, 9> usages{GL_STREAM_DRAW, GL_STREAM_READ,  GL_STREAM_COPY,  GL_STATIC_DRAW, GL_STATIC_READ,
                                       GL_STATIC_COPY, GL_DYNAMIC_DRAW, GL_DYNAMIC_READ, GL_DYNAMIC_COPY};

struct Target {
  GLenum name;
  GLenum query;
};
constexpr std::array<Target, 7> targets{{
    {GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING},
    {GL_ELEMENT_ARRAY_BUFFER, GL_ELEMENT_ARRAY_BUFFER_BINDING},
    {GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING},
    {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING},
    {GL_TEXTURE_BUFFER, GL_TEXTURE_BUFFER},
    {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING},
    {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING},
}};

std::set<SoGLBufferObject*>& liveBuffers() {
  static auto* const all = new std::set<SoGLBufferObject*>;
  return *all;
}

GlMemory* glMemoryOf(const BufferContents& contents) { return dynamic_cast<GlMemory*>(contents.store.memory.get()); }

/// Moves the contents out of the current OpenGL context, which is about to go.
void rescueContents(std::uint32_t /*context*/, void* /*closure*/) {
  for (const SoGLBufferObject* buffer : std::set(liveBuffers())) {
    releasingCall("SoGLBufferObject", [contents = BufferContents::of(*buffer)] {
      const std::scoped_lock lock(contents->mutex);
      GlMemory* const gl = glMemoryOf(*contents);
      if (!gl || !gl->isReachable()) return;
      if (contents->holds.count() > 0)
        throw Error("its OpenGL context ends while it is mapped or locked", ErrorCode::LOCKED);
      const auto rescued = std::make_shared<LinearMemory>(*contents->context, contents->store.bytes, Place::DEVICE);
      copyRows({*rescued}, {*gl}, {contents->store.bytes});
      contents->store.memory = rescued;
      contents->store.isWrapped = false;
    });
  }
  GlMemory::freeAbandoned();
}

std::shared_ptr<GlMemory> makeGlMemory(std::optional<unsigned> name) {
  [[maybe_unused]] static const bool isWatching =
      (SoContextHandler::addContextDestructionCallback(rescueContents, nullptr), true);
  return std::make_shared<GlMemory>(
      name, [](const std::string& message) { runOnSceneThread([=] { postNotice("InventorCuda", message); }); });
}

GlMemory& moveIntoGl(BufferUses& uses, BufferContents& contents) {
  if (GlMemory* gl = glMemoryOf(contents)) return *gl;
  requireSceneThread("the first use of a buffer in OpenGL");
  if (contents.openWindows > 0) throw Error("the buffer is mapped; unmap it first", ErrorCode::LOCKED);
  const std::shared_ptr<GlMemory> gl = makeGlMemory(std::nullopt);
  gl->resize(contents.store.bytes, contents.glUsage);
  copyRows({*gl}, {*contents.store.memory}, {contents.store.bytes});
  contents.store.memory = gl;
  uses.changed(contents);
  return *gl;
}

}  // namespace

SO_BUFFER_SOURCE(SoGLBufferObject)

SoGLBufferObject::SoGLBufferObject(Usage usage) {
  SO_NODE_CONSTRUCTOR(SoGLBufferObject);
  BufferContents::of(*this)->kind = BufferContents::Kind::GL;
  BufferContents::of(*this)->glUsage = usages[std::min<std::size_t>(usage, usages.size() - 1)];
  liveBuffers().insert(this);
}

SoGLBufferObject::~SoGLBufferObject() { liveBuffers().erase(this); }

SoCuda::SoCudaError SoGLBufferObject::wrap(unsigned id) {
  return apiCall("SoGLBufferObject::wrap", [&] {
    BufferContents::of(*this)->replace([&](Context& /*home*/) {
      const std::shared_ptr<GlMemory> gl = makeGlMemory(id);
      return Store{gl, gl->size(), 0, true};
    });
  });
}

unsigned SoGLBufferObject::getId() {
  return apiQuery("SoGLBufferObject::getId", [&] {
    const std::shared_ptr<BufferContents>& contents = BufferContents::of(*this);
    BufferUses uses({contents}, BufferUses::WORK);
    const unsigned id = moveIntoGl(uses, *contents).name();
    if (!contents->isRefillDue) contents->source = BufferContents::Source::MEMORY;
    return id;
  });
}

SoCuda::SoCudaError SoGLBufferObject::bind(AccessMode mode) {
  return apiCall("SoGLBufferObject::bind", [&] {
    const std::shared_ptr<BufferContents>& contents = BufferContents::of(*this);
    BufferUses uses({contents}, BufferUses::WORK);
    const GlMemory& gl = moveIntoGl(uses, *contents);
    gl.requireReachable();
    if (contents->openWindows > 0) throw Error("the buffer is mapped; unmap it first", ErrorCode::LOCKED);
    Bound bound{target_, 0, mode};
    glGetIntegerv(targets.at(target_).query, &bound.previous);
    glBindBuffer(targets.at(target_).name, gl.name());
    bound_.push_back(bound);
  });
}

SoCuda::SoCudaError SoGLBufferObject::unbind() {
  return releasingCall("SoGLBufferObject::unbind", [&] {
    const std::shared_ptr<BufferContents>& contents = BufferContents::of(*this);
    BufferUses uses({contents}, BufferUses::RELEASE);
    if (bound_.empty()) throw Error("the buffer is not bound");
    contents->store.memory->requireReachable();
    glBindBuffer(targets.at(bound_.back().target).name, bound_.back().previous);
    if (bound_.back().mode != READ_ONLY) uses.wrote(*contents);
    bound_.pop_back();
  });
}
