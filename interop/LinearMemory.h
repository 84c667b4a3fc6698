#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "interop/Memory.h"

namespace inventor_cuda {

enum class Place { DEVICE, HOST, PINNED };

/// Memory with an address. The context's stream and the host wait for every earlier use, on whichever stream it was.
/// Additional streams do not wait for each other, so they can work on different parts at once.
class LinearMemory final : public Memory {
 public:
  /// The contents are undefined.
  LinearMemory(Context& context, std::size_t bytes, Place place);
  /// Somebody else's memory.
  LinearMemory(Context& context, const void* data, std::size_t bytes, Place place);
  ~LinearMemory() override;

  /// For the application's memory: our work waits for that of `writer`, if there is one, and the destructor waits for
  /// our work.
  void setProducerStream(std::optional<Stream> writer, std::shared_ptr<CUstream_st> keepsWriter);

  /// Keeps `owner` alive until all work on the memory has ended.
  void keep(std::shared_ptr<void> owner) { owner_ = std::move(owner); }

  std::byte* data() const { return data_; }
  std::size_t size() const override { return bytes_; }
  Context& context() const { return *context_; }
  Place place() const { return place_; }
  bool isOnHost() const { return place_ != Place::DEVICE || context_->isHost(); }
  bool isAddressableIn(const Context& context) const;

  /// Call these before and after queueing work that uses the memory.
  void enter(Stream stream);
  void leave(Stream stream);

  Window open(Stream stream, std::size_t start, std::size_t bytes, Access access) override;
  LinearMemory* linear() override { return this; }

 private:
  struct Use {
    const Context* context;
    CUstream_st* stream;
    std::unique_ptr<Event> end;
  };

  bool isSeenByKernels() const { return !context_->isHost() && isAddressableIn(*context_); }
  void order(Stream earlier, Stream later);

  std::shared_ptr<Context> context_;
  Buffer owned_;
  std::shared_ptr<void> owner_;
  std::byte* data_;
  std::size_t bytes_;
  Place place_;
  std::vector<Use> uses_;  ///< The uses that the context's stream (for host memory, the host) has not waited for.
  std::unique_ptr<Event> fence_;
  bool isLent_ = false;
  std::optional<Stream> writer_;
  std::shared_ptr<CUstream_st> keepsWriter_;
};

/// Where rows lie in a memory.
struct Placed {
  Memory& memory;
  std::size_t offset = 0;
  std::size_t pitch = 0;
};

/// Copies between any two memories, overlapping or not, and does not wait. The copy is queued on `stream`, or else on
/// the stream of the device that takes part.
void copyRows(Placed to, Placed from, Rows rows, std::optional<Stream> stream = std::nullopt);

/// These return once `host` may be used again. The rows in `host` are tightly packed.
void writeRows(Placed to, const void* host, Rows rows);
void readRows(void* host, Placed from, Rows rows);

}  // namespace inventor_cuda
