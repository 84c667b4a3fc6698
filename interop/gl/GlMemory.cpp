#include "interop/gl/GlMemory.h"

#include "interop/gl/Bindings.h"
#include "interop/gl/Gl.h"

#include <fmt/format.h>

#include <array>
#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "interop/Error.h"
#include "interop/GlSharing.h"
#include "interop/HostContext.h"
#include "interop/Tally.h"

namespace inventor_cuda {

/// Identifies the OpenGL context that it was made in. The handle alone is not enough, since EGL and GLX reuse the
/// handle of a destroyed context for a later one, where the same names stand for other objects.
class ContextMark {
 public:
  /// Throws an Error unless a context is current that we can use.
  ContextMark();
  ContextMark(const ContextMark&) = delete;
  ContextMark& operator=(const ContextMark&) = delete;
  ~ContextMark();

  bool isCurrent() const;

 private:
  const void* handle_;
  std::string text_;
  unsigned shader_ = 0;  ///< It holds the text, which can be read back with no change to any binding.
};

ContextMark::ContextMark() : handle_(currentGlContext()) {
  if (!handle_) throw Error("no OpenGL context is current in this thread", ErrorCode::INVALID_CONTEXT);
  requireUsableGl();
  static std::atomic<std::int64_t> count = 0;
  text_ = fmt::format("// InventorCuda's mark {}", ++count);
  shader_ = glCreateShader(GL_VERTEX_SHADER);
  const char* const start = text_.c_str();
  glShaderSource(shader_, 1, &start, nullptr);
}

ContextMark::~ContextMark() {
  if (isCurrent()) glDeleteShader(shader_);
}

bool ContextMark::isCurrent() const {
  if (currentGlContext() != handle_ || glIsShader(shader_) == GL_FALSE) return false;
  std::array<char, 64> found{};
  glGetShaderSource(shader_, found.size(), nullptr, found.data());
  return text_ == found.data();
}

struct GlMemory::Objects {
  Objects() = default;
  Objects(const Objects&) = delete;
  Objects& operator=(const Objects&) = delete;
  ~Objects() {
    registration.reset();
    if (isOurs) glDeleteBuffers(1, &name);
  }

  ContextMark glContext;
  GLuint name = 0;
  bool isOurs = false;
  std::unique_ptr<GlRegistration> registration;
  int registeredDevice = -1;
};

namespace {

constinit std::mutex abandonedMutex;

std::vector<std::unique_ptr<GlMemory::Objects>>& abandoned() {
  // Never destroyed: no GL call may be made at the program's end.
  static auto* const all = new std::vector<std::unique_ptr<GlMemory::Objects>>;
  return *all;
}

/// Binds a buffer to a target that does not affect drawing.
class Edit : BufferBinding {
 public:
  static constexpr GLenum target = GL_COPY_READ_BUFFER;
  explicit Edit(GLuint name) : BufferBinding(target, target, name) {}

  static GLint parameter(GLenum which) {
    GLint value = 0;
    glGetBufferParameteriv(target, which, &value);
    return value;
  }
};

struct PassingBuffer : GlScope {
  PassingBuffer() { glGenBuffers(1, &name); }
  ~PassingBuffer() { glDeleteBuffers(1, &name); }

