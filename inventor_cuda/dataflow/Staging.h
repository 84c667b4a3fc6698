#pragma once

#include <inventor_cuda/Operation.h>

#include <array>

#include "interop/Buffer.h"

/// Transfers between a device and the host that take a bounded amount of the host's memory.
namespace inventor_cuda::dataflow {

/// Fills a tile's output from the host, in contiguous runs. On a GPU, the next run is read while the last is uploaded.
class Upload {
 public:
  using Read = std::function<void(const Box& box, void* host)>;

  ~Upload();
  void fill(const Tile& tile, const Read& read, bool isPiecewise = true);

 private:
  struct Stage {
    Buffer memory{MemoryKind::PINNED};
    std::unique_ptr<Event> arrival;
  };

  std::array<Stage, 2> stages_;
  std::size_t next_ = 0;
};

class Download {
 public:
  /// Visits the part on the host, in contiguous runs that follow the order of its memory.
  void forEachRun(Stream stream, const Part& part, const std::function<void(const Part&)>& visit);

 private:
  Buffer memory_{MemoryKind::PINNED};
};

/// An operation that reads a file.
class Reader : public Operation {
 public:
  Reach reach() const final { return Reach::none(); }

  /// Fills dense host memory. After prepare(), any thread may call this.
  virtual void read(const Box& box, void* host) const = 0;

  /// The sizes of the file's own coarser levels, which cover the same space.
  virtual std::vector<Dimensions> levels() const { return {}; }
  virtual std::shared_ptr<const Reader> atLevel(std::size_t /*index*/) const { return nullptr; }
  /// A key that identifies the samples in later runs of the program too, if there is such a key.
  virtual std::optional<Key> lastingKey() const { return std::nullopt; }
};

/// An array in a temporary file. As an operation, it reads that file.
class Spill final : public Reader {
 public:
  /// Throws if the disk has too little room.
  explicit Spill(const Layout& layout);
  /// Takes over an open file.
  Spill(Layout layout, int file) : layout_(std::move(layout)), file_(file) {}
  Spill(const Spill&) = delete;
  ~Spill() override;

  void write(Stream stream, const Part& part);
  /// Like write(), for UINT32, but zeros in the part leave the file's values unchanged. The file starts as all zeros.
  void overlay(Stream stream, const Part& part);

  int file() const { return file_; }

  void read(const Box& box, void* host) const override;
  void run(const Tile& tile) const override;

 private:
  /// Calls `move` as pread() or pwrite() for each run that the box has in the file.
  template <class Move, class Byte>
  void moveBox(const Box& box, Byte* memory, const Move& move) const;

  Layout layout_;
  int file_;
  Download download_;
};

}  // namespace inventor_cuda::dataflow
