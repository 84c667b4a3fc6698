#pragma once

#include <inventor_cuda/SoBufferObject.h>

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "interop/LinearMemory.h"
#include "inventor_cuda/devices/Holds.h"

namespace inventor_cuda {

/// A buffer's memory, and how the array lies in it.
struct Store {
  std::shared_ptr<Memory> memory;
  std::size_t bytes = 0;  ///< The size that the buffer's methods can address.
  std::size_t pitch = 0;
  bool isWrapped = false;
  Layout layout;

  /// Fixed memory is never replaced to suit the fields: the array has to fit into it.
  bool isFixed() const { return isWrapped || pitch > 0; }
  /// The array's rows, as one long row if they have no gaps.
  Rows rows() const;
  Placed placed(std::size_t offset = 0) const { return {*memory, offset, pitch}; }
};

/// All of an SoBufferObject that other threads may use. It outlives the node for as long as a kernel's handle names it.
/// Hold its mutex, as BufferUses does, to use its members.
class BufferContents : public std::enable_shared_from_this<BufferContents> {
 public:
  enum class Kind { DEVICE, HOST, GL };
  /// Where the valid contents are: in whichever of these was set or written last.
  enum class Source { VALUES, WORDS, MEMORY };

  explicit BufferContents(SoBufferObject& owner) : node(&owner) {}
  static const std::shared_ptr<BufferContents>& of(const SoBufferObject& buffer) { return buffer.contents_; }

  /// Makes the memory match the node's fields, unless the buffer is locked or mapped. In the scene's thread only.
  void applyFields();
  /// Replaces the memory by what `make` gives for the buffer's context, and redraws. In the scene's thread only.
  void replace(const std::function<Store(Context&)>& make);
  /// Memory of this buffer's kind, filled with zeros.
  std::shared_ptr<Memory> allocate(Context& home, std::size_t bytes) const;

  /// Notes a change of one of the node's fields, or a touch() if `field` is null.
  void noticeChange(const SoField* field);

  /// Throws if another thread has locked the buffer or bound its context.
  void requireFree() const;
  void requireRange(std::size_t offset, std::size_t pitch, Rows rows) const;
  void requireWritable() const;
  /// Returns `size`, or the size of the rest of the buffer for SO_BUFFER_SIZE_ALL.
  std::size_t resolveSize(std::size_t offset, std::size_t size) const;
  /// Where work on this buffer goes. Throws if `given` is a stream of another context.
  Stream streamFor(const SoCudaStream& given) const;

  /// Has the scene's thread touch the node. Call it without the mutex.
  void announce();

  ThreadLock mutex;
  ThreadLock userLock;  ///< The lock that lockBuffer() takes.
  Holds holds;

  SoBufferObject* node;  ///< Null once the node is deleted. Only the scene's thread may dereference it.
  Kind kind = Kind::DEVICE;
  std::function<bool()> wantsPinning;  ///< For HOST.
  unsigned glUsage = 0;                ///< For GL.

  std::shared_ptr<Context> context;
  SoCudaContext* contextNode = nullptr;  ///< Holds a reference to the node.
  Store store;
  Source source = Source::VALUES;
  bool isStale = true;       ///< The memory does not match the fields.
  bool isRefillDue = false;  ///< `values` or `words` have been set.
  bool wasTouched = false;   ///< touch() was called, so `values` may have been set with no notification.
  bool hasWorkers = false;   ///< Another thread has written the buffer.
  /// What the node's array points into, which must last until the node has run again.
  std::shared_ptr<Memory> published;

  /// Set while the buffer is a map's target, and shows a range of another buffer.
  struct Mapping {
    std::shared_ptr<BufferContents> of;
    std::shared_ptr<Memory> shown;  ///< The window, wrapped as a Memory.
    Window window;
    Access access;
    Store own;
  };
  std::optional<Mapping> mapping;
  int openWindows = 0;  ///< Maps of this buffer into others, and locks that gave a pointer.
  /// The access mode of each pointer that SoCpuBufferObject::map() has given out.
  std::vector<Access> pointerAccesses;

 private:
  struct Home {
    std::shared_ptr<Context> context;
    SoCudaContext* node;
  };

  /// Whether the memory is in the current OpenGL context, and is not mapped.
  bool isInReach();
  Home readHome();
  Place wantedPlace() const;
  Store describedBy(const Store& present) const;
  void moveTo(Context& home, Store& next) const;
  void fillFromFields(const Store& next) const;
  void settle(Home home, Store next);

  std::shared_ptr<Context> defaultContext_;  ///< Kept, so that a later choice of default moves no buffer.
  Layout applied_;                           ///< The layout as the fields last gave it.
  std::atomic<bool> isAnnounced_{false};
};

/// The `wordPadding` of a saved buffer whose contents could not be read.
inline constexpr int lostContents = -1;

inline std::shared_ptr<void> unowned(void* memory) { return {std::shared_ptr<void>(), memory}; }
/// Samples in one row, as many as fit.
Layout asOneRow(Layout layout, std::size_t bytes);
/// The layout as the fields give it, with no check of their ranges.
Layout uncheckedLayoutIn(const SoBufferObject& node);
void fillRows(Stream stream, Placed place, Rows rows, std::span<const std::byte> pattern);
Access toAccess(SoBufferObject::AccessMode mode);
/// Empties a field without a notification. For fields that only carry contents into the buffer.
void emptyQuietly(SoMField& field);

}  // namespace inventor_cuda
