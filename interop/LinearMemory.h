#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "interop/Memory.h"

namespace inventor_cuda {

enum class Place { DEVICE, HOST, PINNED };

/// Memory with an address. Its context's stream sees every use of it in order, whichever stream that was on, and the
/// host waits for them all. Further streams are not ordered against each other, so that they can work on parts of it at
/// once.
class LinearMemory final : public Memory {
 public:
  /// The contents are undefined.
  LinearMemory(Context& context, std::size_t bytes, Place place);
  /// Somebody else's memory.
  LinearMemory(Context& context, const void* data, std::size_t bytes, Place place);
  ~LinearMemory() override;

  /// For the application's memory: our work comes after that of `writer`, if there is one, and has ended when this
  /// goes.
  void lendBy(std::optional<Stream> writer, std::shared_ptr<CUstream_st> keepsWriter);

  /// Until all work on the memory has ended.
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
  std::vector<Use> uses_;  ///< Those that the context's stream, or for host memory the host, has not yet waited for.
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

/// Copies between any two memories, overlapping or not. It is queued on `stream`, or else on that of the device which
/// takes part, and is not waited for.
void copyRows(Placed to, Placed from, Rows rows, std::optional<Stream> stream = std::nullopt);

/// These return once `host` may be used again. Its rows have no gaps.
void writeRows(Placed to, const void* host, Rows rows);
void readRows(void* host, Placed from, Rows rows);

}  // namespace inventor_cuda
