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
  std::size_t bytes = 0;  ///< What the buffer's methods address.
  std::size_t pitch = 0;
  bool isWrapped = false;
  Layout layout;

  /// Such memory is never replaced to suit the fields: the array has to fit into it.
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
  /// Where the truth is. Whichever was set or written last has it.
  enum class Source { VALUES, WORDS, MEMORY };

  explicit BufferContents(SoBufferObject& owner) : node(&owner) {}
  static const std::shared_ptr<BufferContents>& of(const SoBufferObject& buffer) { return buffer.contents_; }

  /// Brings the memory into line with the node's fields, unless it is held. In the scene's thread only.
  void applyFields();
  /// Replaces the memory by what `make` gives for the buffer's context, and redraws. In the scene's thread only.
  void replace(const std::function<Store(Context&)>& make);
  /// Memory of this buffer's kind, filled with zeros.
  std::shared_ptr<Memory> allocate(Context& home, std::size_t bytes) const;

  /// Notes a change of one of the node's fields, or a touch() if that is null.
  void noticeChange(const SoField* field);

  /// Throws if another thread has it locked, or its context bound.
  void requireFree() const;
  void requireRange(std::size_t offset, std::size_t pitch, Rows rows) const;
  void requireWritable() const;
  /// The rest of the buffer for SO_BUFFER_SIZE_ALL.
  std::size_t resolveSize(std::size_t offset, std::size_t size) const;
  /// Where work on this buffer goes. Throws if `given` is a stream of another context.
  Stream streamFor(const SoCudaStream& given) const;

  /// Has the scene's thread touch the node. Call it without the mutex.
  void announce();

  ThreadLock mutex;
  ThreadLock userLock;  ///< That of lockBuffer().
  Holds holds;

  SoBufferObject* node;  ///< Null once it is deleted. Only the scene's thread follows it.
  Kind kind = Kind::DEVICE;
  std::function<bool()> wantsPinning;  ///< For HOST.
  unsigned glUsage = 0;                ///< For GL.

  std::shared_ptr<Context> context;
  SoCudaContext* contextNode = nullptr;  ///< With a reference.
  Store store;
  Source source = Source::VALUES;
  bool isStale = true;       ///< The fields ask for other memory than there is.
  bool isRefillDue = false;  ///< `values` or `words` have been set.
  bool wasTouched = false;   ///< So `values` may have been set with no notification.
  bool hasWorkers = false;   ///< Another thread has written it.
  /// What the node's array points into, which must last until the node has run again.
  std::shared_ptr<Memory> published;

  /// While the buffer shows a range of another.
  struct Mapping {
    std::shared_ptr<BufferContents> of;
    std::shared_ptr<Memory> shown;  ///< The window as a memory.
    Window window;
    Access access;
    Store own;
  };
  std::optional<Mapping> mapping;
  int openWindows = 0;  ///< Maps of this buffer into others, and locks that gave a pointer.
  /// Of the pointers that SoCpuBufferObject::map() has given out.
  std::vector<Access> pointerAccesses;

 private:
  struct Home {
    std::shared_ptr<Context> context;
    SoCudaContext* node;
  };

  /// Whether it is in the current OpenGL context, and free to be read.
  bool isInReach();
  Home readHome();
  Place wantedPlace() const;
  Store describedBy(const Store& present) const;
  void moveTo(Context& home, Store& next) const;
  void fillFromFields(const Store& next) const;
  void settle(Home home, Store next);

  std::shared_ptr<Context> defaultContext_;  ///< Kept, so that a later choice of default moves no buffer.
  Layout applied_;                           ///< As the fields gave it.
  std::atomic<bool> isAnnounced_{false};
};

/// The `wordPadding` of a saved buffer whose contents could not be read.
inline constexpr int lostContents = -1;

inline std::shared_ptr<void> unowned(void* memory) { return {std::shared_ptr<void>(), memory}; }
/// Samples in one row, as many as fit.
Layout asOneRow(Layout layout, std::size_t bytes);
/// As the fields give it, in range or not.
Layout uncheckedLayoutIn(const SoBufferObject& node);
void fillRows(Stream stream, Placed place, Rows rows, std::span<const std::byte> pattern);
Access toAccess(SoBufferObject::AccessMode mode);
/// Empties a field that only carries contents in, which is nobody's business.
void emptyQuietly(SoMField& field);

}  // namespace inventor_cuda