  GLuint name = 0;
};

/// A persistent mapping does not count, since it blocks no other use of the buffer.
bool isMappedByGl(GLuint name) {
  const Edit edit(name);
  return Edit::parameter(GL_BUFFER_MAPPED) != 0 &&
         (Edit::parameter(GL_BUFFER_ACCESS_FLAGS) & GL_MAP_PERSISTENT_BIT) == 0;
}

/// Writes into the buffer that an Edit has bound. Immutable storage may refuse glBufferSubData(), but never a copy.
void write(GLintptr start, GLsizeiptr bytes, const void* host) {
  if (!GLEW_ARB_buffer_storage || (Edit::parameter(GL_BUFFER_STORAGE_FLAGS) & GL_DYNAMIC_STORAGE_BIT) != 0)
    return glBufferSubData(Edit::target, start, bytes, host);
  const PassingBuffer source;
  const BufferBinding binding(GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER, source.name);
  clearGlErrors();
  glBufferData(GL_COPY_WRITE_BUFFER, bytes, host, GL_STREAM_COPY);
  checkGlStorage(bytes);
  glCopyBufferSubData(GL_COPY_WRITE_BUFFER, Edit::target, 0, start, bytes);
}

}  // namespace

GlMemory::GlMemory(std::optional<unsigned> name, Notice notice)
    : objects_(std::make_unique<Objects>()), notice_(std::move(notice)) {
  freeAbandoned();
  if (name && !glIsBuffer(*name)) throw Error(fmt::format("{} names no buffer in the current OpenGL context", *name));
  objects_->name = name.value_or(0);
  objects_->isOurs = !name;
  if (!name) glGenBuffers(1, &objects_->name);
  bytes_ = sizeInGl();
}

GlMemory::~GlMemory() {
  if (isReachable()) return;
  const std::scoped_lock lock(abandonedMutex);
  abandoned().push_back(std::move(objects_));
}

void GlMemory::freeAbandoned() {
  const std::scoped_lock lock(abandonedMutex);
  std::erase_if(abandoned(), [](const auto& objects) { return objects->glContext.isCurrent(); });
}

unsigned GlMemory::name() const { return objects_->name; }

std::size_t GlMemory::sizeInGl() const {
  const Edit edit(name());
  if (!GLEW_VERSION_3_2) return static_cast<std::size_t>(Edit::parameter(GL_BUFFER_SIZE));
  GLint64 bytes = 0;
  glGetBufferParameteri64v(Edit::target, GL_BUFFER_SIZE, &bytes);
  return static_cast<std::size_t>(bytes);
}

bool GlMemory::isReachable() const { return objects_->glContext.isCurrent(); }

void GlMemory::requireReachable() const {
  if (!isReachable())
    throw Error("the buffer's OpenGL context is not current in this thread", ErrorCode::INVALID_CONTEXT);
}

void GlMemory::requireUnmapped() const {
  requireReachable();
  if (mappings_ > 0) throw Error("the OpenGL buffer is mapped into CUDA; unmap it first", ErrorCode::LOCKED);
}

void GlMemory::resize(std::size_t bytes, unsigned usage) {
  requireUnmapped();
  objects_->registration.reset();
  const auto store = [&](GLuint buffer) {
    const Edit edit(buffer);
    clearGlErrors();
    glBufferData(Edit::target, static_cast<GLsizeiptr>(bytes), nullptr, usage);
    checkGlStorage(bytes);
  };
  // Try the size on a temporary buffer first: OpenGL drops the old storage even if it refuses the new.
  if (bytes > bytes_ && bytes_ > 0) {
    const PassingBuffer trial;
    store(trial.name);
  }
  store(name());
  bytes_ = bytes;
  tally(&Counters::allocations);
}

Window GlMemory::open(Stream stream, std::size_t start, std::size_t bytes, Access access) {
  requireReachable();
  if (bytes == 0) return {};
  if (const Stream own = stream.context().stream(); stream != own) {
    // Mapping is in the order of the context's own stream.
    stream.synchronize();
    const auto window = std::make_shared<Window>(open(own, start, bytes, access));
    own.synchronize();
    return {window->data(), [=] {
              stream.synchronize();
              window->close();
            }};
  }
  if (mappedIn_.get() != &stream.context()) {
    requireUnmapped();
    if (!glIsBuffer(name())) throw Error("the application has deleted the OpenGL buffer");
    if (isMappedByGl(name()))
      throw Error("the application has mapped the OpenGL buffer; call glUnmapBuffer() first", ErrorCode::LOCKED);
    if (sizeInGl() != bytes_) {
      throw Error(fmt::format("the application has resized the OpenGL buffer; {}",
                              objects_->isOurs ? "use setSize()" : "wrap it again"));
    }
    tally(&Counters::handOvers);
    if (!tryToMap(stream.context())) {
      tally(&Counters::stagedHandOvers);
      return stage(
          stream, bytes, access, [=, this](void* staging) { transfer(stream, staging, start, bytes, true); },
          [=, this](void* staging) { transfer(stream, staging, start, bytes, false); });
    }
  }
  ++mappings_;
  return {mapped_ + start, [this] { unmap(); }};
}

bool GlMemory::tryToMap(Context& context) {
  GlSharing* sharing = context.glSharing();
  if (!sharing || !canShare_) return false;
  try {
    if (!objects_->registration || objects_->registeredDevice != context.device().cudaIndex) {
      objects_->registration.reset();
      objects_->registration = sharing->share(GlObjectKind::LASTING_BUFFER, name());
      objects_->registeredDevice = context.device().cudaIndex;
    }
    sharing->map(std::array{objects_->registration.get()});
  } catch (const Error& error) {
    canShare_ = !meansCannotShare(error);
    if (!canShare_) notice_(whyNotShared(context.device().name, error));
    return false;
  }
  mappedIn_ = context.shared_from_this();
  mapped_ = static_cast<std::byte*>(objects_->registration->destination().memory);
  return true;
}

void GlMemory::unmap() {
  if (--mappings_ > 0) return;
  const std::shared_ptr<Context> context = std::exchange(mappedIn_, nullptr);
  context->glSharing()->unmap(std::array{objects_->registration.get()});
  // Drawing waits for the unmapping, which is queued, but NVIDIA's glBufferSubData() overtakes CUDA's queue.
  context->stream().synchronize();
}

void GlMemory::transfer(Stream stream, void* staging, std::size_t start, std::size_t bytes, bool isInwards) const {
  requireUnmapped();
  Buffer bounce;
  void* const host = stream.isHost() ? staging : bounce.reserve(*hostContext(), bytes);
  const Edit edit(name());
  if (isInwards) {
    glGetBufferSubData(Edit::target, static_cast<GLintptr>(start), static_cast<GLsizeiptr>(bytes), host);
    if (host != staging) stream.upload(staging, host, bytes);
  } else {
    if (host != staging) stream.download(host, staging, bytes);
    write(static_cast<GLintptr>(start), static_cast<GLsizeiptr>(bytes), host);
  }
  tally(isInwards ? &Counters::bytesToHost : &Counters::bytesToDevice, static_cast<std::int64_t>(bytes));
}

}  // namespace inventor_cuda
