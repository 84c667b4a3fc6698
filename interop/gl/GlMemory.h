#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "interop/Memory.h"

namespace inventor_cuda {

/// An OpenGL buffer that keeps its contents when mapped. It can be used only while its own OpenGL context is current.
/// If it is destroyed at another time, freeAbandoned() deletes its OpenGL objects later.
class GlMemory final : public Memory {
 public:
  using Notice = std::function<void(const std::string&)>;

  /// Makes a new buffer, or wraps the application's buffer `name`, which is never deleted. `notice` is told once why
  /// sharing fails.
  GlMemory(std::optional<unsigned> name, Notice notice);
  ~GlMemory() override;

  unsigned name() const;
  std::size_t size() const override { return bytes_; }
  /// Discards the contents.
  void resize(std::size_t bytes, unsigned usage);

  bool isReachable() const;
  void requireReachable() const override;
  /// Throws while CUDA has the buffer, when OpenGL must not touch it.
  void requireUnmapped() const;
  Window open(Stream stream, std::size_t start, std::size_t bytes, Access access) override;

  /// Deletes the abandoned objects that belong to the current OpenGL context.
  static void freeAbandoned();

  struct Objects;

 private:
  std::size_t sizeInGl() const;
  bool tryToMap(Context& context);
  void unmap();
  void transfer(Stream stream, void* staging, std::size_t start, std::size_t bytes, bool isInwards) const;

  std::unique_ptr<Objects> objects_;
  std::size_t bytes_ = 0;
  Notice notice_;
  bool canShare_ = true;
  std::shared_ptr<Context> mappedIn_;
  std::byte* mapped_ = nullptr;
  int mappings_ = 0;
};

}  // namespace inventor_cuda
