#pragma once

#include <Inventor/fields/SoMFDouble.h>
#include <Inventor/fields/SoMFUInt32.h>
#include <Inventor/fields/SoSFEnum.h>
#include <Inventor/fields/SoSFInt32.h>
#include <Inventor/fields/SoSFVec3i32.h>
#include <inventor_cuda/SoCudaContext.h>
#include <inventor_cuda/SoCudaNode.h>

#include <cstdint>
#include <memory>

namespace inventor_cuda {
class BufferContents;
}

/// As a size or a count: up to the buffer's end.
inline constexpr std::size_t SO_BUFFER_SIZE_ALL = SIZE_MAX;

/// Bytes that the application fills, and that the scene sees as an array. It belongs to the context that was bound when
/// it was made. The contents stay until the size in bytes changes, also while the node has failed and when it moves to
/// another context. Saved scenes and copies keep them bit for bit.
///
/// A write through its methods, a map or a lock redraws what depends on it. Offsets and pitches are in bytes. A call
/// that fails leaves the contents as they were. After setSize() or getSize() in the scene's thread, any thread may
/// fill, copy, map and lock it.
class INVENTOR_CUDA_API SoBufferObject : public SoCudaNode {
  SO_NODE_ABSTRACT_HEADER(SoBufferObject);

 public:
  using SoCudaError = SoCuda::SoCudaError;
  /// SET does not show the old contents, so write all of the range.
  enum AccessMode { READ_ONLY, SET, READ_WRITE };

  static void initClass();

  SoSFEnum type;
  SoSFVec3i32 dimensions;
  SoSFInt32 components;
  /// Setting any of these values replaces all the contents: a number for each element, two for a complex element, or
  /// none for zeros.
  SoMFDouble values;
  /// In a saved scene, the contents as little-endian words, and how many bytes of the last one are not part of them.
  /// The fields are emptied once they are loaded.
  SoMFUInt32 words;
  SoSFInt32 wordPadding;

  /// Discards the contents unless the size stays, and makes `dimensions` 0 0 0 unless they describe this many bytes.
  /// For memory that the buffer only wraps, it sets how much is in use. SoCuda::getLastError() says why it returned
  /// false.
  bool setSize(std::size_t bytes);
  /// In bytes, or 0 after a failure.
  std::size_t getSize() const;
  /// The bytes from one row to the next, or 0 if the rows have no gaps.
  std::size_t getPitch() const;
  SoCudaContext* getContext() const;

  /// An empty buffer of the same class, type, components and context.
  SoBufferObject* createInstance() const;
  /// Frees the memory, or lets go of the application's, once all work on it has ended.
  SoCudaError clearInstance();

  /// Copies from any buffer, this one too, and never resizes. The size defaults to the rest of the source.
  SoCudaError memcpy(const SoBufferObject* source, std::size_t destOffset = 0, std::size_t sourceOffset = 0,
                     std::size_t size = SO_BUFFER_SIZE_ALL);
  /// Repeats a value of 1 to 64 bytes `count` times. The offset must be aligned as the value is, up to 4 bytes.
  SoCudaError memset(const void* value, std::size_t valueSize = 1, std::size_t offset = 0,
                     std::size_t count = SO_BUFFER_SIZE_ALL);
  /// The counterpart of copyToHost(). Returns true on success. `bytes` and `offset` do not count the gaps between rows.
  bool copyFromHost(const void* host, std::size_t bytes, std::size_t offset = 0);

  /// The Async calls only queue their work on a stream of the buffer's context. The scene and this buffer's other calls
  /// wait for that work; work on other streams does not. Work within the host's memory, or on OpenGL's, is done when
  /// the call returns.
  SoCudaError memcpyAsync(const SoBufferObject* source, std::size_t destOffset, std::size_t sourceOffset,
                          std::size_t size, const SoCudaStream& stream = {});
  SoCudaError memcpy2DAsync(const SoBufferObject* source, std::size_t destOffset, std::size_t destPitch,
                            std::size_t sourceOffset, std::size_t sourcePitch, std::size_t rowBytes, std::size_t rows,
                            const SoCudaStream& stream = {});
  SoCudaError memsetAsync(const void* value, std::size_t valueSize, std::size_t offset, std::size_t count,
                          const SoCudaStream& stream = {});
  /// Fills `height` rows of `width` values.
  SoCudaError memset2DAsync(const void* value, std::size_t valueSize, std::size_t offset, std::size_t pitch,
                            std::size_t width, std::size_t height, const SoCudaStream& stream = {});

  /// Makes `target` show a range of this buffer: in place if the target's device can reach this memory, and otherwise
  /// as a copy that unmap() writes back. The target's own contents return at unmap().
  SoCudaError map(SoBufferObject* target, AccessMode mode, std::size_t start = 0,
                  std::size_t size = SO_BUFFER_SIZE_ALL);
  SoCudaError unmap(SoBufferObject* target);

  /// Keeps the memory where it is, and other threads' calls out. Another thread's lockBuffer() waits. While a buffer is
  /// locked or mapped, setSize() is refused, and changes to its fields and its deletion are put off.
  SoCudaError lockBuffer();
  /// Counts as a write.
  SoCudaError unlockBuffer();

  void notify(SoNotList* list) override;
  void write(SoWriteAction* action) override;
  void copyContents(const SoFieldContainer* from, SbBool copyConnections) override;

 protected:
  SoBufferObject();
  ~SoBufferObject() override;

  void destroy() override;
  SbBool readInstance(SoInput* in, unsigned short flags) override;
  void compute(Evaluation& run) const override;
  bool readsOutsideData() const override { return true; }

 private:
  friend class inventor_cuda::BufferContents;
  std::shared_ptr<inventor_cuda::BufferContents> contents_;
};
